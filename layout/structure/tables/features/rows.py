"""The signs in a candidate's rows: whether its lines are grouped rightly. Lengths are in the size of the type."""

from collections.abc import Sequence
from dataclasses import dataclass
from itertools import pairwise
from statistics import median

from layout.page.grids import Slot
from layout.page.lines import PROSE
from layout.semantics.arithmetic.grid_score import share_explained
from layout.structure.tables.candidate import Candidate
from layout.structure.tables.cell_statistics import Content
from layout.structure.tables.features.measures import faults
from layout.text.money import is_money

RULED = 0.5  # of the table's width: a rule that parts two rows
USUAL_PITCH = 1.2  # for a table of one row
CLOSE_PITCH = 1.6  # under this, two rows could be lines of one
TIGHT_PITCH = 0.85  # under this, they overlap
UNEVEN = 0.22  # between the cells of one row
ODD_SIZE = 1.2


@dataclass(slots=True)
class _Row:
    slots: list[Slot]
    own: list[Slot]  # those that span no other row, or all if there are none
    cells: list[Content]  # of those
    has_values: bool  # a number, after the first column
    goes_on: bool  # it begins as the rest of a row would: with a blank cell, or in lower case


@dataclass(slots=True)
class _Step:
    """From one row to the next."""

    above: _Row
    below: _Row
    pitch: float  # from the last line of one to the first of the other
    is_ruled: bool

    @property
    def is_close(self) -> bool:
        return not self.is_ruled and self.pitch < CLOSE_PITCH


def of_rows(table: Candidate) -> dict[str, float]:
    body = [slots for row, slots in table.rows.items() if row >= table.header_rows] or list(table.rows.values())
    size = median([cell.lines[0].size for cell in table.contents.values()])
    rows = [_row(table, slots) for slots in body]
    steps = [_step(table, above, below, size) for above, below in pairwise(rows)]

    pitches = [step.pitch for step in steps]
    usual_pitch = median(pitches or [USUAL_PITCH])
    fullest = max(map(len, body))
    ruled_count = sum(step.is_ruled for step in steps)
    is_all_ruled = ruled_count == len(steps) > 0
    is_banded = 3 * ruled_count > len(steps) > 1  # rules part enough rows for the lack of one to tell
    loose_pitch = max(0.93 * usual_pitch, 1.5 if is_banded else 0)
    return {
        "rows": 1 - 1 / max(1, len(table.grid.ys) - 2 if table.grid else len(table.rows) - 1),
        "ruled_cells": _ruled_cells(table),
        "orphans": faults(_is_orphan(step, fullest, usual_pitch, is_banded) for step in steps),
        "split_rows": faults(map(_is_split, steps)),
        "loose_joins": 0 if is_all_ruled else faults(_is_loose(row, size, loose_pitch) for row in rows),
        "uneven_baselines": 0 if table.grid else sum(_is_uneven(row, size) for row in rows) / len(rows),
        "header_in_body": faults(_is_like_header(table, row) for row in rows),
        "odd_size": _odd_size(table, size),
        "wide_text": _wide_text(table, rows),
        "gap": 0 if table.grid else min(1, max(0, max(pitches, default=0) - usual_pitch - 0.5) / 2.5),
    }


def _row(table: Candidate, slots: list[Slot]) -> _Row:
    contents = table.contents
    own = [slot for slot in slots if slot.row_span == 1] or slots
    has_values = "number" in [contents[slot].sort for slot in slots if slot.col > 0]
    goes_on = slots[0].col > 0 or contents[slots[0]].text[0].islower()
    return _Row(slots, own, [contents[slot] for slot in own], has_values, goes_on)


def _step(table: Candidate, above: _Row, below: _Row, size: float) -> _Step:
    y0 = max([cell.foot for cell in above.cells])
    y1 = min([cell.top for cell in below.cells])
    is_ruled = table.page.ruled_share(table.box, y0, y1) > RULED
    return _Step(above, below, (y1 - y0) / size, is_ruled)


def _ruled_cells(table: Candidate) -> float:
    """The share of a ruled grid's cells that span nothing."""
    slots = table.grid.slots if table.grid else ()
    return sum(slot.row_span == slot.col_span == 1 for slot in slots) / max(1, len(slots))


def _is_orphan(step: _Step, fullest: int, usual_pitch: float, is_banded: bool) -> bool:
    """Whether the lower row is only the rest of the upper. `fullest` is the most cells in any row."""
    if not step.is_close or len(step.below.slots) >= fullest:
        return False
    if step.below.has_values:
        return step.below.goes_on and not step.above.has_values
    return step.below.goes_on or step.pitch < 0.9 * usual_pitch or is_banded


def _is_split(step: _Step) -> bool:
    """Whether two rows are halves of one: they overlap, or the lower fills only the blanks of the upper."""
    if not step.is_close:
        return False
    if step.pitch < TIGHT_PITCH:
        return True
    filled = {slot.col for slot in step.above.own if slot.col > 0}
    return step.below.goes_on and filled.isdisjoint(slot.col for slot in step.below.own)


def _is_loose(row: _Row, size: float, loose_pitch: float) -> bool:
    """Whether a cell has lines as far apart as rows are, and the wording does not run on."""
    return any(
        (lower.middle - upper.middle) / size > loose_pitch and not lower.chunks[0].text[0].islower()
        for cell in row.cells
        if len(cell.lines) > 1
        for upper, lower in pairwise(cell.lines)
    )


def _is_uneven(row: _Row, size: float) -> bool:
    """Whether a row's cells stand neither level at the top, nor at the foot, nor about one middle."""
    tops = [cell.top for cell in row.cells]
    if max(tops) - min(tops) <= UNEVEN * size:
        return False
    feet, middles = [cell.foot for cell in row.cells], [(cell.top + cell.foot) / 2 for cell in row.cells]
    return all(max(levels) - min(levels) > UNEVEN * size for levels in (feet, middles))


def _is_like_header(table: Candidate, row: _Row) -> bool:
    """Whether a row has words in most of the columns of numbers."""
    numeric = table.numeric_columns
    if not numeric or row.has_values or len(row.slots) < 2:
        return False
    texts = (
        table.contents[slot].text for slot in row.slots if slot.col in numeric and table.contents[slot].sort == "text"
    )
    return 2 * sum(not is_money(text) for text in texts) > len(numeric)


def _odd_size(table: Candidate, size: float) -> float:
    """Rows that have larger type."""
    odd = {slot.row for slot, cell in table.contents.items() if cell.lines[0].size > ODD_SIZE * size}
    return faults([row in odd for row in table.rows])


def _wide_text(table: Candidate, rows: Sequence[_Row]) -> float:
    """Rows in which prose runs across several columns."""
    wide = {slot.row for slot, words in table.cells.items() if slot.col_span > 1 and len(words) >= PROSE}
    return faults([row.slots[0].row in wide for row in rows])


def sums(table: Candidate) -> float:
    """The share of its numbers that take part in arithmetic that holds."""
    width = max(slot.col for slot in table.cells) + 1
    texts = [[""] * width for _ in range(max(table.rows) + 1)]
    for slot, cell in table.contents.items():
        texts[slot.row][slot.col] = cell.text
    explained = table.page.memoized(share_explained)  # several sources often give the same grid
    return explained(tuple(map(tuple, texts)), table.header_rows)
