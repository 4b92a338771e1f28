"""Finds the columns of some lines, from where their chunks stand. Lengths are in font sizes."""

from bisect import bisect_left, bisect_right
from collections.abc import Sequence
from itertools import pairwise

from layout.boxes import Box, merge_intervals
from layout.page.lines import Line, TextChunk
from layout.structure.tables.page_index import PageIndex
from layout.structure.tables.spanning_chunks import split_chunk

Interval = tuple[float, float]

MAX_SPACE = 0.65  # from ink to ink
MAX_HEADING_DISTANCE = 3  # from a heading to its column

MAX_RULE_DISTANCE = 30  # glyph heights from a box to the middle of a rule that may run down it
MAX_DOUBLE_RULE_GAP = 0.8  # glyph heights


class ColumnEdges:
    """The left and right edges of each column. The narrowest chunks set them, so that a wide one spans several."""

    def __init__(self, header: Sequence[Line], body: Sequence[Line], rules: Sequence[float], page: PageIndex) -> None:
        """`rules` has the x of each vertical rule that runs down most of the lines. Each separates two columns."""
        self._starts: list[float] = []
        self._ends: list[float] = []
        self._vertical_rules = sorted(rules)
        self._split = page.memoized(split_chunk)  # the same is asked after each gutter is closed, and in each region
        self._add_body(header, body)
        self._close_false_gutters(header, body)
        self._add_headings(header)
        self._add_ruled_blanks()

    def __len__(self) -> int:
        return len(self._starts)

    def extent(self, first: int, last: int) -> Interval:
        return self._starts[first], self._ends[last]

    def overlapping(self, x0: float, x1: float) -> range:
        """Returns the columns between x0 and x1. If there are none, the empty range starts at the next column."""
        return range(bisect_right(self._ends, x0), bisect_left(self._starts, x1))

    def place(self, chunk: TextChunk) -> list[tuple[TextChunk, range]]:
        """Returns a chunk with its columns, or its parts with theirs where only a space separates two cells."""
        box = chunk.box
        if len(found := self._overlapped(box)) == 1:
            return [(chunk, found)]
        if not found:
            near = self._neighbours(box)
            nearest = min(near, key=lambda n: (self._is_ruled_off(box.cx, self._starts[n]), self._gap(box, n)))
            return [(chunk, range(nearest, nearest + 1))]
        if parts := self._split_at_gutter(chunk, found):
            return self.place(parts[0]) + self.place(parts[1])
        own = [n for n in found if not self._is_ruled_off(box.cx, self._middle(n))] if chunk.is_figure else []
        return [(chunk, range(own[0], own[-1] + 1) if own else found)]

    def _overlapped(self, box: Box) -> range:
        return self.overlapping(box.x0, box.x1)

    def _neighbours(self, box: Box) -> list[int]:
        """Returns the columns on each side of a box that overlaps none."""
        after = self._overlapped(box).start
        return [n for n in (after - 1, after) if 0 <= n < len(self)]

    def _split_at_gutter(self, chunk: TextChunk, found: range) -> tuple[TextChunk, TextChunk] | None:
        own = slice(found.start, found.stop)
        return self._split(chunk, tuple(self._starts[own]), tuple(self._ends[own])) if len(chunk.words) > 1 else None

    def _middle(self, n: int) -> float:
        return (self._starts[n] + self._ends[n]) / 2

    def _gap(self, box: Box, n: int) -> float:
        return max(self._starts[n] - box.x1, box.x0 - self._ends[n])

    def _is_ruled_off(self, a: float, b: float) -> bool:
        return bisect_left(self._vertical_rules, a) != bisect_left(self._vertical_rules, b)

    def _add(self, x0: float, x1: float, widen: bool = True) -> None:
        """Adds a column, or widens the one that x0 to x1 overlaps. Without `widen`, it only adds a leftmost column."""
        found = self.overlapping(x0, x1)
        n = found.start
        if not found and (widen or n == 0):
            self._starts.insert(n, x0)
            self._ends.insert(n, x1)
        elif len(found) == 1 and widen:
            if x0 < self._starts[n] and not self._is_ruled_off(x0, self._starts[n]):
                self._starts[n] = x0
            if x1 > self._ends[n] and not self._is_ruled_off(x1, self._ends[n]):
                self._ends[n] = x1

    def _add_body(self, header: Sequence[Line], body: Sequence[Line]) -> None:
        """Adds the chunks from the narrowest. One that is under two headings, or alone on its line, widens nothing."""
        headings = max((line.chunks for line in header), key=len, default=[])
        rows = [line for line in body if len(line.chunks) > 1] or body
        starts, ends = self._starts, self._ends
        for box in sorted([chunk.box for line in rows for chunk in line.chunks], key=lambda box: box.x1 - box.x0):
            x0, _, x1, _ = box
            first, stop = bisect_right(ends, x0), bisect_left(starts, x1)
            if first >= stop:
                self._add(x0, x1)
            elif first + 1 == stop and (x0 < starts[first] or x1 > ends[first]):
                self._add(x0, x1, widen=sum([box.x_overlap(heading.box) > 0 for heading in headings]) < 2)
        for line in body:
            if len(line.chunks) == 1:
                self._add(line.box.x0, line.box.x1, widen=False)

    def _close_false_gutters(self, header: Sequence[Line], body: Sequence[Line]) -> None:
        """Closes the gutters that separate no columns, the most crossed first. Gutter `n` is left of column `n`."""
        while len(self) > 1:
            apart, across = self._count_at_gutters(body)
            gutters = range(1, len(self))
            weak = [n for n in gutters if not apart[n] or apart[n] < across[n] / 2]
            headed = self._headed_columns(header) if weak else set()
            false = [n for n in weak if self._is_false_gutter(n, apart[n], across[n], headed, body)]
            false += [n for n in gutters if header and self._are_digit_groups(n, header[-1])]
            if not false:
                return
            worst = max(false, key=lambda n: (across[n] - apart[n], self._ends[n - 1] - self._starts[n]))
            del self._starts[worst], self._ends[worst - 1]

    def _count_at_gutters(self, body: Sequence[Line]) -> tuple[list[int], list[int]]:
        """Returns, for each gutter, how many lines have a chunk on each side of it, and how many have one across it."""
        apart, across = [0] * len(self), [0] * len(self)
        for line in body:
            if len(line.chunks) < 2:
                continue
            found = [(chunk, hit) for chunk in line.chunks if (hit := self._overlapped(chunk.box))]
            last_stop = -1
            for chunk, hit in found if len(found) > 1 else ():
                if len(hit) > 1 and not self._split_at_gutter(chunk, hit):
                    for n in hit[1:]:
                        across[n] += 1
                if hit.start == last_stop:
                    apart[last_stop] += 1
                last_stop = hit.stop
        return apart, across

    def _is_false_gutter(self, n: int, apart: int, across: int, headed: set[int], body: Sequence[Line]) -> bool:
        """Returns whether to close a gutter that few lines keep to. A rule or two headings keep it open."""
        if self._is_ruled_off(self._middle(n - 1), self._middle(n)):
            return False
        if n - 1 in headed and n in headed and (apart or not across):
            return False
        return apart < across / 2 or bool(headed) or not self._are_figures(n, body)

    def _are_digit_groups(self, n: int, header: Line) -> bool:
        """Returns whether a column is only a space from the one before, under one heading, as in 1 234."""
        if self._starts[n] - self._ends[n - 1] >= MAX_SPACE * header.size:
            return False
        over = [chunk for chunk in header.chunks if {n - 1, n}.intersection(self._overlapped(chunk.box))]
        return len(over) == 1 and len(over[0].words) == 1

    def _are_figures(self, n: int, body: Sequence[Line]) -> bool:
        """Returns whether a column and the one before it hold only figures, as debits and credits do."""
        x0, x1 = self.extent(n - 1, n)
        return all(chunk.is_figure for line in body for chunk in line.chunks if x0 <= chunk.cx <= x1)

    def _headed_columns(self, header: Sequence[Line]) -> set[int]:
        """Returns the columns that have a heading to themselves."""
        headings = [chunk for line in header for chunk in line.chunks]
        has_one_each = any(len(line.chunks) == len(self) and len(self._overlapped(line.box)) > 1 for line in header)
        if has_one_each and all(len(self._overlapped(chunk.box)) <= 1 for chunk in headings):
            return set(range(len(self)))
        return {
            hit[0]
            for chunk in headings
            for part, hit in self.place(chunk)
            if len(hit) == 1 and self._gap(part.box, hit[0]) < MAX_HEADING_DISTANCE * part.size
        }

    def _add_headings(self, header: Sequence[Line]) -> None:
        """Finds a column for each heading that is over none, from the lowest line up."""
        headed = set[float]()  # a point in each column that has a heading, since their numbers change
        for line in reversed(header):
            is_lowest = not headed
            headed |= {self._starts[n] + 1 for chunk in line.chunks for n in self._overlapped(chunk.box)}
            for chunk in line.chunks:
                if not self._overlapped(chunk.box):
                    self._add_heading(chunk.box, line, headed, is_lowest)

    def _add_heading(self, box: Box, line: Line, headed: set[float], is_lowest: bool) -> None:
        """Gives a heading to a neighbour that has none, or else a blank column of its own, and adds it to `headed`."""
        near = [n for n in self._neighbours(box) if not self._is_ruled_off(box.cx, self._middle(n))]
        free = [n for n in near if not any(self._starts[n] <= x <= self._ends[n] for x in headed)]
        if free and (is_lowest or len(free) == 1):
            heads_the_first = 0 in free and len(line.chunks) >= len(self)
            col = 0 if heads_the_first else min(free, key=lambda n: self._gap(box, n))
            self._starts[col] = min(box.x0, self._starts[col])
            self._ends[col] = max(box.x1, self._ends[col])
            headed.add(box.cx)
        elif near and len(self._vertical_rules) >= max(2, len(self) - 2):  # the rules show all the columns
            return
        elif not free and (is_lowest or len(near) < 2 or len(line.chunks) > len(self) / 2):
            self._add(box.x0, box.x1)
            headed.add(box.cx)

    def _add_ruled_blanks(self) -> None:
        for x0, x1 in pairwise(self._vertical_rules):
            if not self.overlapping(x0, x1):
                self._add(x0 + 1, x1 - 1)


def vertical_rules_in(rules: Sequence[Box], box: Box, glyph: float) -> list[float]:
    """Returns the x of each vertical rule that runs down most of a box. A double rule counts once."""
    reach = MAX_RULE_DISTANCE * glyph
    level = [rule for rule in rules if rule.y0 < box.y1 and box.y0 < rule.y1]
    near = [rule for rule in level if rule.y_overlap(box) > 0 and box.x0 - reach < rule.cx < box.x1 + reach]
    found = []
    for x0, x1 in merge_intervals(((rule.x0, rule.x1) for rule in near), MAX_DOUBLE_RULE_GAP * glyph):
        if box.x0 < x0 and x1 < box.x1:
            length = sum(rule.y_overlap(box) for rule in near if x0 <= rule.cx <= x1)
            if length > box.height / 2:
                found.append((x0 + x1) / 2)
    return found
