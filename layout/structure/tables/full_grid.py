"""Completes a chosen candidate with its blank rows and cells, and with edges, so that every cell has a box."""

from bisect import bisect_left, bisect_right
from collections import defaultdict
from collections.abc import Callable, Sequence
from itertools import accumulate, pairwise

import numpy as np

from layout.boxes import Box, bounding_box
from layout.page.grids import Grid, Slot, blank_rows
from layout.page.rendered import Word
from layout.structure.tables.candidate import Candidate, Cells
from layout.structure.tables.page_index import PageIndex

MAX_ROW_HEIGHT = 7.0  # glyph heights between two rules of one table
MIN_BLANK_HEIGHT = 1.6  # glyph heights
MIN_RULE_WIDTH = 0.7  # of the table's width
MAX_PITCH_DIFFERENCE = 0.15  # between the heights of two rows, as a share of one
MAX_BAND_GAP = 2  # pixels

SkippedRows = Callable[[Word, Word], int]  # how many blank rows a model put between two words


def complete_grid(table: Candidate, skipped: SkippedRows) -> tuple[Cells, Grid, int]:
    """Returns a table's cells including the blank ones, its grid, and the number of its header rows."""
    if table.grid:
        return {slot: table.cells.get(slot, []) for slot in table.grid.slots}, table.grid, table.header_rows
    blanks = _blank_bands(table.box, table.page)
    numbers = _row_numbers(table, blanks, table.page.glyph, skipped)
    cells: Cells = {}
    for slot, words in table.cells.items():
        last = max(numbers[row] for row in range(slot.row, slot.row + slot.row_span) if row in numbers)
        cells[Slot(numbers[slot.row], slot.col, last + 1 - numbers[slot.row], slot.col_span)] = words
    height = max(numbers.values()) + 1 + sum(band.cy > table.box.y1 for band in blanks)
    cells = _with_blank_cells(cells, height)
    header = max((number + 1 for row, number in numbers.items() if row < table.header_rows), default=0)
    return cells, _fit_grid(cells, bounding_box([table.box, *blanks])), header


def _blank_bands(box: Box, page: PageIndex) -> list[Box]:
    """Returns the blank rows between a table's horizontal rules, and those that follow its last row."""
    reach = MAX_ROW_HEIGHT * page.glyph
    rules = page.rules_in(box.between(box.y0 - reach, page.rendered.box.y1))
    rules = [rule for rule in rules if rule.x_overlap(box) > MIN_RULE_WIDTH * box.width]
    if len(rules) < 2:
        return []
    writing = [word.box for word in page.words if word.box.y1 >= rules[0].y0 and word.box.y0 <= rules[-1].y1]
    bands = [band for band in blank_rows(rules, writing, page.glyph) if band.height < reach]
    kept = [band for band in bands if box.y0 < band.cy < box.y1 and band.height > MIN_BLANK_HEIGHT * page.glyph]
    return kept + _trailing_bands(bands, [rule.cy for rule in rules if rule.cy < box.y1 + reach], box)


def _trailing_bands(bands: list[Box], levels: list[float], box: Box) -> list[Box]:
    """Returns the bands that follow a table's last row at the pitch of its rules, which are at `levels`."""
    kept = []
    bottom = min((y for y in levels if y > box.y1 - MAX_BAND_GAP), default=box.y1)
    pitches = [b - a for a, b in pairwise(y for y in levels if y <= bottom)]
    for band in bands:
        is_next = abs(band.y0 - bottom) < MAX_BAND_GAP
        if is_next and any(abs(band.height - pitch) < MAX_PITCH_DIFFERENCE * pitch for pitch in pitches):
            kept.append(band)
            bottom = band.y1
    return kept


def _row_numbers(table: Candidate, blanks: Sequence[Box], glyph: float, skipped: SkippedRows) -> dict[int, int]:
    """Renumbers the rows to count blank ones: those between rules, or else the model's, where there is room."""
    middles = sorted(band.cy for band in blanks)
    numbers = {min(table.rows): 0}
    for (above, upper), (row, lower) in pairwise(table.rows.items()):
        top = min(table.boxes[slot].y1 for slot in upper)
        bottom = min(table.boxes[slot].y0 for slot in lower)
        if blanks:
            between = bisect_left(middles, bottom) - bisect_right(middles, top)
        else:
            room = int((bottom - top) // (MIN_BLANK_HEIGHT * glyph))
            between = min(skipped(_lowest_word(table, upper), _highest_word(table, lower)), room)
        numbers[row] = numbers[above] + 1 + max(0, between)
    return numbers


def _lowest_word(table: Candidate, row: Sequence[Slot]) -> Word:
    """Returns the lowest word of a row, leaving out cells that span the next row unless there is only one cell."""
    words = (word for slot in row if slot.row_span == 1 or len(row) == 1 for word in table.cells[slot])
    return max(words, key=lambda word: word.box.y1, default=table.cells[row[0]][0])


def _highest_word(table: Candidate, row: Sequence[Slot]) -> Word:
    return min((word for slot in row for word in table.cells[slot]), key=lambda word: word.box.y0)


def _with_blank_cells(cells: Cells, height: int) -> Cells:
    """Adds a blank cell in every free place. A cell that would lie over another loses its span."""
    last_col = max(slot.col for slot in cells)
    width = last_col + max(slot.col_span for slot in cells if slot.col == last_col)
    free = {(row, col) for row in range(height) for col in range(width)}
    corners = {(slot.row, slot.col) for slot in cells}
    by_corner: dict[tuple[int, int], Slot] = {}
    result: Cells = {}
    for slot, words in sorted(cells.items(), key=lambda item: item[0]):
        slot = slot._replace(col_span=width - slot.col) if slot.col + slot.col_span > width else slot
        if not free.issuperset(slot.places) or not corners.isdisjoint(slot.places[1:]):
            slot = Slot(slot.row, slot.col)
        slot = by_corner.setdefault((slot.row, slot.col), slot)  # two that start in one place are one
        result.setdefault(slot, []).extend(words)
        free.difference_update(slot.places)
    return result | {Slot(*place): [] for place in free}


def _fit_grid(cells: Cells, box: Box) -> Grid:
    """Returns the grid within `box` whose lines run between the cells' words."""
    boxes = {slot: bounding_box([word.box for word in words]) for slot, words in cells.items() if words}
    across = [(slot.col, own.x0, own.x1) for slot, own in boxes.items() if slot.col_span == 1]
    down = [(slot.row, own.y0, own.y1) for slot, own in boxes.items() if slot.row_span == 1]
    width = max(slot.col + slot.col_span for slot in cells)
    height = max(slot.row + slot.row_span for slot in cells)
    return Grid(_edges(across, width, box.x0, box.x1), _edges(down, height, box.y0, box.y1), sorted(cells))


def _edges(extents: Sequence[tuple[int, float, float]], count: int, low: float, high: float) -> list[float]:
    """Returns the edges of `count` rows or columns, from each cell's index and the start and end of its words.

    An edge is half-way between neighbours. Blank rows or columns share the space that their neighbours leave.
    """
    starts, ends = defaultdict(list), defaultdict(list)
    for index, start, end in extents:
        starts[index].append(start)
        ends[index + 1].append(end)
    known = {0: low, count: high}
    for line in range(1, count):
        sides = [pick(found) for pick, found in ((max, ends[line]), (min, starts[line])) if found]
        if sides:
            known[line] = sum(sides) / len(sides)
    places = np.interp(range(count + 1), sorted(known), [known[line] for line in sorted(known)])
    return list(accumulate(map(float, places), max))
