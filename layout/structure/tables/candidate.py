"""One way to put some of a page's words in a grid, and what every source of one may look at."""

import math
from bisect import bisect_left, bisect_right
from collections.abc import Callable, Container, Sequence
from dataclasses import dataclass, field, replace
from functools import cache, cached_property, partial
from itertools import chain, pairwise
from operator import itemgetter
from typing import TypeVar, cast

from layout.boxes import Box, hull
from layout.page.grids import Grid, Slot
from layout.page.lines import Chunk, Line, LineBuilder
from layout.page.rendered import RenderedPage, Word
from layout.page.zones import Zone
from layout.structure.tables.cell_statistics import Column, Content
from layout.structure.tables.glued_figures import with_figures_apart
from layout.structure.tables.panels import gutters_of
from layout.text.cell_types import Kind

Function = TypeVar("Function", bound=Callable[..., object])
Cells = dict[Slot, list[Word]]  # those that are not blank

_OF_CELLS_ALONE = ("contents", "boxes", "box", "rows")  # views of a candidate
SAME_RULE = 0.15  # glyphs between the levels of two pieces of one rule


class Page:
    """A rendered page, with its chunks, lines and rules indexed."""

    def __init__(
        self, rendered: RenderedPage, grids: Sequence[Grid], zones: Sequence[Zone], apart: Container[Word] = ()
    ) -> None:
        """`apart` are words that are in no table, whatever lines up with them."""
        self.rendered = rendered
        self.glyph = rendered.glyph
        self.grids = grids
        self.regular_grids = [grid.box for grid in grids if grid.is_regular]
        self.zones = zones
        self.builder = LineBuilder()
        self.cell_content = cache(partial(Content, self.builder))

        written = (word for word in rendered.words if word.text or not word.mark)
        chunks = self.builder.chunks(word for word in written if not word.overlay and word not in apart)
        lines = self.builder.lines(chunk for chunk in chunks if not chunk.is_rule)
        self.lines, self.counts = with_figures_apart(lines)  # `counts` are the quantities before descriptions
        self.chunks = sorted((chunk for line in self.lines for chunk in line.chunks), key=lambda chunk: chunk.box.cy)
        self.words = [word for chunk in self.chunks for word in chunk.words]
        self.gutters = gutters_of(self.lines, rendered.rules.horizontal, rendered.glyph)
        self._chunk_levels = [chunk.box.cy for chunk in self.chunks]

        typed_rules = _typed_rules(chunks)
        self._rules = sorted([*rendered.rules.horizontal, *typed_rules], key=lambda rule: rule.cy)
        self._rule_levels = [rule.cy for rule in self._rules]

        # Many candidates have the same box, or the same cells.
        self._chunks_in: dict[Box, Sequence[Chunk]] = {}
        self._words_in: dict[Box, Sequence[Word]] = {}
        self._lines_of: dict[tuple[Chunk, ...], Sequence[Line]] = {}
        self._is_cut: dict[Box, bool] = {}
        self._memoized = cache(cache)

    def memoized(self, function: Function) -> Function:
        """Returns `function` with a cache that lasts as long as this page. Passing it the page would make a cycle."""
        return cast(Function, self._memoized(function))

    def chunks_in(self, box: Box) -> Sequence[Chunk]:
        if box not in self._chunks_in:
            self._chunks_in[box] = [one for one in self._chunks_level_with(box) if box.x0 <= one.cx <= box.x1]
        return self._chunks_in[box]

    def words_in(self, box: Box) -> Sequence[Word]:
        if box not in self._words_in:
            level = self._chunks_level_with(box)
            self._words_in[box] = [word for chunk in level for word in chunk.words_between(box.x0, box.x1)]
        return self._words_in[box]

    def lines_in(self, box: Box) -> Sequence[Line]:
        if (chunks := tuple(self.chunks_in(box))) not in self._lines_of:
            self._lines_of[chunks] = self.builder.lines(chunks)
        return self._lines_of[chunks]

    def rules_in(self, box: Box) -> list[Box]:
        """The horizontal rules that pass through a box, from the top."""
        level = self._rules[bisect_left(self._rule_levels, box.y0) : bisect_right(self._rule_levels, box.y1)]
        return [rule for rule in level if rule.x0 < box.x1 and rule.x1 > box.x0]

    def ruled_share(self, box: Box, y0: float, y1: float) -> float:
        """The share of a box's width that the longest rule between two levels covers. Pieces on one level are one."""
        start, stop = bisect_left(self._rule_levels, y0), bisect_right(self._rule_levels, y1)
        if start >= stop:
            return 0.0
        longest = length = 0.0
        last = -math.inf
        for rule, level in zip(self._rules[start:stop], self._rule_levels[start:stop], strict=True):
            if rule.x0 < box.x1 and rule.x1 > box.x0:
                length = rule.x_overlap(box) + (length if level - last < SAME_RULE * self.glyph else 0)
                longest, last = max(longest, length), level
        return min(1.0, longest / max(box.width, 1))

    def is_cut_by_rule(self, cell: Box) -> bool:
        """Whether a vertical rule runs through the core of a cell's box."""
        if cell not in self._is_cut:
            core, uprights = cell.grown(-self.glyph, -cell.height / 3), self.rendered.rules.vertical
            self._is_cut[cell] = any(
                core.overlaps(rule) for rule in uprights if core.x0 < rule.x1 and rule.x0 < core.x1
            )
        return self._is_cut[cell]

    def _chunks_level_with(self, box: Box) -> list[Chunk]:
        return self.chunks[bisect_left(self._chunk_levels, box.y0) : bisect_right(self._chunk_levels, box.y1)]


def _typed_rules(chunks: Sequence[Chunk]) -> list[Box]:
    return [chunk.box.between(chunk.box.cy, chunk.box.cy + 1) for chunk in chunks if chunk.is_rule]


@dataclass(eq=False)
class Candidate:
    """A grid that one source proposes. Its views are cached, so change its cells or header with `replace`."""

    page: Page
    source: str
    cells: Cells
    grid: Grid | None = None  # if the page's rules give one, blank cells and all
    header_rows: int = 0
    marked_header: int = 0  # the rows that a model called its header
    is_vouched_for: bool = False  # a vision model wrote it whole
    score: float = 0  # from 0 to 1, and set by a `Ranking`
    signs: dict[str, float] = field(default_factory=dict)  # what the score rests on

    def under_header(self, rows: int) -> "Candidate":
        """The same with a header of so many rows. It keeps the views that do not depend on that."""
        table = replace(self, header_rows=rows)
        vars(table).update({name: view for name, view in vars(self).items() if name in _OF_CELLS_ALONE})
        return table

    @cached_property
    def words(self) -> frozenset[Word]:
        return frozenset(chain.from_iterable(self.cells.values()))

    @cached_property
    def places(self) -> dict[Word, Slot]:
        return {word: slot for slot, words in self.cells.items() for word in words}

    @cached_property
    def contents(self) -> dict[Slot, Content]:
        return dict(zip(self.cells, map(self.page.cell_content, map(tuple, self.cells.values())), strict=True))

    @cached_property
    def boxes(self) -> dict[Slot, Box]:
        return {slot: content.box for slot, content in self.contents.items()}

    @cached_property
    def box(self) -> Box:
        return hull([content.box for content in self.contents.values()])

    @cached_property
    def width(self) -> int:
        return max(slot.col + slot.col_span for slot in self.cells)

    @property
    def frame(self) -> Box:
        """Its box, with its rules if it has them."""
        return self.grid.box if self.grid else self.box

    @cached_property
    def texts(self) -> dict[Slot, str]:
        return {slot: content.text for slot, content in self.contents.items()}

    @cached_property
    def lines(self) -> dict[Slot, list[Line]]:
        return {slot: content.lines for slot, content in self.contents.items()}

    @cached_property
    def sorts(self) -> dict[Slot, Kind]:
        return {slot: content.sort for slot, content in self.contents.items()}

    @cached_property
    def rows(self) -> dict[int, list[Slot]]:
        """Its cells by the row that they start in, in order."""
        rows: dict[int, list[Slot]] = {}
        for slot in sorted(self.cells):
            rows.setdefault(slot.row, []).append(slot)
        return rows

    @cached_property
    def numbers(self) -> int:
        """How many of its cells are one."""
        return [content.sort for content in self.contents.values()].count("number")

    @cached_property
    def head(self) -> list[Slot]:
        return [slot for slot in self.cells if slot.row < self.header_rows]

    @cached_property
    def body(self) -> dict[Slot, Content]:
        """Its cells below the header, or all if there are none."""
        return {slot: cell for slot, cell in self.contents.items() if slot.row >= self.header_rows} or self.contents

    @cached_property
    def columns(self) -> dict[int, Column]:
        """Its cells below the header by their column, without those that span several."""
        columns: dict[int, list[Content]] = {}
        for row, slots in self.rows.items():
            for slot in slots if row >= self.header_rows else ():
                if slot.col_span == 1:
                    columns.setdefault(slot.col, []).append(self.contents[slot])
        return {col: self.page.memoized(Column)(tuple(columns[col])) for col in sorted(columns)}

    @cached_property
    def numeric_columns(self) -> set[int]:
        return {col for col, column in self.columns.items() if column.is_numeric}

    @cached_property
    def headed_columns(self) -> set[int]:
        return {col for slot in self.head for _, col in slot.places}

    @cached_property
    def money(self) -> int:
        """The most sums of money in any column but the first."""
        columns = [slot.col for slot, content in self.contents.items() if content.is_money and slot.col > 0]
        return max(map(columns.count, set(columns)), default=0)

    @cached_property
    def has_labels(self) -> bool:
        """Whether at least half of its rows with several figures have some text too."""
        rows = [
            [self.contents[slot].sort for slot in slots] for row, slots in self.rows.items() if row >= self.header_rows
        ]
        labelled = ["text" in sorts or "date" in sorts for sorts in rows if sorts.count("number") > 1]
        return 2 * sum(labelled) >= len(labelled)

    @cached_property
    def relations(self) -> set[tuple[frozenset[Word], frozenset[Word], int]]:
        """Each cell with the next to its right, and with the next below. Grids are compared by these."""
        keys = [(slot, content.key) for slot, content in self.contents.items() if content.key]
        owners = sorted([(row, col, slot, key) for slot, key in keys for row, col in slot.places])
        found = {(a[3], b[3], 0) for a, b in pairwise(owners) if a[0] == b[0] and a[2] is not b[2]}
        owners.sort(key=itemgetter(1))
        found.update([(a[3], b[3], 1) for a, b in pairwise(owners) if a[1] == b[1] and a[2] is not b[2]])
        return found

    def overlap(self, other: "Candidate") -> float:
        """The words that both have, as a share of those that either has."""
        shared = len(self.words & other.words) if self.box.overlaps(other.box) else 0
        return shared / (len(self.words) + len(other.words) - shared)

    def agreement(self, other: "Candidate") -> float:
        """The F1 of one's relations against the other's."""
        return 2 * len(self.relations & other.relations) / max(1, len(self.relations) + len(other.relations))
