"""Builds a table's header and rows from its columns."""

from collections.abc import Mapping, Sequence
from itertools import groupby

from benchmarks.generator.model import Cell, Column, Role, Row, Table
from benchmarks.generator.styles import TableStyle


def headed(columns: Sequence[Column], rows: Sequence[Row], style: TableStyle, splits: bool = False) -> Table:
    """The rows under a header made from the columns' headings, or under none if they have none."""
    return Table(columns, [*_header(columns, style), *rows], style, splits=splits)


def record(columns: Sequence[Column], cells: Mapping[str, Cell], role: Role = "body") -> Row:
    """A row from its cells by column key, with blanks for the rest."""
    return Row([cells.get(column.key) or Cell() for column in columns], role)


def section(columns: Sequence[Column], title: str) -> Row:
    return Row([Cell(title, col_span=len(columns), align="left")], "section")


def labelled(columns: Sequence[Column], label: str, cells: Mapping[str, Cell], role: Role, align: str = "left") -> Row:
    """A row whose label spans the columns before its first figure."""
    first = next(i for i, column in enumerate(columns) if column.key in cells)
    return Row([Cell(label, col_span=first, align=align), *record(columns[first:], cells).cells], role)


def total_row(columns: Sequence[Column], key: str, label: Cell, amount: Cell) -> Row:
    """Returns a row with its label in the column `key` and its amount in the last. A label set left runs up to it."""
    start = [column.key for column in columns].index(key)
    label.col_span = len(columns) - 1 - start if label.align == "left" else 1
    after = len(columns) - 1 - start - label.col_span
    return Row([*(Cell() for _ in range(start)), label, *(Cell() for _ in range(after)), amount], "subtotal")


def span_down(rows: Sequence[Row], cell: Cell) -> None:
    """Replaces the first cell of each row with one that spans them all."""
    for row in rows:
        del row.cells[0]
    cell.row_span = len(rows)
    rows[0].cells.insert(0, cell)


def _header(columns: Sequence[Column], style: TableStyle) -> list[Row]:
    depth = max(len(column.heading) for column in columns)
    paths = [column.heading or ("",) for column in columns]
    if not style.head_spans_down:
        paths = [("",) * (depth - len(path)) + path for path in paths]
    rows = [Row([], "head") for _ in range(depth)]
    for level, row in enumerate(rows):
        shared = [path[: level + 1] if level < len(path) - 1 and path[level] else i for i, path in enumerate(paths)]
        for _, group in groupby(range(len(paths)), key=shared.__getitem__):
            first, *others = group
            if level >= len(path := paths[first]):
                continue
            text = path[level].upper() if style.head_capitals else path[level]
            if level < len(path) - 1:
                row.cells.append(Cell(text, col_span=1 + len(others), align="center"))
            else:
                keeps_own = columns[first].wraps and not (style.head_aligns_text and style.head_align == "center")
                align = "" if keeps_own else style.head_align
                row.cells.append(Cell(_broken(text) if style.head_wraps else text, None, 1, depth - level, align))
    return rows


def _broken(text: str) -> str:
    """The text with a break at the space nearest its middle."""
    spaces = [i for i, character in enumerate(text) if character == " "]
    if not spaces or len(text) < 8:
        return text
    at = min(spaces, key=lambda i: abs(2 * i - len(text)))
    return f"{text[:at]}\n{text[at + 1 :]}"
