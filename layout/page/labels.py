"""Boxes at the side of a form, with leaders running into them: their labels are the table's first column."""

from collections.abc import Sequence

from layout.boxes import Box
from layout.page.grids import Grid, Slot
from layout.page.sheet import Sheet

LEADER_REACH = 4.0  # glyphs from a leader's end to its box
WORD_REACH = 5.0  # glyphs between the words of a label, and from its line's number
LED_ROWS = 0.4  # of the grid's


def with_labels(grid: Grid, grids: Sequence[Grid], sheet: Sheet) -> Grid:
    box = grid.box
    ends = [
        leader.box
        for leader in sheet.leaders
        if box.y0 < leader.box.cy < box.y1 and -1 < (box.x0 - leader.box.x1) / sheet.glyph < LEADER_REACH
    ]
    if len(ends) < max(2, LED_ROWS * (len(grid.ys) - 1)):
        return grid
    column = Box(min(_start(leader, sheet) for leader in ends) - sheet.glyph / 2, box.y0, box.x0, box.y1)
    if any(other is not grid and other.box.overlaps(column.grown(-sheet.glyph, -sheet.glyph)) for other in grids):
        return grid
    slots = [slot._replace(col=slot.col + 1) for slot in grid.slots]
    return Grid([column.x0, *grid.xs], grid.ys, sorted(slots + [Slot(row, 0) for row in range(len(grid.ys) - 1)]))


def _start(leader: Box, sheet: Sheet) -> float:
    level, x = leader.grown(0, sheet.glyph / 2), leader.x0
    for box in sorted((word.box for word in sheet.words if word.box.y_overlap(level) > 0), key=lambda box: -box.x1):
        if box.x0 < x and x - box.x1 < WORD_REACH * sheet.glyph:
            x = box.x0
    return x
