"""Divides a sheet's cells into tables and texts, at its blank rows and columns. Its borders play no part."""

import re
from bisect import bisect_left
from collections.abc import Iterator
from itertools import groupby, pairwise

from workers.render.convert.tables import Block, Cell, Table, Text

MAX_GAP = 2  # blank rows within a table
MAX_HEADER_ROWS = 3
MAX_ROW_SPAN = 100  # a taller merged cell would not fit a page, and is set in its first row
_AMOUNT = re.compile(r"[^\w]*\d[\d.,/' -]*[^\w]*")  # as a text: some programs export their figures so
_PERIOD = re.compile(r"(19|20)\d\d(-\d\d-\d\d)?|.*[^\W\d]{3}.*")  # a year, a date or a month, which may head a column

Row = list[Cell]


def blocks_of(cells: list[Cell]) -> Iterator[Block]:
    """Yields the tables, and as texts the lone cells above, below and between them."""
    for run in _runs(_rows(cells)):
        for rows in _side_by_side(run):
            wide = [n for n, row in enumerate(rows) if len(row) > 1]
            start, stop = (wide[0], wide[-1] + 1) if wide else (0, len(rows) if _is_list(rows) else 0)
            start -= bool(wide and start and _is_group_heading(rows[start - 1][0], rows[start]))
            columns = {cell.col for row in rows[start:stop] for cell in row}
            while stop < len(rows) and _is_last_row(rows[stop][0], rows[stop - 1], columns):
                stop += 1
            yield from (Text(row[0].text, row[0].is_bold) for row in rows[:start])
            if start < stop:
                yield _table(rows[start:stop])
            yield from (Text(row[0].text) for row in rows[stop:])


def _rows(cells: list[Cell]) -> list[Row]:
    return [list(row) for _, row in groupby(cells, lambda cell: cell.row)]


def _runs(rows: list[Row]) -> Iterator[list[Row]]:
    """Yields the runs of rows between blank ones. A table goes on past a gap if more of its own rows follow."""
    pieces: list[list[Row]] = []
    bottom = -1
    for row in rows:
        if row[0].row > bottom:
            pieces.append([])
        pieces[-1].append(row)
        bottom = max(bottom, *(cell.row + cell.row_span for cell in row))
    run: list[Row] = []
    columns: set[int] = set()
    for piece in pieces:
        if run and not _goes_on(run, columns, piece):
            yield run
            run, columns = [], set()
        run += piece
        columns |= {cell.col + n for row in piece if len(row) > 1 for cell in row for n in range(cell.col_span)}
    yield from [run] if run else []


def _goes_on(run: list[Row], columns: set[int], piece: list[Row]) -> bool:
    first = next((row for row in piece if len(row) > 1), None)
    if not first or piece[0][0].row - run[-1][0].row > MAX_GAP + 1:
        return False
    is_within = all(cell.col in columns for row in piece if len(row) > 1 for cell in row)
    starts_table = _is_header(first) and len(piece) > 1 and (first[0].is_bold or any(map(_has_figure, piece)))
    return is_within and not starts_table


def _side_by_side(rows: list[Row]) -> list[list[Row]]:
    """Splits rows at each blank column that has a table of its own on its right, with labels and other rows."""
    cells = [cell for row in rows for cell in row]
    used = sorted({cell.col + n for row in rows if len(row) > 1 for cell in row for n in range(cell.col_span)})
    for n, (before, after) in enumerate(pairwise(used), 1):
        if after > before + 1 and 1 < n < len(used) - 1:
            left, right = [cell for cell in cells if cell.col < after], [cell for cell in cells if cell.col >= after]
            has_labels = not any(_is_figure(cell) for cell in right if cell.col == after)
            own, other = ({row[0].row for row in _rows(side) if len(row) > 1} for side in (right, left))
            if has_labels and own != other and max(own, default=0) != max(other, default=0):
                return [_rows(left), *_side_by_side(_rows(right))]
    return [rows]


def _is_list(rows: list[Row]) -> bool:
    """Returns whether rows of one cell each are a column of figures."""
    return len(rows) > 2 and all(_has_figure(row) and row[0].col == rows[0][0].col for row in rows[1:])


def _is_group_heading(cell: Cell, below: Row) -> bool:
    return cell.col_span > 1 and cell.col > below[0].col and cell.row + 1 == below[0].row and _is_header(below)


def _is_last_row(cell: Cell, above: Row, columns: set[int]) -> bool:
    """Returns whether a lone cell right under a table belongs to it, as a total does and a note does not."""
    is_short = _is_figure(cell) or (cell.col_span == 1 and len(cell.text.split()) < 5)
    return cell.row == above[0].row + 1 and cell.col in columns and is_short


def _table(rows: list[Row]) -> Table:
    """Returns the rows as a table, without the rows and columns in which no cell starts."""
    tops, lefts = [row[0].row for row in rows], sorted({cell.col for row in rows for cell in row})
    cells = []
    for top, row in enumerate(rows):
        for cell in row:
            left = bisect_left(lefts, cell.col)
            row_span = bisect_left(tops, cell.row + cell.row_span) - top
            col_span = bisect_left(lefts, cell.col + cell.col_span) - left
            cells.append(Cell(top, left, cell.text, row_span if row_span <= MAX_ROW_SPAN else 1, col_span, *cell[-2:]))
    return Table(cells, _header_rows(_rows(cells)))


def _header_rows(rows: list[Row]) -> int | None:
    """Counts the header's rows, or returns None if the first row leaves that open."""
    if len(rows) < 2 or not _is_header(rows[0]):
        return 0
    count = 1
    while count < min(MAX_HEADER_ROWS, len(rows) - 1) and _is_header(rows[count]):
        if all(cell.col_span == 1 for cell in rows[count - 1]):
            break
        count += 1
    if any(cell.row + cell.row_span > count for row in rows[:count] for cell in row):
        return None
    is_set_apart = all(cell.is_bold for cell in rows[0]) and not all(cell.is_bold for cell in rows[-1])
    return count if is_set_apart or count > 1 or max(map(len, rows)) > 2 else None


def _is_header(row: Row) -> bool:
    """Returns whether a row has only names, or periods side by side, and no label of a value."""
    figures = [cell for cell in row if _is_figure(cell)]
    are_periods = len(figures) > 1 and row[-1] is figures[-1] and all(_PERIOD.fullmatch(cell.text) for cell in figures)
    return (not figures or are_periods) and not any(cell.text.endswith(":") for cell in row)


def _has_figure(row: Row) -> bool:
    return any(map(_is_figure, row))


def _is_figure(cell: Cell) -> bool:
    return cell.is_value or bool(_AMOUNT.fullmatch(cell.text[:50]))
