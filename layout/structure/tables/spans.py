"""Finds the labels that span several rows, where no rules show it."""

import math
from collections.abc import Iterator, Sequence
from dataclasses import replace

from layout.boxes import Box, bounding_box
from layout.page.grids import Slot
from layout.page.lines import SIZE_PER_HEIGHT
from layout.page.rendered import Word
from layout.structure.tables.candidate import Candidate
from layout.structure.tables.page_index import PageIndex

MAX_OFF_CENTRE = 0.6  # font sizes, from a text's centre to that of the cells that it spans
MAX_ROW_REACH = 15  # rows that a span reaches, from where its text stands


def with_row_spans(table: Candidate) -> Candidate:
    """Lets each label span the rows that it is centred on, if they are blank in its column."""
    cells, first_row = table.cells, table.header_rows
    rows = {row: slots for row, slots in table.rows.items() if row >= first_row}
    taken = {
        row: {col for _, first, _, span in slots for col in range(first, first + span)} for row, slots in rows.items()
    }
    if not (labels := list(_labels_by_blanks(table, rows, taken))):
        return table
    bands = {row: bounding_box([table.contents[slot].box for slot in slots]) for row, slots in rows.items()}
    result = dict(cells)
    for slot, is_level in labels:
        box = table.contents[slot].box
        free = _free_rows(slot, box, bands, taken, table.page)
        size = SIZE_PER_HEIGHT * box.height if len(cells[slot]) == 1 else math.inf
        slack = MAX_OFF_CENTRE * min(size, 1.5 * table.page.glyph)
        if ends := _centred_ends(box.cy, slack, free, bands, slot.row, is_level):
            result[Slot(free[0], slot.col, ends[-1] + 1 - free[0])] = result.pop(slot)
            for row in range(free[0], ends[-1] + 1):
                taken[row].add(slot.col)
    return table if result == cells else replace(table, cells=result)


def _labels_by_blanks(
    table: Candidate, rows: dict[int, list[Slot]], taken: dict[int, set[int]]
) -> Iterator[tuple[Slot, bool]]:
    """Yields each label that has a blank above or below it, and whether it is level with the rest of its row."""
    has_first_column = 0 in taken.get(table.header_rows, ())
    for row, slots in rows.items():
        own = taken[row]
        if not (by_blanks := own - (taken.get(row - 1, own) & taken.get(row + 1, own))):
            continue
        boxes = [table.contents[slot].box for slot in slots]
        *_, second, lowest = sorted([-math.inf, *[box.y1 for box in boxes]])
        for slot, box in zip(slots, boxes, strict=True):
            if slot.col in by_blanks and slot.col_span == 1:
                is_level = box.cy <= (second if box.y1 == lowest else lowest) - 2
                if _may_be_label(slot, table.cells[slot], is_level, has_first_column):
                    yield slot, is_level


def _may_be_label(slot: Slot, words: Sequence[Word], is_level: bool, has_first_column: bool) -> bool:
    """Returns whether a cell may label several rows. One level with its row must be in the body's first column."""
    if is_level and (slot.col > 1 or (slot.col and has_first_column)):
        return False
    return not slot.col or any(letter.isalpha() for word in words for letter in word.text)


def _centred_ends(
    middle: float, slack: float, free: Sequence[int], bands: dict[int, Box], row: int, is_level: bool
) -> list[int]:
    """Returns the rows at which a span from the first of `free` could end and be centred on `middle`."""
    return [
        bottom
        for bottom in free
        if (free[0] < row < bottom if is_level else free[0] < bottom >= row)
        if abs((bands[free[0]].y0 + bands[bottom].y1) / 2 - middle) < slack
    ]


def _free_rows(
    slot: Slot, box: Box, bands: dict[int, Box], taken: dict[int, set[int]], page: PageIndex
) -> Sequence[int]:
    """Returns a cell's row and the rows next to it that are blank in its column, as far as a rule."""
    ends = []
    for step in (-1, 1):
        row = slot.row
        while row + step in bands and slot.col not in taken[row + step] and abs(row - slot.row) < MAX_ROW_REACH:
            y0, y1 = sorted((bands[row].cy, bands[row + step].cy))
            if page.rules_in(box.between(y0, y1)):
                break
            row += step
        ends.append(row)
    return range(ends[0], ends[1] + 1)
