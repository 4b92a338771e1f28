"""Adding a continuation's rows to its table."""

from collections.abc import Sequence
from itertools import groupby

from layout.boxes import Box, bounding_box
from layout.result import Cell, Doubt, Table
from layout.storage.packed import spliced
from layout.structure.stitch.columns import column_boxes
from layout.structure.stitch.continuation import Continuation
from layout.structure.stitch.cut_rows import rejoin_cut_row


def append_continuation(upper: Table, lower: Table, continuation: Continuation, doubts: Sequence[Doubt]) -> list[Doubt]:
    """Extends `upper` in place, as it may run over thousands of pages. Returns the doubts of `lower`, moved along."""
    upper.header_rows = continuation.header_rows
    cells = _in_columns(upper, lower, continuation)
    body = {row: list(own) for row, own in groupby(cells, lambda cell: cell.row)}
    places = {} if continuation.cuts_row is False else rejoin_cut_row(upper, body, bool(continuation.cuts_row))
    kept = [row for row in range(continuation.repeated, lower.n_rows) if row not in places]
    places |= {row: upper.n_rows + n for n, row in enumerate(kept)}
    upper.rows += [[""] * upper.n_cols for _ in kept]
    added = []
    for cell in cells:
        if (row := places[cell.row]) >= upper.n_rows:
            added.append(cell.model_copy(update={"row": row}))
            upper.rows[row][cell.col] = cell.text
    upper.cells = spliced(upper.cells, slice(len(upper.cells), len(upper.cells)), added)
    upper.regions += lower.regions
    upper.n_rows, upper.needs_review = len(upper.rows), upper.needs_review or lower.needs_review
    upper.confidence = min((own for own in (upper.confidence, lower.confidence) if own is not None), default=None)
    return [_moved(doubt, places, continuation.columns) for doubt in doubts]


def _in_columns(upper: Table, lower: Table, continuation: Continuation) -> list[Cell]:
    """Returns the body of `lower` in the columns of `upper`, and still in its own rows."""
    cells = []
    for cell in (cell for cell in lower.cells if cell.row >= continuation.repeated):
        first, last = continuation.columns[cell.col], continuation.columns[cell.col + cell.col_span - 1]
        is_moved = (first, last + 1 - first) != (cell.col, cell.col_span)
        cells.append(cell.model_copy(update={"col": first, "col_span": last + 1 - first}) if is_moved else cell)
    taken = {(c.row + r, c.col + n) for c in cells for r in range(c.row_span) for n in range(c.col_span)}
    places = [(row, col) for row in range(continuation.repeated, lower.n_rows) for col in range(upper.n_cols)]
    cells += _blank_cells(upper, lower, [place for place in places if place not in taken])
    return sorted(cells, key=lambda cell: (cell.row, cell.col))


def _blank_cells(upper: Table, lower: Table, places: Sequence[tuple[int, int]]) -> list[Cell]:
    """Returns cells for a column that is blank all down the page and has no rules, so that it was not seen there."""
    across, cells = column_boxes(upper) if places else {}, []
    page, source = lower.regions[0].page, lower.cells[0].source
    for row, col in places:
        level = bounding_box(Box(*c.bbox) for c in lower.cells if c.bbox and c.row <= row < c.row + c.row_span)
        bbox = (across[col].x0, level.y0, across[col].x1, level.y1) if col in across else None
        cells.append(Cell(row=row, col=col, text="", page=page, bbox=bbox, source=source, check="unchecked"))
    return cells


def _moved(doubt: Doubt, rows: dict[int, int], columns: Sequence[int]) -> Doubt:
    """Returns the doubt at its new row and column. One about a repeated header, which is dropped, gets no cell."""
    if doubt.row is not None and doubt.row not in rows:
        return doubt.model_copy(update={"row": None, "col": None})
    row, col = None if doubt.row is None else rows[doubt.row], None if doubt.col is None else columns[doubt.col]
    return doubt.model_copy(update={"row": row, "col": col})
