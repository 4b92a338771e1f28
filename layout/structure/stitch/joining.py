"""Adding a continuation's rows to its table."""

from collections.abc import Sequence
from itertools import groupby

from layout.boxes import Box, hull
from layout.result import Cell, Doubt, Table
from layout.structure.stitch.columns import extents
from layout.structure.stitch.continuation import Joint
from layout.structure.stitch.cut_rows import mend


def extend(upper: Table, lower: Table, joint: Joint, doubts: Sequence[Doubt]) -> list[Doubt]:
    """In place, since a table may run over thousands of pages. Gives the doubts of `lower` in their new places."""
    upper.header_rows = joint.header_rows
    cells = _in_columns(upper, lower, joint)
    places = mend(upper, {row: list(own) for row, own in groupby(cells, lambda cell: cell.row)})
    kept = [row for row in range(joint.repeated, lower.n_rows) if row not in places]
    places |= {row: upper.n_rows + n for n, row in enumerate(kept)}
    upper.rows += [[""] * upper.n_cols for _ in kept]
    added = []
    for cell in cells:
        if (row := places[cell.row]) >= upper.n_rows:
            added.append(cell.model_copy(update={"row": row}))
            upper.rows[row][cell.col] = cell.text
    upper.cells.extend(added)
    upper.regions += lower.regions
    upper.n_rows, upper.needs_review = len(upper.rows), upper.needs_review or lower.needs_review
    return [_moved(doubt, places, joint.columns) for doubt in doubts]


def _in_columns(upper: Table, lower: Table, joint: Joint) -> list[Cell]:
    """The body of `lower` in the columns of `upper`, and still in its own rows."""
    cells = []
    for cell in (cell for cell in lower.cells if cell.row >= joint.repeated):
        first, last = joint.columns[cell.col], joint.columns[cell.col + cell.col_span - 1]
        is_moved = (first, last + 1 - first) != (cell.col, cell.col_span)
        cells.append(cell.model_copy(update={"col": first, "col_span": last + 1 - first}) if is_moved else cell)
    taken = {(c.row + r, c.col + n) for c in cells for r in range(c.row_span) for n in range(c.col_span)}
    places = [(row, col) for row in range(joint.repeated, lower.n_rows) for col in range(upper.n_cols)]
    cells += _blank_cells(upper, lower, [place for place in places if place not in taken])
    return sorted(cells, key=lambda cell: (cell.row, cell.col))


def _blank_cells(upper: Table, lower: Table, places: Sequence[tuple[int, int]]) -> list[Cell]:
    """A column that is blank all down a page, and has no rules, cannot be seen there."""
    across, cells = extents(upper) if places else {}, []
    page, source = lower.regions[0].page, lower.cells[0].source
    for row, col in places:
        level = hull(Box(*c.bbox) for c in lower.cells if c.bbox and c.row <= row < c.row + c.row_span)
        bbox = (across[col].x0, level.y0, across[col].x1, level.y1) if col in across else None
        cells.append(Cell(row=row, col=col, text="", page=page, bbox=bbox, source=source, check="unchecked"))
    return cells


def _moved(doubt: Doubt, rows: dict[int, int], columns: Sequence[int]) -> Doubt:
    """A repeated header is dropped, so a doubt about it has no cell."""
    if doubt.row is not None and doubt.row not in rows:
        return doubt.model_copy(update={"row": None, "col": None})
    row, col = None if doubt.row is None else rows[doubt.row], None if doubt.col is None else columns[doubt.col]
    return doubt.model_copy(update={"row": row, "col": col})
