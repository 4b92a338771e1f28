"""The columns of some lines, from where their chunks stand. Lengths are in the size of the type."""

from bisect import bisect_left, bisect_right
from collections import Counter
from collections.abc import Iterator, Sequence
from itertools import pairwise

from layout.boxes import Box, spans
from layout.tables.lines import Chunk, Line
from layout.text.kinds import kind_of

Span = tuple[float, float]

ALIGNED = 0.35  # between two edges, or two middles
SPACE = 0.65  # from ink to ink, at most


class Columns:
    """Narrow chunks found the columns, so that a wide one spans them."""

    def __init__(self, head: Sequence[Line], body: Sequence[Line], uprights: Sequence[float]) -> None:
        """`uprights` are the rules that run down most of the lines. Each parts two columns."""
        self._starts: list[float] = []
        self._ends: list[float] = []
        self._uprights = sorted(uprights)
        headings = max((line.chunks for line in head), key=len, default=[])
        several = [line for line in body if len(line.chunks) > 1] or body
        for chunk in sorted((chunk for line in several for chunk in line.chunks), key=lambda chunk: chunk.box.width):
            covered = sum(chunk.box.x_overlap(other.box) > 0 for other in headings)
            self._add(chunk.box.x0, chunk.box.x1, widen=covered < 2 or not self.under(chunk.box.x0, chunk.box.x1))
        for chunk in (chunk for line in body if len(line.chunks) == 1 for chunk in line.chunks):
            self._add(chunk.box.x0, chunk.box.x1, widen=False)
        self._join_false_ones(head, body)
        self._add_headings(head)
        self._add_ruled_blanks()

    def __len__(self) -> int:
        return len(self._starts)

    def extent(self, first: int, last: int) -> Span:
        return self._starts[first], self._ends[last]

    def under(self, x0: float, x1: float) -> range:
        return range(bisect_right(self._ends, x0), bisect_left(self._starts, x1))

    def place(self, chunk: Chunk) -> Iterator[tuple[Chunk, range]]:
        """A chunk with its columns, or its parts with theirs, where only a space parts two cells."""
        box = chunk.box
        if not (found := self.under(box.x0, box.x1)):
            near = [n for n in (found.start - 1, found.start) if 0 <= n < len(self)]
            nearest = min(near, key=lambda n: (self._is_ruled_off(box.cx, self._starts[n]), self._gap(box, n)))
            yield chunk, range(nearest, nearest + 1)
        elif len(found) > 1 and (parts := self._parts(chunk, found)):
            for part in parts:
                yield from self.place(part)
        else:
            own = [n for n in found if not self._is_ruled_off(box.cx, self._middle(n))]
            yield chunk, range(own[0], own[-1] + 1) if own and chunk.is_figure else found

    def _parts(self, chunk: Chunk, found: range) -> tuple[Chunk, Chunk] | None:
        words, slack = chunk.words, ALIGNED * chunk.size
        gaps = [b.box.x0 - a.box.x1 for a, b in pairwise(words)]
        for n in reversed(range(1, len(words))):
            middle = (words[n - 1].box.x1 + words[n].box.x0) / 2
            for col in found[1:]:
                if words[n].box.x1 > self._starts[col] and self._ends[col - 1] - slack < middle < self._ends[col]:
                    left, right = Chunk(words[:n]), Chunk(words[n:])
                    fits = [self._fits(left, self.under(left.box.x0, middle - slack)), self._fits(right, found[col - found.start :])]
                    is_wide = gaps[n - 1] > max(0.45 * chunk.size, 1.4 * min(gaps) * (len(gaps) > 1))
                    is_in_gutter = middle < self._starts[col] + slack
                    is_figure = right.is_figure or (left.is_figure and kind_of(right.text) == "text")
                    if (fits[1] and is_in_gutter and is_figure) or (all(fits) and (is_wide or not words[n].text.islower())):
                        return left, right
                    if is_wide and is_in_gutter and any(fits):
                        return left, right
        return None

    def _fits(self, chunk: Chunk, columns: range) -> bool:
        """Whether it lines up with the outer edges of these columns, or with the middle of the one."""
        if not columns:
            return False
        (x0, x1), box, slack = self.extent(columns[0], columns[-1]), chunk.box, ALIGNED * chunk.size
        return min(abs(box.x0 - x0), abs(box.x1 - x1), abs(box.cx - (x0 + x1) / 2) * 1.5) < slack

    def _middle(self, n: int) -> float:
        return (self._starts[n] + self._ends[n]) / 2

    def _gap(self, box: Box, n: int) -> float:
        return max(self._starts[n] - box.x1, box.x0 - self._ends[n])

    def _is_ruled_off(self, a: float, b: float) -> bool:
        return bisect_left(self._uprights, a) != bisect_left(self._uprights, b)

    def _add(self, x0: float, x1: float, widen: bool = True) -> None:
        found = self.under(x0, x1)
        if not found and (widen or found.start == 0):
            self._starts.insert(found.start, x0)
            self._ends.insert(found.start, x1)
        elif len(found) == 1 and widen:
            n = found.start
            x0, x1 = (x if not self._is_ruled_off(x, own) else own for x, own in ((x0, self._starts[n]), (x1, self._ends[n])))
            self._starts[n], self._ends[n] = min(x0, self._starts[n]), max(x1, self._ends[n])

    def _join_false_ones(self, head: Sequence[Line], body: Sequence[Line]) -> None:
        """Two are one if more text runs across them than stands apart in them, unless each has a heading."""
        while len(self) > 1:
            apart, across = Counter[int](), Counter[int]()
            for line in body:
                found = [(chunk, hit) for chunk in line.chunks if (hit := self.under(chunk.box.x0, chunk.box.x1))]
                for chunk, hit in found:
                    across.update(hit[1:] if len(found) > 1 and not (len(hit) > 1 and self._parts(chunk, hit)) else ())
                apart.update(b[0] for (_, a), (_, b) in pairwise(found) if a[-1] + 1 == b[0])
            headed = self._headed(head)
            false = [
                n
                for n in range(1, len(self))
                if not self._is_ruled_off(self._middle(n - 1), self._middle(n))
                if not (n - 1 in headed and n in headed and (apart[n] or not across[n]))
                if apart[n] < across[n] / 2 or (not apart[n] and (headed or not self._are_figures(n, body)))
            ]
            false += [n for n in range(1, len(self)) if head and self._are_groups(n, head[-1])]
            if not false:
                return
            n = max(false, key=lambda n: (across[n] - apart[n], self._ends[n - 1] - self._starts[n]))
            del self._starts[n], self._ends[n - 1]

    def _are_groups(self, n: int, head: Line) -> bool:
        """Whether a column is only a space from the one before, under one heading, as the groups of a number are."""
        over = [chunk for chunk in head.chunks if {n - 1, n} & {*self.under(chunk.box.x0, chunk.box.x1)}]
        is_close = self._starts[n] - self._ends[n - 1] < SPACE * head.size
        return is_close and len(over) == len(over[0].words) == 1 if over else False

    def _are_figures(self, n: int, body: Sequence[Line]) -> bool:
        """Whether a column and the one before it hold only figures, as debits and credits do."""
        x0, x1 = self.extent(n - 1, n)
        return all(chunk.is_figure for line in body for chunk in line.chunks if x0 <= chunk.box.cx <= x1)

    def _headed(self, head: Sequence[Line]) -> set[int]:
        if any(len(line.chunks) == len(self) and len(self.under(line.box.x0, line.box.x1)) > 1 for line in head) and not any(
            len(self.under(chunk.box.x0, chunk.box.x1)) > 1 for line in head for chunk in line.chunks
        ):
            return set(range(len(self)))
        placed = (pair for line in head for chunk in line.chunks for pair in self.place(chunk))
        return {hit[0] for chunk, hit in placed if len(hit) == 1 and self._gap(chunk.box, hit[0]) < 3 * chunk.size}

    def _add_headings(self, head: Sequence[Line]) -> None:
        """A heading over no column is that of a neighbour that has none, or else of a blank column."""
        headed = set[float]()  # by a point in each, since their numbers change
        for line in reversed(head):
            own = [hit for chunk in line.chunks if (hit := self.under(chunk.box.x0, chunk.box.x1))]
            is_lowest = not headed
            headed |= {self._starts[n] + 1 for hit in own for n in hit}
            for chunk in (chunk for chunk in line.chunks if not self.under(chunk.box.x0, chunk.box.x1)):
                at, box = self.under(chunk.box.x0, chunk.box.x1).start, chunk.box
                near = [n for n in (at - 1, at) if 0 <= n < len(self) and not self._is_ruled_off(box.cx, self._middle(n))]
                free = [n for n in near if not any(self._starts[n] <= x <= self._ends[n] for x in headed)]
                if free and (is_lowest or len(free) == 1):
                    n = min(free, key=lambda n: self._gap(box, n)) if 0 not in free or len(line.chunks) < len(self) else 0
                    self._starts[n], self._ends[n] = min(box.x0, self._starts[n]), max(box.x1, self._ends[n])
                elif not free and (is_lowest or len(near) < 2 or len(line.chunks) > len(self) / 2):
                    self._add(box.x0, box.x1)
                else:
                    continue
                headed.add(box.cx)

    def _add_ruled_blanks(self) -> None:
        for x0, x1 in pairwise(self._uprights):
            if not self.under(x0, x1):
                self._add(x0 + 1, x1 - 1)


def uprights_of(rules: Sequence[Box], box: Box, glyph: float) -> list[float]:
    """Where rules run down most of a box. A double rule is one."""
    near = [rule for rule in rules if rule.y_overlap(box) > 0 and box.x0 - 30 * glyph < rule.cx < box.x1 + 30 * glyph]
    found = []
    for x0, x1 in spans(((rule.x0, rule.x1) for rule in near), 0.8 * glyph):
        if box.x0 < x0 and x1 < box.x1 and sum(r.y_overlap(box) for r in near if x0 <= r.cx <= x1) > 0.5 * box.height:
            found.append((x0 + x1) / 2)
    return found
