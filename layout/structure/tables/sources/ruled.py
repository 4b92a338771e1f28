"""Grids from the page's rules, with their blank rows and cells. Lengths are in glyph heights."""

from bisect import bisect_right
from collections.abc import Iterator, Sequence
from itertools import pairwise

from layout.boxes import Box
from layout.page.grids import Grid, Slot
from layout.page.lines import Chunk
from layout.structure.tables.candidate import Candidate, Cells, Page

WORD_REACH = 5.0  # between the words of a label
LABEL_REACH = 3 * WORD_REACH  # from a label to its grid
LABELLED = 0.4  # of a grid's rows
MOST = 0.7  # of a merged cell's rows or chunks
OVERRUN = 2  # pixels by which a text may cross a line of the grid


def from_rules(grid: Grid, page: Page) -> Iterator[Candidate]:
    """The grid as it is, and with the labels that stand at its left; each also without its caption and notes."""
    labelled = _with_labels(grid, page)
    for whole in [labelled] if labelled and _is_led_to(grid, page) else filter(None, (grid, labelled)):
        whole = _unmerged(whole, page)
        for one in dict.fromkeys([whole, _trimmed(whole)]):
            if cells := filled(one, page):
                yield Candidate(page, "rules", cells, one)


def filled(grid: Grid, page: Page) -> Cells:
    """The words in each of a grid's cells that has any."""
    owners = {place: slot for slot in grid.slots for place in slot.places}
    cells: Cells = {}
    for word in page.words_in(grid.box):
        row, col = bisect_right(grid.ys, word.box.cy) - 1, bisect_right(grid.xs, word.box.cx) - 1
        if slot := owners.get((row, col)):
            cells.setdefault(slot, []).append(word)
    return cells


def _with_labels(grid: Grid, page: Page) -> Grid | None:
    """The grid with one more column at its left, if enough rows have a label there that is in no other grid."""
    box, height = grid.box, len(grid.ys) - 1
    starts = [_label_start(Box(0, top, box.x0, bottom), page) for top, bottom in pairwise(grid.ys)]
    if sum(x < box.x0 for x in starts) < max(2, LABELLED * height):
        return None
    column = Box(min(starts) - page.glyph / 2, box.y0, box.x0, box.y1)
    inside = column.grown(-page.glyph, -page.glyph)
    if any(other is not grid and other.box.overlaps(inside) for other in page.grids):
        return None
    labels = [Slot(row, 0) for row in range(height)]
    shifted = [slot._replace(col=slot.col + 1) for slot in grid.slots]
    return Grid([column.x0, *grid.xs], grid.ys, sorted(labels + shifted))


def _is_led_to(grid: Grid, page: Page) -> bool:
    """Whether dot leaders run up to its rows, which shows that it is no table without their labels."""
    beside = grid.box._replace(x0=grid.box.x0 - WORD_REACH * page.glyph, x1=grid.box.x0)
    rows = {bisect_right(grid.ys, leader.box.cy) for leader in page.rendered.leaders if leader.box.overlaps(beside)}
    return len(rows) >= max(2, LABELLED * (len(grid.ys) - 1))


def _label_start(beside: Box, page: Page) -> float:
    """Where the label starts in the space at the left of a row. With no label, the right edge of that space."""
    words = [word.box for word in page.words_in(beside)]
    leaders = [leader.box for leader in page.rendered.leaders if beside.holds(leader.box)]
    start, reach = beside.x1, LABEL_REACH
    for box in sorted(words + leaders, key=lambda box: -box.x1):
        if box.x0 < start and start - box.x1 < reach * page.glyph:
            start, reach = box.x0, WORD_REACH
    return start


def _unmerged(grid: Grid, page: Page) -> Grid:
    """The grid with its falsely merged cells parted: a form rules only its amounts, and a scan loses faint rules."""
    cells = filled(grid, page)
    slots: list[Slot] = []
    for slot in grid.slots:
        slots += _parts(slot, grid, page) if slot in cells and len(slot.places) > 1 else [slot]
    return Grid(grid.xs, grid.ys, sorted(slots)) if len(slots) > len(grid.slots) else grid


def _parts(slot: Slot, grid: Grid, page: Page) -> list[Slot]:
    """A merged cell, parted into its rows, its columns, both or neither, as its text stands."""
    chunks = page.chunks_in(grid.box_of(slot))
    parts = [slot]
    if _keeps_to_rows(chunks, slot, grid, page):
        parts = [slot._replace(row=row, row_span=1) for row in range(slot.row, slot.row + slot.row_span)]
    if _keeps_to_columns(chunks, grid):
        columns = range(slot.col, slot.col + slot.col_span)
        parts = [part._replace(col=col, col_span=1) for part in parts for col in columns]
    return parts


def _keeps_to_rows(chunks: Sequence[Chunk], slot: Slot, grid: Grid, page: Page) -> bool:
    """Whether a new text starts in most of a merged cell's rows. With a leader, two rows are enough."""
    box = grid.box_of(slot)
    has_leader = any(box.holds(leader.box) for leader in page.rendered.leaders)
    fewest = 2 if has_leader else max(3, MOST * slot.row_span)
    rows = {bisect_right(grid.ys, chunk.box.cy) for chunk in chunks}
    starts = sum(not chunk.text[0].islower() for chunk in chunks)
    return len(rows) >= fewest and starts >= MOST * len(rows)


def _keeps_to_columns(chunks: Sequence[Chunk], grid: Grid) -> bool:
    """Whether most of a merged cell's chunks lie within a column, and not all in the same one."""
    columns = []
    for chunk in chunks:
        first = bisect_right(grid.xs, chunk.box.x0 + OVERRUN)
        if first == bisect_right(grid.xs, chunk.box.x1 - OVERRUN):
            columns.append(first)
    return len(set(columns)) > 1 and len(columns) > MOST * len(chunks)


def _trimmed(grid: Grid) -> Grid:
    """The grid without the rows at its top and foot that are one cell across."""
    width, height = len(grid.xs) - 1, len(grid.ys) - 1
    across = {slot.row for slot in grid.slots if slot.col_span == width}
    kept = [row for row in range(height) if row not in across]
    if len(kept) < 2:
        return grid
    start, stop = kept[0], kept[-1] + 1
    if stop - start == height:
        return grid
    slots = [slot for slot in grid.slots if start <= slot.row and slot.row + slot.row_span <= stop]
    return Grid(grid.xs, grid.ys[start : stop + 1], [slot._replace(row=slot.row - start) for slot in slots])
