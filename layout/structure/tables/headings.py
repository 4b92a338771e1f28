"""Gives a candidate its header, with each heading as one cell."""

from collections.abc import Iterator, Sequence
from dataclasses import replace
from itertools import islice

import numpy as np

from layout.boxes import bounding_box
from layout.page.grids import Slot, own_slots, slot_at
from layout.structure.tables.candidate import Candidate, Cells
from layout.structure.tables.heading_spans import predicted_header
from layout.structure.tables.lanes import MAX_HEADER_LINES, Lanes, Role, header_lengths
from layout.structure.tables.page_index import PageIndex


def with_likely_headers(table: Candidate, lanes: Lanes) -> Iterator[Candidate]:
    """Yields a grid with each header that its lines' roles make likely, the likeliest first, or else with its own."""
    table = replace(table, lane=(lane := lanes.around(table.frame)))
    if table.header_rows:
        yield table
        return
    rows = list(islice(table.rows.values(), MAX_HEADER_LINES + 1))
    words = [[word for slot in own_slots(row) for word in table.cells[slot]] for row in rows]
    lines = [[lane.line_of[word] for word in own if word in lane.line_of] or [0] for own in words]
    log_odds = np.array([lane.log_odds[Role.HEADER, own].mean() for own in lines])
    for length in header_lengths(log_odds, lanes.page.breadth.min_chance):
        headed = table.with_header_rows(_depth(rows, length))
        if table.source == "layout model":
            yield _with_whole_headings(headed, {slot: table.cells[slot] for slot in headed.header_slots})
            yield with_predicted_header(headed)
        else:
            yield headed


def _depth(rows: Sequence[Sequence[Slot]], length: int) -> int:
    """Returns how many rows of the grid the first `length` of `rows` cover. Those leave out any that are blank."""
    end = max((slot.row + slot.row_span for row in rows[:length] for slot in row), default=0)
    return min(end, rows[length][0].row) if length < len(rows) else end


def with_predicted_header(table: Candidate) -> Candidate:
    """Returns a candidate whose header's words are in the cells that they most likely form."""
    return _with_whole_headings(table, predicted.cells) if (predicted := predicted_header(table)) else table


def _with_whole_headings(table: Candidate, header: Cells) -> Candidate:
    """Gives a table a header in which the lines of one heading are joined, and a heading reaches down to the body."""
    if not header:
        return table
    count, headings = table.header_rows, _joined_headings(header, table.page)
    levels: dict[Slot, int] = {}  # how many headings stand one above another over each
    for slot in sorted(headings):
        levels[slot] = max((level + 1 for other, level in levels.items() if _share_a_column(other, slot)), default=0)
    depth = max(levels.values()) + 1
    cells: Cells = {}
    for slot, words in headings.items():
        below = (other for other in headings if other.row > slot.row and _share_a_column(other, slot))
        end = min((levels[other] for other in below), default=depth)
        cells[slot._replace(row=levels[slot], row_span=end - levels[slot])] = words
    for slot, words in table.cells.items():
        if slot.row >= count:
            cells[slot if count == depth else slot_at(slot.row - count + depth, *slot[1:])] = words
    return replace(table, cells=cells, header_rows=depth)


def _joined_headings(header: Cells, page: PageIndex) -> Cells:
    """Returns a header's cells, each joined to the one above if that is as wide and not ruled off."""
    headings = {slot: list(words) for slot, words in header.items()}
    for slot in sorted(headings, reverse=True):
        higher = (other for other in headings if other.row < slot.row)
        above = max((other for other in higher if other.col <= slot.col < other.col + other.col_span), default=None)
        if above and (above.col, above.col_span) == (slot.col, slot.col_span):
            upper = bounding_box(word.box for word in headings[above])
            lower = bounding_box(word.box for word in headings[slot])
            if not page.rules_in(lower.between(upper.y1 - 1, lower.y0 + 1)):
                headings[above] += headings.pop(slot)
    return headings


def _share_a_column(a: Slot, b: Slot) -> bool:
    return a.col < b.col + b.col_span and b.col < a.col + a.col_span
