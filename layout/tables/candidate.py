"""One way to put some of a page's words in a grid, and what every source of one may look at."""

from bisect import bisect_left, bisect_right
from collections import Counter
from collections.abc import Container, Sequence
from dataclasses import dataclass, field
from functools import cached_property
from itertools import pairwise

from layout.boxes import Box, hull
from layout.page.grids import Grid, Slot
from layout.page.sheet import Sheet, Word
from layout.page.zones import Zone
from layout.tables.lines import Chunk, Line, chunks_of, is_money, lines_in_cell, lines_of, sort_of
from layout.tables.panels import gutters_of
from layout.tables.parting import with_figures_apart
from layout.text.kinds import Kind

Cells = dict[Slot, list[Word]]  # those that are not blank


class Page:
    """A sheet, with its chunks, lines and rules indexed."""

    def __init__(self, sheet: Sheet, grids: Sequence[Grid], zones: Sequence[Zone], apart: Container[Word] = ()) -> None:
        """`apart` are words that are in no table, whatever lines up with them."""
        self.sheet, self.glyph, self.grids, self.zones = sheet, sheet.glyph, grids, zones
        words = [word for word in sheet.words if (word.text or not word.mark) and not word.overlay and word not in apart]
        chunks = chunks_of(words)
        typed = [chunk.box._replace(y0=chunk.box.cy, y1=chunk.box.cy + 1) for chunk in chunks if chunk.is_rule]
        self.lines, self.counts = with_figures_apart(lines_of(chunk for chunk in chunks if not chunk.is_rule))
        self.chunks = sorted((chunk for line in self.lines for chunk in line.chunks), key=lambda chunk: chunk.box.cy)
        self.words = [word for chunk in self.chunks for word in chunk.words]
        self.gutters = gutters_of(self.lines, sheet.rules.horizontal, sheet.glyph)
        self._middles = [chunk.box.cy for chunk in self.chunks]
        self._rules = sorted([*sheet.rules.horizontal, *typed], key=lambda rule: rule.cy)
        self._levels = [rule.cy for rule in self._rules]

    def chunks_in(self, box: Box) -> list[Chunk]:
        level = self.chunks[bisect_left(self._middles, box.y0) : bisect_right(self._middles, box.y1)]
        return [chunk for chunk in level if box.x0 <= chunk.box.cx <= box.x1]

    def words_in(self, box: Box) -> list[Word]:
        level = self.chunks[bisect_left(self._middles, box.y0) : bisect_right(self._middles, box.y1)]
        return [word for chunk in level for word in chunk.words if box.x0 <= word.box.cx <= box.x1]

    def lines_in(self, box: Box) -> list[Line]:
        return lines_of(self.chunks_in(box))

    def rules_in(self, box: Box) -> list[Box]:
        """The horizontal rules that pass through it, from the top."""
        level = self._rules[bisect_left(self._levels, box.y0) : bisect_right(self._levels, box.y1)]
        return [rule for rule in level if rule.x0 < box.x1 and rule.x1 > box.x0]

    def ruled_share(self, box: Box) -> float:
        """How much of its width has a rule."""
        most = total = 0.0
        for above, rule in pairwise([None, *self.rules_in(box)]):
            total = rule.x_overlap(box) + (total if above and rule.cy - above.cy < 0.15 * self.glyph else 0)
            most = max(most, total)
        return min(1.0, most / max(box.width, 1))


@dataclass(eq=False)
class Candidate:
    source: str
    cells: Cells
    grid: Grid | None = None  # if the page's rules give one, blank cells and all
    header_rows: int = 0
    marked_header: int = 0  # the rows that a model called its header
    is_vouched_for: bool = False  # a vision model wrote it whole
    score: float = 0  # from 0 to 1
    signs: dict[str, float] = field(default_factory=dict)  # what the score rests on

    @cached_property
    def places(self) -> dict[Word, Slot]:
        return {word: slot for slot, words in self.cells.items() for word in words}

    @cached_property
    def boxes(self) -> dict[Slot, Box]:
        return {slot: hull(word.box for word in words) for slot, words in self.cells.items()}

    @cached_property
    def box(self) -> Box:
        return hull(self.boxes.values())

    @cached_property
    def width(self) -> int:
        return max(slot.col + slot.col_span for slot in self.cells)

    @property
    def frame(self) -> Box:
        """Its box, with its rules if it has them."""
        return self.grid.box if self.grid else self.box

    @cached_property
    def texts(self) -> dict[Slot, str]:
        return {slot: " ".join(c.text for line in lines for c in line.chunks) for slot, lines in self.lines.items()}

    @cached_property
    def lines(self) -> dict[Slot, list[Line]]:
        return {slot: lines_in_cell(tuple(words)) for slot, words in self.cells.items()}

    @cached_property
    def sorts(self) -> dict[Slot, Kind]:
        return {slot: sort_of(text) for slot, text in self.texts.items()}

    @cached_property
    def rows(self) -> dict[int, list[Slot]]:
        """Its cells by the row that they start in, in order."""
        rows: dict[int, list[Slot]] = {}
        for slot in sorted(self.cells):
            rows.setdefault(slot.row, []).append(slot)
        return rows

    @cached_property
    def money(self) -> int:
        """How many sums of money its fullest column of them has, beside some label."""
        found = Counter(s.col for s, text in self.texts.items() if self.sorts[s] == "number" and is_money(text))
        return max((count for col, count in found.items() if col), default=0)

    @cached_property
    def has_labels(self) -> bool:
        """Whether at least half of its rows with several figures have some text too."""
        rows = [[self.sorts[slot] for slot in slots] for row, slots in self.rows.items() if row >= self.header_rows]
        labelled = ["text" in sorts or "date" in sorts for sorts in rows if sorts.count("number") > 1]
        return 2 * sum(labelled) >= len(labelled)

    @cached_property
    def relations(self) -> set[tuple[frozenset[Word], frozenset[Word], int]]:
        """Each cell with the next to its right, and with the next below. Grids are compared by these."""
        keys = {slot: frozenset(word for word in words if not word.mark) for slot, words in self.cells.items()}
        owners = sorted((place, slot) for slot, key in keys.items() if key for place in slot.places)
        found = set()
        for axis in (0, 1):
            owners.sort(key=lambda pair: pair[0][axis])
            found |= {(keys[a], keys[b], axis) for (p, a), (q, b) in pairwise(owners) if p[axis] == q[axis] and a != b}
        return found

    def overlap(self, other: "Candidate") -> float:
        """The words that both have, as a share of those that either has."""
        shared = len(self.places.keys() & other.places.keys()) if self.box.overlaps(other.box) else 0
        return shared / (len(self.places) + len(other.places) - shared)

    def agreement(self, other: "Candidate") -> float:
        return 2 * len(self.relations & other.relations) / max(1, len(self.relations) + len(other.relations))
