"""The indexed page that candidate grids are proposed on."""

import math
from bisect import bisect_left, bisect_right
from collections.abc import Callable, Container, Sequence
from functools import cache, partial
from typing import NamedTuple, TypeVar, cast

from layout.boxes import Box
from layout.page.grids import Grid
from layout.page.lines import Line, LineBuilder, TextChunk
from layout.page.rendered import RenderedPage, Word
from layout.page.zones import Zone
from layout.structure.tables.cell_statistics import CellContent
from layout.structure.tables.glued_figures import with_totals_apart
from layout.structure.tables.models import Models, shipped_models
from layout.structure.tables.panels import find_gutters

Function = TypeVar("Function", bound=Callable[..., object])

MAX_RULE_STEP = 0.15  # glyph heights between two pieces of one horizontal rule


class Breadth(NamedTuple):
    """How unlikely a grid may be, and still be tried."""

    min_chance: float  # of a table's start, its end or its header
    max_times_tried: int  # extents that have one line in them, which keeps the time linear in the lines
    min_table_share: float  # of a region's lines, that are expected to be a table's
    min_widened_share: float  # likewise, of one that is widened to the page


NARROW = Breadth(0.13, 3, 0.2, 0.55)
WIDE = Breadth(0.04, 6, 0.08, 0.4)  # for a scan, whose lines' roles are less sure, and whose OCR costs far more


class PageIndex:
    """A rendered page with its chunks, lines and rules indexed by position. It owns the table search's caches."""

    def __init__(
        self,
        rendered: RenderedPage,
        grids: Sequence[Grid],
        zones: Sequence[Zone],
        excluded: Container[Word] = (),
        models: Models | None = None,
    ) -> None:
        """No table takes the `excluded` words, whatever lines up with them."""
        self.rendered = rendered
        self.models = models or shipped_models()
        self.glyph = rendered.glyph
        self.grids = grids
        self.breadth = NARROW if rendered.is_typed else WIDE
        self.regular_grids = [grid.box for grid in grids if grid.is_regular]
        self.zones = zones
        self.table_zones = [zone for zone in zones if zone.kind == "table"]
        self.pictures = [zone.box for zone in zones if zone.kind == "picture"]
        self.builder = LineBuilder()
        self.cell_content = cache(partial(CellContent, self.builder))

        written = (word for word in rendered.words if word.text or not word.mark)
        chunks = self.builder.chunks(word for word in written if not word.overlay and word not in excluded)
        lines = self.builder.lines(chunk for chunk in chunks if not chunk.is_rule)
        self.lines = with_totals_apart(lines)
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

    def chunks_reaching(self, box: Box) -> list[TextChunk]:
        """Returns the chunks that have a word in a box, from the top."""
        return [chunk for chunk in self._chunks_level_with(box) if chunk.words_between(box.x0, box.x1)]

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
