"""A workbook: a sheet for each table, one for the text around them, and one for what needs review."""

import io
import re
from collections.abc import Iterator, Sequence
from contextlib import suppress
from functools import cache
from typing import NamedTuple

from xlsxwriter import Workbook
from xlsxwriter.exceptions import OverlappingRange
from xlsxwriter.format import Format
from xlsxwriter.utility import xl_rowcol_to_cell
from xlsxwriter.worksheet import Worksheet

from layout.exports.notes import DISPUTED, Note, Notes, details, second_reading
from layout.exports.numbers import Amount, days, numbers
from layout.exports.reading import caption, gap, in_order, printable, warning
from layout.result import Result, Table

LONGEST_NAME, LONGEST_TEXT = 31, 32_767  # Excel's, in UTF-16 units
NARROWEST, WIDEST = 8, 60  # characters
DOUBT, ALARM = "#FFE08A", "#C00000"
DATE = "yyyy-mm-dd"
NOTE_SIZE = {"width": 320, "height": 120}  # pixels: Excel's own cuts a note off after some ten words


class Line(NamedTuple):
    """A row of the sheet Text or Review."""

    page: int | str
    label: str
    text: str
    notes: Sequence[Note] = ()


def to_xlsx(result: Result) -> bytes:
    content, notes = io.BytesIO(), Notes(result)
    with Workbook(content, {"in_memory": True}) as book:
        writer = _Writer(book)
        for table in result.tables:
            writer.table(table, notes)
        if (prose := list(_prose(result, notes))) or not result.tables:
            writer.listing("Text", ("Page", "Kind", "Text"), prose)
        if warning(result):
            sheet = writer.listing("Review", ("Page", "Where", "What"), list(_review(result, notes)))
            sheet.set_tab_color(ALARM)
            sheet.activate()  # so that it is what opens
    return content.getvalue()


class _Writer:
    def __init__(self, book: Workbook) -> None:
        self._book = book
        self._style = cache(self._new_style)

    def table(self, table: Table, notes: Notes) -> None:
        sheet, values = self._book.add_worksheet(_sheet_name(table)), numbers(table)
        dates = days(table)
        for cell in table.cells:
            number, own = values.get((cell.row, cell.col)), notes.of(cell)
            day = dates.get((cell.row, cell.col))
            style = self._style(
                _pattern(number) if number else DATE if day else "@", cell.row < table.header_rows, bool(own)
            )
            if cell.row_span * cell.col_span > 1:
                with suppress(OverlappingRange):  # its text is written all the same
                    last = cell.row + cell.row_span - 1, cell.col + cell.col_span - 1
                    sheet.merge_range(cell.row, cell.col, *last, "", style)
            if number:
                sheet.write_number(cell.row, cell.col, float(number.value), style)
            elif day:
                sheet.write_number(cell.row, cell.col, day, style)
            else:
                _write_text(sheet, cell.row, cell.col, cell.text, style)
            _write_notes(sheet, cell.row, cell.col, own)
        shown = [[DATE if (r, c) in dates else text for c, text in enumerate(row)] for r, row in enumerate(table.rows)]
        _fit(sheet, shown, table.header_rows)
        if table.needs_review:
            sheet.set_tab_color(ALARM)

    def listing(self, name: str, header: tuple[str, str, str], lines: list[Line]) -> Worksheet:
        sheet = self._book.add_worksheet(name)
        rows = [Line(*header), *(line._replace(text=part) for line in lines for part in _in_parts(line.text))]
        for row, line in enumerate(rows):
            for col, value in enumerate((line.page, line.label)):
                if isinstance(value, int):
                    sheet.write_number(row, col, value, self._style("0", False, False))
                else:
                    _write_text(sheet, row, col, value, self._style("@", not row, False))
            _write_text(sheet, row, 2, line.text, self._style("@", not row, bool(line.notes)))
            _write_notes(sheet, row, 2, line.notes)
        _fit(sheet, [line[:3] for line in rows], 1)
        return sheet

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
            if isinstance(part, Table):
                yield from (Line(c.page, part.id, c.text) for c in part.cells if _units(c.text) > LONGEST_TEXT)
            elif part.text:
                yield Line(page.number, part.kind, part.text, notes.of(part))


def _review(result: Result, notes: Notes) -> Iterator[Line]:
    yield Line("", result.file.name, warning(result))
    yield from (Line(page.number, "", gap(page)) for page in result.pages if gap(page))
    for note in (note for page in result.pages for note in notes.on(page)):
        where, what = caption(note.table) if note.table else note.where, note.detail
        if cell := note.cell:
            where += f", cell {xl_rowcol_to_cell(cell.row, cell.col)}"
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


def _sheet_name(table: Table) -> str:
    """The id keeps it unique."""
    name = " ".join(re.sub(r"[\[\]:*?/\\]", " ", printable(f"{table.id} {table.title or ''}")).split())
    return name.encode("utf-16-le")[: 2 * LONGEST_NAME].decode("utf-16-le", "ignore").rstrip("' ")


def _fit(sheet: Worksheet, rows: Sequence[Sequence[int | str]], header_rows: int) -> None:
    for col, values in enumerate(zip(*rows, strict=False)):
        sheet.set_column(col, col, min(WIDEST, max(NARROWEST, *(len(str(value)) + 3 for value in values))))
    if 0 < header_rows < len(rows):
        sheet.freeze_panes(header_rows, 0)


def _in_parts(text: str) -> list[str]:
    size = LONGEST_TEXT // 2 - 100 if _units(text) > LONGEST_TEXT else LONGEST_TEXT
    return [text[start : start + size] for start in range(0, len(text), size)]


def _units(text: str) -> int:
    return len(text.encode("utf-16-le", "replace")) // 2
