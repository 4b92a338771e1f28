"""A document's workbook: sheets for its tables, its text, its fields, its schema's values, and what needs review."""

from collections.abc import Iterator
from contextlib import suppress
from functools import partial

from xlsxwriter.exceptions import OverlappingRange
from xlsxwriter.utility import xl_rowcol_to_cell

from layout.exports.batch_workbook import duplicate_cell, summarise, write_documents
from layout.exports.data_cells import DataCells
from layout.exports.documents import DUPLICATE_OF, ShownDocument, shown_documents
from layout.exports.messages import place_in_data
from layout.exports.presentation import caption, document_warning, in_order, page_warning
from layout.exports.sheet_cells import in_columns, sheet_cell
from layout.exports.sheets import SheetPlan
from layout.exports.workbook import (
    MAX_TEXT_LENGTH,
    REVIEW_COLOUR,
    SheetCell,
    SheetWriter,
    build_workbook,
    fit_columns,
    sheet_name,
    split_for_cells,
    utf16_length,
)
from layout.result import Cell, Extraction, Result, Table
from layout.semantics.doubt_index import DISPUTED, DoubtIndex, describe_other_reading, details

Row = list[SheetCell]


def to_xlsx(result: Result) -> bytes:
    return build_workbook(partial(_fill, result))


def _fill(result: Result, book: SheetWriter) -> None:
    doubts = DoubtIndex(result)
    for table in result.tables:
        _table(book, table, doubts)
    if (prose := list(_prose(result, doubts))) or not result.tables:
        book.listing("Text", ("Page", "Kind", "Text"), prose)
    if fields := [[_page(f.page), SheetCell(f.label), sheet_cell(f.value, f.typed)] for f in result.fields]:
        book.listing("Fields", ("Page", "Label", "Value"), fields)
    documents = shown_documents(result)
    filled = [(document.extraction, document.original) for document in documents if document.extraction]
    if len(with_data := [pair for pair in filled if pair[0].data is not None] or filled) == 1:
        _extraction(book, *with_data[0])
    if documents[1:]:
        write_documents(book, [summarise(result.file.name, result)])
    if review := list(_review(result, doubts)):
        if {extraction.status for extraction, _ in filled} == {"complete"}:
            review += _rows(None, "Data", "The data is complete. This list is about the rest of the document.")
        sheets = book.listing("Review", ("Page", "Where", "What"), review)
        for sheet in sheets if not result.review.approved_at else ():
            sheet.set_tab_color(REVIEW_COLOUR)
            sheets[0].activate()  # so that it is what opens


def _table(book: SheetWriter, table: Table, doubts: DoubtIndex) -> None:
    plan, widths = _plan(table), [0] * table.n_cols
    sheets = [book.sheet(_name(table, n)) for n in range(plan.count)]
    for cell in table.cells:
        entry = sheet_cell(cell.text, cell.value, details(doubts.of_cell(table, cell)))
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
        fit_columns(sheet, widths[plan.columns(n)], plan.header_rows, table.n_rows)
        if table.needs_review:
            sheet.set_tab_color(REVIEW_COLOUR)


def _extraction(book: SheetWriter, extraction: Extraction, original: str) -> None:
    cells = DataCells(extraction)
    values, confidence = cells.single_values()
    rows = [{"Field": SheetCell("Data status"), "Value": cells.verdict}]
    rows += [{"Field": SheetCell(DUPLICATE_OF), "Value": duplicate_cell(original)}] * bool(original)
    for name, entry in values.items():
        sureness = {"Confidence": confidence[name]} if name in confidence else {}
        rows.append({"Field": SheetCell(name), "Value": entry} | sureness)
    book.listing("Data", *in_columns(rows))
    for n, (name, records) in enumerate(cells.lists().items(), 1):
        if any(records):
            book.listing(f"List {n}", *in_columns(records), title=name)


def _prose(result: Result, doubts: DoubtIndex) -> Iterator[Row]:
    for page, parts in in_order(result):
        for part in parts:
            if not isinstance(part, Table):
                yield from _rows(page.number, part.kind, part.text or "", details(doubts.of_element(part)))
            elif any(utf16_length(text) > MAX_TEXT_LENGTH for row in part.rows for text in row):
                for cell in (cell for cell in part.cells if utf16_length(cell.text) > MAX_TEXT_LENGTH):
                    yield from _rows(cell.page, part.id, cell.text)


def _review(result: Result, doubts: DoubtIndex) -> Iterator[Row]:
    yield from _rows(None, result.file.name, document_warning(result))
    for page in result.pages:
        yield from _rows(page.number, "", page_warning(page))
    for doubt in (doubt for page in result.pages for doubt in doubts.on_page(page)):
        table, what = doubts.table(doubt), doubt.detail
        where = caption(table) if table else doubts.where(doubt)
        if table and (cell := doubts.cell(doubt)):
            where += f", cell {_address(table, cell)}"
            if doubt.kind == DISPUTED:
                what = f"Disputed: {cell.text}\n{describe_other_reading(doubt.readings)}".strip()
        yield from _rows(doubt.page, where, what)
    for document in shown_documents(result):
        yield from _problems(document, f"Data of {document.title}" if result.documents[1:] else "Data")


def _problems(document: ShownDocument, where: str) -> Iterator[Row]:
    yield from _rows(None, where, document.doubt)
    if document.original:
        yield from _rows(None, where, f"It is a duplicate of {document.original}.")
    if extraction := document.extraction:
        problems = [(flag.pointer, flag.detail) for flag in extraction.flags]
        for pointer, detail in problems or [("", error.detail) for error in [extraction.error] if error]:
            yield from _rows(None, f"{where}: {place_in_data(pointer)}" if pointer else where, detail)


def _rows(page: int | None, label: str, text: str, note: str = "") -> list[Row]:
    """Returns no row for an empty text, and several for one that is too long for a cell."""
    return [[_page(page), SheetCell(label), SheetCell(part, note=note)] for part in split_for_cells(text)]


def _page(number: int | None) -> SheetCell:
    return SheetCell(number, "0") if number else SheetCell()


def _plan(table: Table) -> SheetPlan:
    return SheetPlan(table.n_rows, table.n_cols, table.header_rows)


def _address(table: Table, cell: Cell) -> str:
    piece = next(_plan(table).pieces(cell.row, cell.col))
    return f"{xl_rowcol_to_cell(piece.row, piece.col)}" + f" of {_name(table, piece.sheet)}" * bool(piece.sheet)


def _name(table: Table, index: int) -> str:
    return sheet_name(table.id, index, table.title or "")
