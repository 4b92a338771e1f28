"""Where a grid's cells go when it is longer or wider than a worksheet."""

from collections.abc import Iterator
from typing import NamedTuple

MAX_ROWS, MAX_COLUMNS = 1_048_576, 16_384  # Excel's


class SheetRange(NamedTuple):
    """The part of a cell that is on one sheet."""

    sheet: int
    row: int
    col: int
    last_row: int
    last_col: int


class SheetPlan:
    """The worksheets of one grid, across and then down. Each repeats the header, unless that would fill most of it."""

    def __init__(self, n_rows: int, n_cols: int, header_rows: int) -> None:
        self.header_rows = header_rows if header_rows <= MAX_ROWS // 2 else 0
        self._body = MAX_ROWS - self.header_rows
        self._down = max(1, -((self.header_rows - n_rows) // self._body))
        self._across = max(1, -(-n_cols // MAX_COLUMNS))
        self.count = self._down * self._across

    def pieces(self, row: int, col: int, row_span: int = 1, col_span: int = 1) -> Iterator[SheetRange]:
        """Yields a cell's places. A header's is on every sheet below it, and a merged cell on each that it reaches."""
        last_row, last_col, header = row + row_span - 1, col + col_span - 1, self.header_rows
        if self.count == 1:
            yield SheetRange(0, row, col, last_row, last_col)
            return
        first, last = ((edge - header) // self._body for edge in (row, last_row))
        for down in range(self._down) if row < header else range(first, min(last + 1, self._down)):
            top = row if row < header else max(header, row - down * self._body)
            bottom = min(MAX_ROWS - 1, max(min(last_row, header - 1), last_row - down * self._body))
            for across in range(col // MAX_COLUMNS, min(last_col // MAX_COLUMNS + 1, self._across)):
                left, right = (edge - across * MAX_COLUMNS for edge in (col, last_col))
                yield SheetRange(down * self._across + across, top, max(0, left), bottom, min(MAX_COLUMNS - 1, right))

    def columns(self, sheet: int) -> slice:
        start = sheet % self._across * MAX_COLUMNS
        return slice(start, start + MAX_COLUMNS)
