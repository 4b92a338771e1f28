"""What a layout analyser makes of a page: where its tables and paragraphs are. It gives no text."""

from collections.abc import Sequence
from dataclasses import dataclass, replace

from layout.boxes import Box, holders
from layout.dialects.events import Kind
from layout.page.grids import Grid, Slot
from layout.page.sheet import Word

CUT_WORDS = 0.08  # of a table's words: with more of them across its lines, the analyser has the columns wrong


@dataclass(frozen=True)
class Zone:
    kind: Kind
    box: Box
    cells: tuple[tuple[Slot, Box], ...] = ()
    header_rows: int = 0


def on_ruled_columns(zone: Zone, grids: Sequence[Grid], words: Sequence[Word], glyph: float) -> Zone:
    """A table that rules every column and only some rows keeps the analyser's rows, and takes the page's columns."""
    grid = next((g for g in grids if g.box.holds(zone.box) and g.box.x_overlap(zone.box) > 0.9 * zone.box.width), None)
    if not grid or not zone.cells:
        return zone
    boxes = [box for _, box in zone.cells]
    placed = [
        (boxes[n], word.box)
        for word, over in zip(words, holders(boxes, [w.box for w in words]), strict=True)
        for n in over
    ]
    if sum(cell.x_overlap(word) < word.width - glyph / 4 for cell, word in placed) <= CUT_WORDS * len(placed):
        return zone
    rows = {slot.row: box for slot, box in zone.cells if slot.row_span == 1}
    cells = tuple(
        (Slot(row, slot.col, 1, slot.col_span), grid.box_of(slot)._replace(y0=band.y0, y1=band.y1))
        for row, band in sorted(rows.items())
        for slot in grid.slots
        if grid.ys[slot.row] <= band.cy < grid.ys[slot.row + slot.row_span]
    )
    return replace(zone, cells=cells or zone.cells)
