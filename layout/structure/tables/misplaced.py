"""Figures that a grid has in one column and the page in another, as where a model skips a blank cell."""

from collections import defaultdict
from statistics import median

from layout.boxes import Box
from layout.page.grids import Slot
from layout.structure.tables.candidate import Candidate, Cells


def misplaced_figures(table: Candidate) -> dict[Slot, int]:
    """Returns the column that each misplaced figure stands in, by that column's usual box or else by its heading."""
    plain = {slot: box for slot, box in table.boxes.items() if slot.col_span == 1}
    columns = defaultdict(list)
    for slot, box in plain.items():
        columns[slot.col].append(box)
    usual = {col: Box(*map(median, zip(*boxes, strict=True))) for col, boxes in columns.items()}
    headings = {slot.col: box for slot, box in plain.items() if not slot.row}
    found = {}
    for slot, box in plain.items():
        if table.contents[slot].type == "number" and box.x_overlap(usual[slot.col]) <= 0:
            col = _column_at(box, usual)
            col = _column_at(box, headings) if col is None else col
            if col is not None and col != slot.col:
                found[slot] = col
    return found


def move_misplaced_back(table: Candidate) -> Cells:
    """Returns the cells, with each misplaced figure of the body moved to its column, if that cell is blank."""
    cells, taken = dict(table.cells), {place for slot in table.cells for place in slot.places}
    for slot, col in misplaced_figures(table).items():
        if slot.row and taken.isdisjoint((moved := slot._replace(col=col)).places):
            cells[moved] = cells.pop(slot)
            taken = taken.difference(slot.places).union(moved.places)
    return cells


def _column_at(box: Box, columns: dict[int, Box]) -> int | None:
    col = max(columns, key=lambda col: box.x_overlap(columns[col]), default=None)
    return col if col is not None and box.x_overlap(columns[col]) > 0 else None
