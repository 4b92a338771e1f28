"""A workbook: a sheet for each table, one for the text around them, and one for what needs review."""

import io
import re
from collections.abc import Iterator, Sequence
from contextlib import suppress
from functools import cache
from tempfile import TemporaryDirectory
from typing import NamedTuple

from xlsxwriter import Workbook
from xlsxwriter.exceptions import OverlappingRange
from xlsxwriter.format import Format
from xlsxwriter.utility import xl_rowcol_to_cell
from xlsxwriter.worksheet import Worksheet

from layout.exports.notes import DISPUTED, Note, Notes, details, second_reading
from layout.exports.numbers import Amount, amounts, day_of
from layout.exports.reading import caption, gap, in_order, printable, warning
from layout.exports.sheets import Sheets
from layout.result import Cell, Result, Table

LONGEST_NAME, LONGEST_TEXT = 31, 32_767  # Excel's, in UTF-16 units
NARROWEST, WIDEST = 8, 60  # characters
DOUBT, ALARM = "#FFE08A", "#C00000"
DATE = "yyyy-mm-dd"
IN_MEMORY = 20_000  # cells: the XML of a workbook with more goes through files
NOTE_SIZE = {"width": 320, "height": 120}  # pixels: Excel's own cuts a note off after some ten words


class Line(NamedTuple):
    """A row of the sheet Text or Review."""

    page: int | str
    label: str
    text: str
    notes: Sequence[Note] = ()


def to_xlsx(result: Result) -> bytes:
    content, notes = io.BytesIO(), Notes(result)
    is_small = sum(len(table.cells) for table in result.tables) <= IN_MEMORY
    with TemporaryDirectory() as folder, Workbook(content, {"in_memory": is_small, "tmpdir": folder}) as book:
        writer = _Writer(book)
        for table in result.tables:
            writer.table(table, notes)
        if (prose := list(_prose(result, notes))) or not result.tables:
            writer.listing("Text", ("Page", "Kind", "Text"), prose)
        if warning(result):
            sheets = writer.listing("Review", ("Page", "Where", "What"), list(_review(result, notes)))
            for sheet in sheets:
                sheet.set_tab_color(ALARM)
            sheets[0].activate()  # so that it is what opens
    return content.getvalue()


class _Writer:
    def __init__(self, book: Workbook) -> None:
        self._book = book
        self._style = cache(self._new_style)

    def table(self, table: Table, notes: Notes) -> None:
        plan, amount_of, widths = _plan(table), amounts(table), [0] * table.n_cols
        sheets = [self._book.add_worksheet(_sheet_name(table, n)) for n in range(plan.count)]
        for cell in table.cells:
            number, day, own = amount_of(cell), day_of(cell), notes.at(table, cell)
            pattern = _pattern(number) if number else DATE if day else "@"
            style = self._style(pattern, cell.row < table.header_rows, bool(own))
            widths[cell.col] = max(widths[cell.col], len(DATE if day else cell.text))
            for n, piece in enumerate(plan.pieces(cell.row, cell.col, cell.row_span, cell.col_span)):
                sheet, row, col = sheets[piece.sheet], piece.row, piece.col
                if (row, col) != (piece.last_row, piece.last_col):
                    with suppress(OverlappingRange):  # its text is written all the same
                        sheet.merge_range(row, col, piece.last_row, piece.last_col, "", style)
                if n and cell.row >= table.header_rows:
                    continue  # a merged amount must not count twice
                if number or day:
                    sheet.write_number(row, col, float(number.value) if number else day, style)
                else:
                    _write_text(sheet, row, col, cell.text, style)
                _write_notes(sheet, row, col, own)
        for n, sheet in enumerate(sheets):
            _fit(sheet, widths[plan.columns(n)], plan.header_rows, table.n_rows)
            if table.needs_review:
                sheet.set_tab_color(ALARM)

    def listing(self, name: str, header: tuple[str, str, str], lines: list[Line]) -> list[Worksheet]:
        rows = [Line(*header), *(line._replace(text=part) for line in lines for part in _in_parts(line.text))]
        plan = Sheets(len(rows), 1, 1)
        sheets = [self._book.add_worksheet(name + _sequel(n)) for n in range(plan.count)]
        for index, line in enumerate(rows):
            for piece in plan.pieces(index, 0):
                self._line(sheets[piece.sheet], piece.row, line)
        widths = [max(len(str(line[col])) for line in rows) for col in range(len(header))]
        for sheet in sheets:
            _fit(sheet, widths, 1, len(rows))
        return sheets

    def _line(self, sheet: Worksheet, row: int, line: Line) -> None:
        for col, value in enumerate((line.page, line.label)):
            if isinstance(value, int):
                sheet.write_number(row, col, value, self._style("0", False, False))
            else:
                _write_text(sheet, row, col, value, self._style("@", not row, False))
        _write_text(sheet, row, 2, line.text, self._style("@", not row, bool(line.notes)))
        _write_notes(sheet, row, 2, line.notes)

    def _new_style(self, pattern: str, is_header: bool, is_noted: bool) -> Format:
        style = {"num_format": pattern, "bold": is_header, "valign": "top", "text_wrap": pattern == "@"}
        return self._book.add_format(style | ({"bg_color": DOUBT} if is_noted else {}))


def _write_text(sheet: Worksheet, row: int, col: int, text: str, style: Format) -> None:
    text = printable(text)
    text = text if _units(text) <= LONGEST_TEXT else f"{_in_parts(text)[0]}… (all of it is on the sheet Text)"
    if text.startswith("<r>") and text.endswith("</r>"):  # XlsxWriter would take it for its own XML
        sheet.write_rich_string(row, col, text[0], text[1], text[2:], style)
    elif text:
        sheet.write_string(row, col, text, style)
    else:
        sheet.write_blank(row, col, None, style)


def _write_notes(sheet: Worksheet, row: int, col: int, notes: Sequence[Note]) -> None:
    if text := printable(details(notes)):
        sheet.write_comment(row, col, _in_parts(text)[0], NOTE_SIZE)


def _prose(result: Result, notes: Notes) -> Iterator[Line]:
    for page, parts in in_order(result):
        for part in parts:
            if not isinstance(part, Table):
                yield from [Line(page.number, part.kind, part.text, notes.of(part))] if part.text else []
            elif any(_units(text) > LONGEST_TEXT for row in part.rows for text in row):
                yield from (Line(c.page, part.id, c.text) for c in part.cells if _units(c.text) > LONGEST_TEXT)


def _review(result: Result, notes: Notes) -> Iterator[Line]:
    yield Line("", result.file.name, warning(result))
    yield from (Line(page.number, "", gap(page)) for page in result.pages if gap(page))
    for note in (note for page in result.pages for note in notes.on(page)):
        where, what = caption(note.table) if note.table else note.where, note.detail
        if note.table and (cell := note.cell):
            where += f", cell {_address(note.table, cell)}"
            what = f"Disputed: {cell.text}\n{second_reading(cell)}".strip() if note.kind == DISPUTED else what
        yield Line(note.page.number, where, what)


def _pattern(number: Amount) -> str:
    """A number format that shows it as the page did."""
    printed, decimals = number.printed, "." + "0" * number.decimals if number.decimals else ""
    is_grouped = len(re.findall(r"\D", printed.digits)) > bool(decimals)
    shown = ("#,##0" if is_grouped else "0") + decimals
    if printed.is_percent:
        shown += "%"
    elif printed.symbol:
        shown = f'"{printed.symbol}"{shown}' if printed.is_symbol_first else f'{shown}" {printed.symbol}"'
    note = f'"{printed.note}"' if printed.note else ""
    if printed.side:
        marked = f'{shown}" {printed.side}"{note}'
        return f"{shown};{marked}" if number.value < 0 else f"{marked};-{shown}"
    return f"{shown}{note};({shown}){note}" if printed.sign == "(" else shown + note


def _plan(table: Table) -> Sheets:
    return Sheets(table.n_rows, table.n_cols, table.header_rows)


def _address(table: Table, cell: Cell) -> str:
    piece = next(_plan(table).pieces(cell.row, cell.col))
    return f"{xl_rowcol_to_cell(piece.row, piece.col)}" + f" of {_sheet_name(table, piece.sheet)}" * bool(piece.sheet)


def _sheet_name(table: Table, index: int) -> str:
    """The id keeps it unique."""
    name = f"{table.id}{_sequel(index)} {table.title or ''}"
    name = " ".join(re.sub(r"[\[\]:*?/\\]", " ", printable(name)).split())
    return name.encode("utf-16-le")[: 2 * LONGEST_NAME].decode("utf-16-le", "ignore").rstrip("' ")


def _sequel(index: int) -> str:
    return f"-{index + 1}" if index else ""


def _fit(sheet: Worksheet, widths: Sequence[int], header_rows: int, n_rows: int) -> None:
    for col, width in enumerate(widths):
        sheet.set_column(col, col, min(WIDEST, max(NARROWEST, width + 3)))
    if 0 < header_rows < n_rows:
        sheet.freeze_panes(header_rows, 0)


def _in_parts(text: str) -> list[str]:
    size = LONGEST_TEXT // 2 - 100 if _units(text) > LONGEST_TEXT else LONGEST_TEXT
    return [text[start : start + size] for start in range(0, len(text), size)]


def _units(text: str) -> int:
    return len(text.encode("utf-16-le", "replace")) // 2
