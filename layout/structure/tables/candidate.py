"""A candidate grid for a table, and the indexed page that candidates are proposed on."""

import math
from bisect import bisect_left, bisect_right
from collections.abc import Callable, Container, Sequence
from dataclasses import dataclass, field, replace
from functools import cache, cached_property, partial
from itertools import chain, pairwise
from operator import itemgetter
from typing import TypeVar, cast

from layout.boxes import Box, bounding_box
from layout.page.grids import Grid, Slot
from layout.page.lines import Line, LineBuilder, TextChunk
from layout.page.rendered import RenderedPage, Word
from layout.page.zones import Zone
from layout.structure.tables.cell_statistics import CellContent, Column
from layout.structure.tables.glued_figures import split_glued_figures
from layout.structure.tables.panels import find_gutters

Function = TypeVar("Function", bound=Callable[..., object])
Cells = dict[Slot, list[Word]]  # blank cells are left out

_HEADERLESS_VIEWS = ("contents", "boxes", "box", "rows")  # what a candidate works out without its header
MAX_RULE_STEP = 0.15  # glyph heights between two pieces of one horizontal rule


class PageIndex:
    """A rendered page with its chunks, lines and rules indexed by position. It owns the table search's caches."""

    def __init__(
        self, rendered: RenderedPage, grids: Sequence[Grid], zones: Sequence[Zone], excluded: Container[Word] = ()
    ) -> None:
        """No table takes the `excluded` words, whatever lines up with them."""
        self.rendered = rendered
        self.glyph = rendered.glyph
        self.grids = grids
        self.regular_grids = [grid.box for grid in grids if grid.is_regular]
        self.table_zones = [zone for zone in zones if zone.kind == "table"]
        self.pictures = [zone.box for zone in zones if zone.kind == "picture"]
        self.builder = LineBuilder()
        self.cell_content = cache(partial(CellContent, self.builder))

        written = (word for word in rendered.words if word.text or not word.mark)
        chunks = self.builder.chunks(word for word in written if not word.overlay and word not in excluded)
        lines = self.builder.lines(chunk for chunk in chunks if not chunk.is_rule)
        self.lines, self.quantities = split_glued_figures(lines)  # quantities are those before descriptions
        self.chunks = sorted((chunk for line in self.lines for chunk in line.chunks), key=lambda chunk: chunk.box.cy)
        self.words = [word for chunk in self.chunks for word in chunk.words]
        self.gutters = find_gutters(self.lines, rendered.rules.horizontal, rendered.glyph)
        self._chunk_levels = [chunk.box.cy for chunk in self.chunks]

        typed_rules = [chunk.box.between(chunk.box.cy, chunk.box.cy + 1) for chunk in chunks if chunk.is_rule]
        self._rules = sorted([*rendered.rules.horizontal, *typed_rules], key=lambda rule: rule.cy)
        self._rule_levels = [rule.cy for rule in self._rules]

        # Many candidates have the same box, or the same cells.
        self._chunks_in: dict[Box, Sequence[TextChunk]] = {}
        self._words_in: dict[Box, Sequence[Word]] = {}
        self._lines_of: dict[tuple[TextChunk, ...], Sequence[Line]] = {}
        self._is_cut: dict[Box, bool] = {}
        self._memoized = cache(cache)

    def memoized(self, function: Function) -> Function:
        """Returns `function` with a cache that lasts as long as this page.

        Its arguments must not hold the page, as a candidate does: that cycle would keep the page's image alive.
        """
        return cast(Function, self._memoized(function))

    def chunks_in(self, box: Box) -> Sequence[TextChunk]:
        """Returns the chunks that are centred in a box, from the top."""
        if box not in self._chunks_in:
            self._chunks_in[box] = [chunk for chunk in self._chunks_level_with(box) if box.x0 <= chunk.cx <= box.x1]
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
        """Returns the horizontal rules that pass through a box, from the top."""
        level = self._rules[bisect_left(self._rule_levels, box.y0) : bisect_right(self._rule_levels, box.y1)]
        return [rule for rule in level if rule.x0 < box.x1 and rule.x1 > box.x0]

    def ruled_share(self, box: Box, y0: float, y1: float) -> float:
        """Returns the share of a box's width that the longest rule between y0 and y1 covers, gaps left out."""
        start, stop = bisect_left(self._rule_levels, y0), bisect_right(self._rule_levels, y1)
        if start >= stop:
            return 0.0
        longest = length = 0.0
        last = -math.inf
        for rule, level in zip(self._rules[start:stop], self._rule_levels[start:stop], strict=True):
            if rule.x0 < box.x1 and rule.x1 > box.x0:
                length = rule.x_overlap(box) + (length if level - last < MAX_RULE_STEP * self.glyph else 0)
                longest, last = max(longest, length), level
        return min(1.0, longest / max(box.width, 1))

    def is_cut_by_rule(self, cell: Box) -> bool:
        """Returns whether a vertical rule runs through the core of a cell's box."""
        if cell not in self._is_cut:
            core, rules = cell.grown(-self.glyph, -cell.height / 3), self.rendered.rules.vertical
            self._is_cut[cell] = any(core.overlaps(rule) for rule in rules if core.x0 < rule.x1 and rule.x0 < core.x1)
        return self._is_cut[cell]

    def _chunks_level_with(self, box: Box) -> list[TextChunk]:
        return self.chunks[bisect_left(self._chunk_levels, box.y0) : bisect_right(self._chunk_levels, box.y1)]


@dataclass(eq=False)
class Candidate:
    """A grid that one source proposes. Its properties are cached, so change its cells or header with `replace`."""

    page: PageIndex
    source: str
    cells: Cells
    grid: Grid | None = None  # if the page's rules give one, blank cells and all
    header_rows: int = 0
    marked_header_rows: int = 0  # as its source gave them
    is_trusted: bool = False  # a vision model wrote it whole
    score: float = 0  # from 0 to 1, and set by a `Ranking`
    features: dict[str, float] = field(default_factory=dict)  # that the score is computed from

    def with_header_rows(self, rows: int) -> "Candidate":
        """Returns a copy with a header of `rows` rows, keeping the cached properties that do not depend on it."""
        table = replace(self, header_rows=rows)
        vars(table).update({name: view for name, view in vars(self).items() if name in _HEADERLESS_VIEWS})
        return table

    @cached_property
    def words(self) -> frozenset[Word]:
        return frozenset(chain.from_iterable(self.cells.values()))

    @cached_property
    def places(self) -> dict[Word, Slot]:
        return {word: slot for slot, words in self.cells.items() for word in words}

    @cached_property
    def contents(self) -> dict[Slot, CellContent]:
        return dict(zip(self.cells, map(self.page.cell_content, map(tuple, self.cells.values())), strict=True))

    @cached_property
    def boxes(self) -> dict[Slot, Box]:
        return {slot: content.box for slot, content in self.contents.items()}

    @cached_property
    def box(self) -> Box:
        return bounding_box([content.box for content in self.contents.values()])

    @cached_property
    def column_count(self) -> int:
        return max(slot.col + slot.col_span for slot in self.cells)

    @property
    def frame(self) -> Box:
        """Returns the box of the table's rules if it has them, or else of its words."""
        return self.grid.box if self.grid else self.box

    @cached_property
    def rows(self) -> dict[int, list[Slot]]:
        """Returns the cells by the row that they start in, in order."""
        rows: dict[int, list[Slot]] = {}
        for slot in sorted(self.cells):
            rows.setdefault(slot.row, []).append(slot)
        return rows

    @cached_property
    def number_count(self) -> int:
        return [content.type for content in self.contents.values()].count("number")

    @cached_property
    def header_slots(self) -> list[Slot]:
        return [slot for slot in self.cells if slot.row < self.header_rows]

    @cached_property
    def body(self) -> dict[Slot, CellContent]:
        """Returns the cells below the header, or all the cells if the header has them all."""
        return {slot: cell for slot, cell in self.contents.items() if slot.row >= self.header_rows} or self.contents

    @cached_property
    def columns(self) -> dict[int, Column]:
        """Returns the cells below the header by column, without those that span several."""
        columns: dict[int, list[CellContent]] = {}
        for row, slots in self.rows.items():
            for slot in slots if row >= self.header_rows else ():
                if slot.col_span == 1:
                    columns.setdefault(slot.col, []).append(self.contents[slot])
        column = self.page.memoized(Column)
        return {col: column(tuple(columns[col])) for col in sorted(columns)}

    @cached_property
    def numeric_columns(self) -> set[int]:
        return {col for col, column in self.columns.items() if column.is_numeric}

    @cached_property
    def headed_columns(self) -> set[int]:
        return {col for slot in self.header_slots for _, col in slot.places}

    @cached_property
    def money_count(self) -> int:
        """Returns the most sums of money in any one column but the first."""
        columns = [slot.col for slot, content in self.contents.items() if content.is_money and slot.col > 0]
        return max(map(columns.count, set(columns)), default=0)

    @cached_property
    def has_labels(self) -> bool:
        """Returns whether at least half of the rows with several numbers also have a text or a date."""
        body = (slots for row, slots in self.rows.items() if row >= self.header_rows)
        rows = ([self.contents[slot].type for slot in slots] for slots in body)
        labelled = ["text" in types or "date" in types for types in rows if types.count("number") > 1]
        return 2 * sum(labelled) >= len(labelled)

    @cached_property
    def relations(self) -> set[tuple[frozenset[Word], frozenset[Word], int]]:
        """Returns the adjacency relations: each cell with the next to its right (0), and the next below (1)."""
        keys = [(slot, content.key) for slot, content in self.contents.items() if content.key]
        owners = sorted([(row, col, slot, key) for slot, key in keys for row, col in slot.places])
        found = {(a[3], b[3], 0) for a, b in pairwise(owners) if a[0] == b[0] and a[2] is not b[2]}
        owners.sort(key=itemgetter(1))
        found.update([(a[3], b[3], 1) for a, b in pairwise(owners) if a[1] == b[1] and a[2] is not b[2]])
        return found

    def overlap(self, other: "Candidate") -> float:
        """Returns the words that both candidates have, as a share of those that either has."""
        shared = len(self.words & other.words) if self.box.overlaps(other.box) else 0
        return shared / (len(self.words) + len(other.words) - shared)

    def agreement(self, other: "Candidate") -> float:
        """Returns the F1 of this candidate's adjacency relations against the other's."""
        return 2 * len(self.relations & other.relations) / max(1, len(self.relations) + len(other.relations))
