"""Proposes grids from the page's rules, with their blank rows and cells. Lengths are in glyph heights."""

from bisect import bisect_left, bisect_right
from collections.abc import Iterable, Iterator, Sequence
from itertools import pairwise

from layout.boxes import Box
from layout.page.grids import Grid, Slot
from layout.page.lines import TextChunk
from layout.page.rendered import Word
from layout.structure.tables.candidate import Candidate, Cells
from layout.structure.tables.page_index import PageIndex

MAX_WORD_GAP = 5.0  # between the words of a label
MAX_LABEL_GAP = 3 * MAX_WORD_GAP  # from a label to its grid
MIN_LABELLED_ROWS = 0.4  # of a grid's rows
MAJORITY = 0.7  # of a merged cell's rows or chunks
MAX_SLIVER_WIDTH = 1.6
MAX_OVERRUN = 2  # pixels by which a text may cross a line of the grid


def from_rules(grid: Grid, page: PageIndex) -> Iterator[Candidate]:
    """Yields the grid as it is, and with the labels on its left; each also without its caption and notes."""
    labelled = _with_labels(grid, page)
    for full in [labelled] if labelled and _has_leaders(grid, page) else filter(None, (grid, labelled)):
        full = _without_slivers(_split_false_spans(full, page), page)
        for variant in dict.fromkeys([full, _without_captions(full)]):
            if cells := _filled_cells(variant, page):
                yield Candidate(page, "rules", cells, variant)


def _filled_cells(grid: Grid, page: PageIndex) -> Cells:
    return words_by_cell(grid, page.words_in(grid.box))


def words_by_cell(grid: Grid, words: Iterable[Word]) -> Cells:
    """Returns the words that are centred in each cell of a grid."""
    owners = {place: slot for slot in grid.slots for place in slot.places}
    cells: Cells = {}
    for word in words:
        row, col = bisect_right(grid.ys, word.box.cy) - 1, bisect_right(grid.xs, word.box.cx) - 1
        if slot := owners.get((row, col)):
            cells.setdefault(slot, []).append(word)
    return cells


def _with_labels(grid: Grid, page: PageIndex) -> Grid | None:
    """Returns the grid with one more column on its left, if enough rows have a label there and in no other grid."""
    box, height = grid.box, len(grid.ys) - 1
    starts = [_label_start(Box(0, top, box.x0, bottom), page) for top, bottom in pairwise(grid.ys)]
    if sum(x < box.x0 for x in starts) < max(2, MIN_LABELLED_ROWS * height):
        return None
    column = Box(min(starts) - page.glyph / 2, box.y0, box.x0, box.y1)
    inside = column.grown(-page.glyph, -page.glyph)
    if any(other is not grid and other.box.overlaps(inside) for other in page.grids):
        return None
    labels = [Slot(row, 0) for row in range(height)]
    shifted = [slot._replace(col=slot.col + 1) for slot in grid.slots]
    return Grid([column.x0, *grid.xs], grid.ys, sorted(labels + shifted))


def _has_leaders(grid: Grid, page: PageIndex) -> bool:
    """Returns whether dot leaders run up to the grid's rows, which shows that their labels are part of the table."""
    beside = grid.box._replace(x0=grid.box.x0 - MAX_WORD_GAP * page.glyph, x1=grid.box.x0)
    rows = {bisect_right(grid.ys, leader.box.cy) for leader in page.rendered.leaders if leader.box.overlaps(beside)}
    return len(rows) >= max(2, MIN_LABELLED_ROWS * (len(grid.ys) - 1))


def _label_start(beside: Box, page: PageIndex) -> float:
    """Returns the x where a label starts in the space left of a row, or that space's right edge if it has none."""
    words = [word.box for word in page.words_in(beside)]
    leaders = [leader.box for leader in page.rendered.leaders if beside.contains_centre(leader.box)]
    start, reach = beside.x1, MAX_LABEL_GAP
    for box in sorted(words + leaders, key=lambda box: -box.x1):
        if box.x0 < start and start - box.x1 < reach * page.glyph:
            start, reach = box.x0, MAX_WORD_GAP
    return start


def _split_false_spans(grid: Grid, page: PageIndex) -> Grid:
    """Splits the falsely merged cells of a grid: a form rules only its amounts, and a scan loses faint rules."""
    cells = _filled_cells(grid, page)
    slots: list[Slot] = []
    for slot in grid.slots:
        slots += _split_cell(slot, grid, page) if slot in cells and len(slot.places) > 1 else [slot]
    return Grid(grid.xs, grid.ys, sorted(slots)) if len(slots) > len(grid.slots) else grid


def _split_cell(slot: Slot, grid: Grid, page: PageIndex) -> list[Slot]:
    """Splits a merged cell into its rows, its columns, both or neither, by where its text stands."""
    chunks = page.chunks_in(grid.box_of(slot))
    parts = [slot]
    if _keeps_to_rows(chunks, slot, grid, page):
        parts = [slot._replace(row=row, row_span=1) for row in range(slot.row, slot.row + slot.row_span)]
    if _keeps_to_columns(chunks, grid):
        columns = range(slot.col, slot.col + slot.col_span)
        parts = [part._replace(col=col, col_span=1) for part in parts for col in columns]
    return parts


def _keeps_to_rows(chunks: Sequence[TextChunk], slot: Slot, grid: Grid, page: PageIndex) -> bool:
    """Returns whether a new text starts in most of a merged cell's rows. With a leader, two rows are enough."""
    box = grid.box_of(slot)
    has_leader = any(box.contains_centre(leader.box) for leader in page.rendered.leaders)
    fewest = 2 if has_leader else max(3, MAJORITY * slot.row_span)
    rows = {bisect_right(grid.ys, chunk.box.cy) for chunk in chunks}
    starts = sum(not chunk.text[0].islower() for chunk in chunks)
    return len(rows) >= fewest and starts >= MAJORITY * len(rows)


def _keeps_to_columns(chunks: Sequence[TextChunk], grid: Grid) -> bool:
    """Returns whether most of a merged cell's chunks lie within a column, and not all in the same one."""
    columns = []
    for chunk in chunks:
        first = bisect_right(grid.xs, chunk.box.x0 + MAX_OVERRUN)
        if first == bisect_right(grid.xs, chunk.box.x1 - MAX_OVERRUN):
            columns.append(first)
    return len(set(columns)) > 1 and len(columns) > MAJORITY * len(chunks)


def _without_slivers(grid: Grid, page: PageIndex) -> Grid:
    """Returns the grid without the narrow, blank columns that double rules or seams in the shading make."""
    narrow = {col for col, (x0, x1) in enumerate(pairwise(grid.xs)) if x1 - x0 < MAX_SLIVER_WIDTH * page.glyph}
    filled = _filled_cells(grid, page) if narrow else {}
    slivers = narrow - {slot.col for slot in filled if narrow.issuperset(range(slot.col, slot.col + slot.col_span))}
    if not slivers or not (kept := [col for col in range(len(grid.xs) - 1) if col not in slivers]):
        return grid
    spans = ((slot, bisect_left(kept, slot.col), bisect_left(kept, slot.col + slot.col_span)) for slot in grid.slots)
    slots = [slot._replace(col=start, col_span=stop - start) for slot, start, stop in spans if start < stop]
    return Grid([grid.xs[0], *(grid.xs[col] for col in kept[1:]), grid.xs[-1]], grid.ys, sorted(slots))


def _without_captions(grid: Grid) -> Grid:
    """Returns the grid without the rows at its top and bottom that are one cell across."""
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
