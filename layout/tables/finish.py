"""A chosen candidate as a whole grid: with its blank rows and cells, and with edges, so that every cell has a box."""

from collections import defaultdict
from collections.abc import Callable, Sequence
from itertools import accumulate, pairwise

import numpy as np

from layout.boxes import Box, hull
from layout.page.grids import Grid, Slot, blank_rows
from layout.page.sheet import Word
from layout.tables.candidate import Candidate, Cells, Page

WIDEST_ROW = 7.0  # glyphs between two rules of one table
LOWEST_ROW = 1.6

Skipped = Callable[[Word, Word], int]  # how many blank rows a model put between two words


def finished(table: Candidate, page: Page, skipped: Skipped) -> tuple[Cells, Grid, int]:
    """Its cells, the blank ones too; its grid; and the rows of its header."""
    if table.grid:
        return {slot: table.cells.get(slot, []) for slot in table.grid.slots}, table.grid, table.header_rows
    blanks = _blank_bands(table.box, page)
    numbers = _row_numbers(table, blanks, page.glyph, skipped)
    cells: Cells = {}
    for slot, words in table.cells.items():
        last = max(numbers[row] for row in range(slot.row, slot.row + slot.row_span) if row in numbers)
        cells[slot._replace(row=numbers[slot.row], row_span=last + 1 - numbers[slot.row])] = words
    height = max(numbers.values()) + 1 + sum(band.cy > table.box.y1 for band in blanks)
    cells = _completed(cells, height)
    header = max((number + 1 for row, number in numbers.items() if row < table.header_rows), default=0)
    return cells, _fitted(cells, hull([table.box, *blanks])), header


def _blank_bands(box: Box, page: Page) -> list[Box]:
    """Blank rows between the table's horizontal rules, and those that follow its last row at its own pitch."""
    reach = WIDEST_ROW * page.glyph
    rules = page.rules_in(box._replace(y0=box.y0 - reach, y1=page.sheet.box.y1))
    rules = [rule for rule in rules if rule.x_overlap(box) > 0.7 * box.width]
    bands = [b for b in blank_rows(rules, [word.box for word in page.words], page.glyph) if b.height < reach]
    inner = [rule.cy for rule in rules if rule.cy < box.y1 + reach]
    bottom = min((y for y in inner if y > box.y1 - 2), default=box.y1)
    pitches = [b - a for a, b in pairwise(y for y in inner if y <= bottom)]
    kept = [band for band in bands if box.y0 < band.cy < box.y1 and band.height > LOWEST_ROW * page.glyph]
    for band in bands:
        if abs(band.y0 - bottom) < 2 and any(abs(band.height - pitch) < 0.15 * pitch for pitch in pitches):
            kept.append(band)
            bottom = band.y1
    return kept


def _row_numbers(table: Candidate, blanks: Sequence[Box], glyph: float, skipped: Skipped) -> dict[int, int]:
    """Blank rows come from the rules, or else from the model, where there is room for them."""
    numbers = dict.fromkeys(list(table.rows)[:1], 0)
    for (above, upper), (row, lower) in pairwise(table.rows.items()):
        top, bottom = min(table.boxes[slot].y1 for slot in upper), min(table.boxes[slot].y0 for slot in lower)
        last = max((word for slot in upper if slot.row_span == 1 or len(upper) == 1 for word in table.cells[slot]), key=lambda word: word.box.y1, default=table.cells[upper[0]][0])
        first = min((word for slot in lower for word in table.cells[slot]), key=lambda word: word.box.y0)
        said = min(skipped(last, first), (bottom - top) // (LOWEST_ROW * glyph))
        between = sum(top < band.cy < bottom for band in blanks) if blanks else max(0, int(said))
        numbers[row] = numbers[above] + 1 + between
    return numbers


def _completed(cells: Cells, height: int) -> Cells:
    """With a cell for every place, and none over another."""
    width = max(slot.col + slot.col_span for slot in cells if slot.col_span == 1 or slot.col + 1 == max(s.col for s in cells) + 1)
    width = max(width, max(slot.col for slot in cells) + 1)
    free = {(row, col) for row in range(height) for col in range(width)}
    corners, result = {(slot.row, slot.col) for slot in cells}, Cells()
    for slot, words in sorted(cells.items(), key=lambda item: item[0]):
        slot = slot._replace(col_span=min(slot.col_span, width - slot.col))
        if not free.issuperset(slot.places) or not corners.isdisjoint(slot.places[1:]):
            slot = Slot(slot.row, slot.col)
        if (slot.row, slot.col) not in free:
            slot = next(other for other in result if other[:2] == slot[:2])
        result.setdefault(slot, []).extend(words)
        free.difference_update(slot.places)
    return result | {Slot(*place): [] for place in free}


def _fitted(cells: Cells, box: Box) -> Grid:
    boxes = {slot: hull(word.box for word in words) if words else None for slot, words in cells.items()}
    across = [(slot.col, slot.col_span, found[0::2] if found else ()) for slot, found in boxes.items()]
    down = [(slot.row, slot.row_span, found[1::2] if found else ()) for slot, found in boxes.items()]
    return Grid(_edges(across, box.x0, box.x1), _edges(down, box.y0, box.y1), sorted(cells))


def _edges(cells: Sequence[tuple[int, int, tuple[float, ...]]], low: float, high: float) -> list[float]:
    """Half-way between neighbours. Blank rows or columns share the space that their neighbours leave."""
    count = max(index + span for index, span, _ in cells)
    starts, ends = defaultdict(list), defaultdict(list)
    for index, span, extent in cells:
        if extent and span == 1:
            starts[index].append(extent[0])
            ends[index + 1].append(extent[1])
    known = {0: low, count: high}
    for line in range(1, count):
        sides = [pick(found) for pick, found in ((max, ends[line]), (min, starts[line])) if found]
        if sides:
            known[line] = sum(sides) / len(sides)
    places = np.interp(range(count + 1), sorted(known), [known[line] for line in sorted(known)])
    return list(accumulate(map(float, places), max))
