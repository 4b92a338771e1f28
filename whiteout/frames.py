"""A table as a data frame."""

from typing import Any

from layout.errors import WhiteoutError
from layout.exports.presentation import column_names
from layout.result import Cell, Table

try:
    import pandas
except ImportError:
    raise WhiteoutError("no_pandas", "Data frames need pandas. Install whiteout[pandas].") from None


def to_data_frame(table: Table) -> pandas.DataFrame:
    """Returns the rows below a table's header, with a blank cell as a missing value.

    A column of numbers that also has a text is of objects, so that nothing is lost.
    """
    rows: list[list[Any]] = [[None] * table.n_cols for _ in range(table.n_rows - table.header_rows)]
    for cell in table.cells:
        if cell.row >= table.header_rows:
            rows[cell.row - table.header_rows][cell.col] = _value(cell)
    frame = pandas.DataFrame(rows, columns=column_names(table))
    frame.attrs = {"table_id": table.id, "needs_review": table.needs_review}
    return frame


def _value(cell: Cell) -> object:
    if isinstance(cell.value, str):
        return pandas.Timestamp(cell.value)
    return cell.text or None if cell.value is None else cell.value
