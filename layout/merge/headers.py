"""The head and foot of a table that has only horizontal rules: spans from underlines, and notes set apart."""

import re
from collections.abc import Sequence
from itertools import pairwise

from layout.boxes import Box
from layout.matching.readings import Fragment
from layout.merge.cells import Cells, box_of, filled_rows, is_number, row_box, text_of, without_row
from layout.page.grids import Slot

LINE_GAP = 1.0  # glyphs of paper between two lines of one heading
UNDERLINE_GAP = 1.6
FULL_WIDTH = 0.93
MOST_HEAD_ROWS = 8
_CAPTION = re.compile(r"(table|tab\.|exhibit|figure|schedule)\s+[\dA-Z]|\[.*\]$", re.I)
_NOTE = re.compile(r"(sources?|notes?|abbreviations?)\s?[:.]|[*†‡§]", re.I)


def without_notes(cells: Cells) -> tuple[Cells, list[Fragment]]:
    """A caption or a note inside a table's frame is not one of its rows."""
    notes: list[Fragment] = []
    while len(rows := filled_rows(cells)) > 2:
        starts = [n for n in list(rows)[2:][-3:] if _NOTE.match(text_of(rows[n][min(rows[n])]))]
        last = starts and all(
            not is_number(text_of(found)) for n in rows if n >= starts[0] for found in rows[n].values()
        )
        first = len(rows[min(rows)]) == 1 and _CAPTION.match(text_of(*rows[min(rows)].values()))
        if not (first or last):
            break
        row = max(rows) if last else min(rows)
        notes += [fragment for found in rows[row].values() for fragment in found]
        cells = without_row({slot: found for slot, found in cells.items() if slot not in rows[row]}, row)
    return cells, notes


def with_settled_head(cells: Cells, rules: Sequence[Box], glyph: float) -> tuple[Cells, int]:
    """Also how many rows the head has, or 0 if no rule ends it."""
    rows, extent = filled_rows(cells), row_box({slot: found for slot, found in cells.items() if found})
    full = [rule for rule in rules if rule.x_overlap(extent) > FULL_WIDTH * extent.width]
    head = _head_rows(rows, full)
    if not head:
        return cells, 0
    columns = _columns({slot: found for slot, found in cells.items() if found and slot.row >= head})
    headings = {slot: list(found) for slot, found in cells.items() if found and slot.row < head}
    headings = _spanning(headings, columns, [rule for rule in rules if rule not in full], glyph)
    headings = _joined(headings, rules, head, glyph)
    cells = headings | {slot: found for slot, found in cells.items() if slot.row >= head}
    for row in reversed(range(head)):
        if not any(slot.row == row for slot in cells):
            cells, head = without_row(cells, row), head - 1
    return cells, head


def _head_rows(rows: dict[int, Cells], full: list[Box]) -> int:
    for (_, upper), (below, lower) in list(pairwise(rows.items()))[: min(MOST_HEAD_ROWS, len(rows) - 2)]:
        top, bottom = max(box_of(found).cy for found in upper.values()), row_box(lower).y0
        if len(upper) > 1 and any(top < rule.cy < bottom + 2 for rule in full):
            return below
    return 0


def _columns(body: Cells) -> dict[int, Box]:
    plain = [slot for slot in body if slot.col_span == 1]
    return {col: row_box({slot: body[slot] for slot in plain if slot.col == col}) for col in {s.col for s in plain}}


def _spanning(headings: Cells, columns: dict[int, Box], underlines: list[Box], glyph: float) -> Cells:
    """A heading that has an underline to itself stands over every column that the line does."""
    for rule in underlines:
        over = [
            slot
            for slot, found in headings.items()
            if -2 < rule.cy - (box := box_of(found)).y1 < UNDERLINE_GAP * glyph and rule.x0 < box.cx < rule.x1
        ]
        under = [col for col, box in columns.items() if rule.x_overlap(box) > box.width / 2]
        if len(over) == 1 and len(under) > 1:
            wide = Slot(over[0].row, min(under), 1, max(under) + 1 - min(under))
            if all(slot == over[0] or set(slot.places).isdisjoint(wide.places) for slot in headings):
                headings[wide] = headings.pop(over[0])
    return headings


def _joined(headings: Cells, rules: Sequence[Box], head: int, glyph: float) -> Cells:
    """Lines of one heading become one cell, which reaches down to the next heading or to the body."""
    for slot in sorted(headings, reverse=True):
        above = max((s for s in headings if s.row < slot.row and s.col <= slot.col < s.col + s.col_span), default=None)
        if above and (above.col, above.col_span) == (slot.col, slot.col_span):
            top, bottom = box_of(headings[above]), box_of(headings[slot])
            ruled_off = any(top.cy < rule.cy < bottom.cy and rule.x_overlap(bottom) > 0 for rule in rules)
            if not ruled_off and bottom.y0 - top.y1 < LINE_GAP * glyph:
                headings[above] += headings.pop(slot)
    result = {}
    for slot, found in headings.items():
        below = [
            s.row
            for s in headings
            if s.row > slot.row and s.col < slot.col + slot.col_span and slot.col < s.col + s.col_span
        ]
        result[slot._replace(row_span=min(below, default=head) - slot.row)] = found
    return result
