"""Grids from the page's rules, with their blank rows and cells. Lengths are in glyph heights."""

from bisect import bisect_right
from collections.abc import Iterator
from itertools import pairwise

from layout.boxes import Box
from layout.page.grids import Grid, Slot
from layout.tables.candidate import Candidate, Cells, Page

LEADER_REACH = 4.0  # from a leader's end to its box
WORD_REACH = 5.0  # between the words of a label, and from a label to its grid
LABELLED = 0.4  # of a grid's rows


def from_rules(grid: Grid, page: Page) -> Iterator[Candidate]:
    """As it is, and with the labels that stand at its left; each also without its caption and notes."""
    for whole in filter(None, (grid, _with_labels(grid, page))):
        whole = _unmerged(whole, page)
        for one in dict.fromkeys([whole, _trimmed(whole, page)]):
            if cells := filled(one, page):
                yield Candidate("rules", cells, one)


def filled(grid: Grid, page: Page) -> Cells:
    owners, cells = {place: slot for slot in grid.slots for place in slot.places}, Cells()
    for word in page.words_in(grid.box):
        if slot := owners.get((bisect_right(grid.ys, word.box.cy) - 1, bisect_right(grid.xs, word.box.cx) - 1)):
            cells.setdefault(slot, []).append(word)
    return cells


def _with_labels(grid: Grid, page: Page) -> Grid | None:
    box, starts = grid.box, []
    for top, bottom in pairwise(grid.ys):
        beside = Box(0, top, box.x0, bottom)
        things = [word.box for word in page.words_in(beside)] + [d.box for d in page.sheet.leaders if beside.holds(d.box)]
        x, reach = box.x0, 3 * WORD_REACH * page.glyph
        for thing in sorted(things, key=lambda thing: -thing.x1):
            if thing.x0 < x and x - thing.x1 < reach:
                x, reach = thing.x0, WORD_REACH * page.glyph
        starts += [x] * (x < box.x0)
    if len(starts) < max(2, LABELLED * (len(grid.ys) - 1)):
        return None
    column = Box(min(starts) - page.glyph / 2, box.y0, box.x0, box.y1)
    if any(other is not grid and other.box.overlaps(column.grown(-page.glyph, -page.glyph)) for other in page.grids):
        return None
    slots = [slot._replace(col=slot.col + 1) for slot in grid.slots]
    return Grid([column.x0, *grid.xs], grid.ys, sorted(slots + [Slot(row, 0) for row in range(len(grid.ys) - 1)]))


def _unmerged(grid: Grid, page: Page) -> Grid:
    """A form rules its amounts and not their labels, and a scan loses a faint upright. Such cells are parted."""
    cells, slots = filled(grid, page), []
    for slot in grid.slots:
        parts = [slot]
        if slot in cells and len(slot.places) > 1:
            chunks = page.chunks_in(grid.box_of(slot))
            rows = {bisect_right(grid.ys, chunk.box.cy) for chunk in chunks}
            is_led = any(grid.box_of(slot).holds(leader.box) for leader in page.sheet.leaders)
            starts = sum(not chunk.text[0].islower() for chunk in chunks)
            if len(rows) >= (2 if is_led else max(3, 0.7 * slot.row_span)) and starts >= 0.7 * len(rows):
                parts = [slot._replace(row=row, row_span=1) for row in range(slot.row, slot.row + slot.row_span)]
            columns = [(bisect_right(grid.xs, c.box.x0 + 2), bisect_right(grid.xs, c.box.x1 - 2)) for c in chunks]
            fitting = [a for a, b in columns if a == b]
            if len(set(fitting)) > 1 and len(fitting) > 0.7 * len(columns):
                parts = [one._replace(col=col, col_span=1) for one in parts for col in range(slot.col, slot.col + slot.col_span)]
        slots += parts
    return Grid(grid.xs, grid.ys, sorted(slots)) if len(slots) > len(grid.slots) else grid


def _trimmed(grid: Grid, page: Page) -> Grid:
    """Without the rows at its top and foot that are one cell across."""
    across = {slot.row for slot in grid.slots if slot.col_span == len(grid.xs) - 1}
    kept = [row for row in range(len(grid.ys) - 1) if row not in across]
    if len(kept) < 2 or len(grid.ys) - 2 == kept[-1] - kept[0]:
        return grid
    slots = [s._replace(row=s.row - kept[0]) for s in grid.slots if kept[0] <= s.row and s.row + s.row_span <= kept[-1] + 1]
    return Grid(grid.xs, grid.ys[kept[0] : kept[-1] + 2], slots)
