"""A document's workbook: sheets for its tables, its text, its fields, its schema's values, and what needs review."""

from collections.abc import Iterator
from contextlib import suppress
from functools import partial

from xlsxwriter.exceptions import OverlappingRange
from xlsxwriter.utility import xl_rowcol_to_cell

from layout.exports.entries import entry_of, extracted, field_entry, in_columns
from layout.exports.numbers import amounts
from layout.exports.reading import caption, gap, in_order, warning
from layout.exports.sheets import Sheets
from layout.exports.workbook import ALARM, LONGEST_TEXT, Book, Entry, fit, in_parts, sheet_name, units, written
from layout.result import Cell, Extraction, Result, Table
from layout.semantics.notes import DISPUTED, Notes, details, second_reading

Row = list[Entry]


def to_xlsx(result: Result) -> bytes:
    return written(partial(_fill, result))


def _fill(result: Result, book: Book) -> None:
    notes = Notes(result)
    for table in result.tables:
        _table(book, table, notes)
    if (prose := list(_prose(result, notes))) or not result.tables:
        book.listing("Text", ("Page", "Kind", "Text"), prose)
    if fields := [[_page(field.page), Entry(field.label), field_entry(field)] for field in result.fields]:
        book.listing("Fields", ("Page", "Label", "Value"), fields)
    if result.extraction:
        _extraction(book, result.extraction)
    if review := list(_review(result, notes)):
        sheets = book.listing("Review", ("Page", "Where", "What"), review)
        for sheet in sheets if not result.review.approved_at else ():
            sheet.set_tab_color(ALARM)
            sheets[0].activate()  # so that it is what opens


def _table(book: Book, table: Table, notes: Notes) -> None:
    plan, amount_of, widths = _plan(table), amounts(table), [0] * table.n_cols
    sheets = [book.sheet(_name(table, n)) for n in range(plan.count)]
    for cell in table.cells:
        entry = entry_of(cell.text, cell.value, amount_of(cell), details(notes.at(table, cell)))
        is_header = cell.row < table.header_rows
        widths[cell.col] = max(widths[cell.col], entry.width)
        for n, piece in enumerate(plan.pieces(cell.row, cell.col, cell.row_span, cell.col_span)):
            sheet, row, col = sheets[piece.sheet], piece.row, piece.col
            if (row, col) != (piece.last_row, piece.last_col):
                with suppress(OverlappingRange):  # its text is written all the same
                    sheet.merge_range(row, col, piece.last_row, piece.last_col, "", book.style(entry, is_header))
            if not n or is_header:  # a merged amount must not count twice
                book.write(sheet, row, col, entry, is_header)
    for n, sheet in enumerate(sheets):
        fit(sheet, widths[plan.columns(n)], plan.header_rows, table.n_rows)
        if table.needs_review:
            sheet.set_tab_color(ALARM)


def _extraction(book: Book, extraction: Extraction) -> None:
    values, lists = extracted(extraction)
    if values:
        book.listing("Data", ("Field", "Value"), [[Entry(name), entry] for name, entry in values.items()])
    for n, (name, records) in enumerate(lists.items(), 1):
        if any(records):
            book.listing(f"List {n}", *in_columns(records), title=name)


def _prose(result: Result, notes: Notes) -> Iterator[Row]:
    for page, parts in in_order(result):
        for part in parts:
            if not isinstance(part, Table):
                yield from _rows(page.number, part.kind, part.text or "", details(notes.of(part)))
            elif any(units(text) > LONGEST_TEXT for row in part.rows for text in row):
                for cell in (cell for cell in part.cells if units(cell.text) > LONGEST_TEXT):
                    yield from _rows(cell.page, part.id, cell.text)


def _review(result: Result, notes: Notes) -> Iterator[Row]:
    yield from _rows(None, result.file.name, warning(result))
    for page in result.pages:
        yield from _rows(page.number, "", gap(page))
    for note in (note for page in result.pages for note in notes.on(page)):
        where, what = caption(note.table) if note.table else note.where, note.detail
        if note.table and (cell := note.cell):
            where += f", cell {_address(note.table, cell)}"
            what = f"Disputed: {cell.text}\n{second_reading(cell)}".strip() if note.kind == DISPUTED else what
        yield from _rows(note.page.number, where, what)
    if extraction := result.extraction:
        problems = [(flag.pointer, flag.detail) for flag in extraction.flags]
        for pointer, detail in problems or [("", error.detail) for error in [extraction.error] if error]:
            yield from _rows(None, f"Data {pointer}".strip(), detail)


def _rows(page: int | None, label: str, text: str, note: str = "") -> list[Row]:
    """None for no text, and several for one that is too long for a cell."""
    return [[_page(page), Entry(label), Entry(part, note=note)] for part in in_parts(text)]


def _page(number: int | None) -> Entry:
    return Entry(number, "0") if number else Entry()


def _plan(table: Table) -> Sheets:
    return Sheets(table.n_rows, table.n_cols, table.header_rows)


def _address(table: Table, cell: Cell) -> str:
    piece = next(_plan(table).pieces(cell.row, cell.col))
    return f"{xl_rowcol_to_cell(piece.row, piece.col)}" + f" of {_name(table, piece.sheet)}" * bool(piece.sheet)


def _name(table: Table, index: int) -> str:
    return sheet_name(table.id, index, table.title or "")
