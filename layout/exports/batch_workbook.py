"""One workbook for many files: a row for each document, a sheet for each kind, and a sheet of all their lines."""

from collections import Counter
from collections.abc import Iterator, Sequence
from typing import NamedTuple

from layout.exports.data_cells import OTHER_ACCOUNTS, OTHER_TRANSACTIONS, TAXES, DataCells
from layout.exports.documents import DUPLICATE_OF, ShownDocument, shown_documents
from layout.exports.messages import why_not_complete, without_advice
from layout.exports.presentation import column_names, document_warning, selection_notice
from layout.exports.sheet_cells import Record, in_columns, sheet_cell
from layout.exports.workbook import SheetCell, SheetWriter, build_workbook
from layout.result import Result, Table
from layout.semantics.doubt_index import DoubtIndex, details

MAX_VALUE_COLUMNS = 200  # of labels or headings, the commonest; the rest go together in one more
OVERFLOW_HEADING = "Other values"
LINES = "Lines"
# The lists that a sum of the lines must not count, each with its sheet.
OWN_SHEETS = {TAXES: "Taxes", OTHER_ACCOUNTS: "Other accounts", OTHER_TRANSACTIONS: "Other transactions"}
KIND_SHEETS = {"invoice": "Invoices", "receipt": "Receipts", "bank_statement": "Bank statements", "other": "Other"}
DUPLICATE_NOTE = "This document came before. Do not pay or count it twice."


class DocumentSummary(NamedTuple):
    """All that the workbook needs of one document."""

    source: Record  # which document it is, and its mark: each of its rows on any sheet starts with this
    about: Record
    values: Record
    rows: dict[str, list[tuple[Record, Record]]]  # by sheet: the list or table that each is from, and what it holds
    kind: str | None = None


class FileSummary(NamedTuple):
    name: str
    documents: list[DocumentSummary]
    sha256: str | None = None  # of a file whose result has no `documents`, and so no marks


def summarise(name: str, result: Result) -> FileSummary:
    """Returns a file's part of the workbook: its documents' data, or else its fields and its tables' rows."""
    review, warning, status = result.review, document_warning(result), SheetCell(result.status)
    state = "approved" if review.approved_at else "needed" if review.needed else "not needed"
    if notice := selection_notice(result):
        status = SheetCell(f"{result.status}, only {len(result.pages)} of {result.file.page_count} pages", note=notice)
    documents = []
    for document in shown_documents(result):
        why = f"{warning} {why_not_complete(document.extraction) or document.doubt}".strip()
        about = {"Status": status, "Review": SheetCell(state, note=why * review.needed)}
        documents.append(_with_content(DocumentSummary(_source(name, document), about, {}, {}), document, result))
    return FileSummary(name, documents, None if result.documents or result.status == "failed" else result.file.sha256)


def summarise_missing(name: str, reason: str) -> FileSummary:
    """Returns the row of a file that has no result, so that it is not left out in silence."""
    about = {"Status": SheetCell("no result"), "Review": SheetCell("needed", note=without_advice(reason))}
    return FileSummary(name, [DocumentSummary({"File": SheetCell(name)}, about, {}, {})])


def to_batch_workbook(files: Sequence[FileSummary]) -> bytes:
    return build_workbook(lambda book: write_documents(book, files))


def write_documents(book: SheetWriter, files: Sequence[FileSummary]) -> None:
    documents = list(_with_same_bytes_marked(files))
    by_kind = {sheet: [row for row in documents if row.kind == kind] for kind, sheet in KIND_SHEETS.items()}
    # With these blanks, the columns have one order even if the first file has no result.
    sources = dict.fromkeys(next((row.source for row in documents if row.kind), ()), SheetCell())
    for sheet, listed in ({"Documents": documents} | by_kind).items():
        if listed or sheet == "Documents":
            book.listing(sheet, *_side_by_side([(sources | row.source | row.about, row.values) for row in listed]))
    for sheet in (LINES, *OWN_SHEETS.values()):
        rows = [(sources | row.source | where, line) for row in documents for where, line in row.rows.get(sheet, ())]
        if rows or sheet == LINES:
            book.listing(sheet, *_side_by_side(rows))


def duplicate_cell(original: str) -> SheetCell:
    return SheetCell(original, note=DUPLICATE_NOTE * bool(original))


def _source(name: str, document: ShownDocument) -> Record:
    if not document.kind:
        return {"File": SheetCell(name)}
    return {
        "File": SheetCell(name),
        "Document": SheetCell(document.number, "0"),
        "Kind": SheetCell(document.kind),
        "Pages": SheetCell(document.pages),
        DUPLICATE_OF: duplicate_cell(document.original),
    }


def _with_content(summary: DocumentSummary, document: ShownDocument, result: Result) -> DocumentSummary:
    if document.extraction:
        cells = DataCells(document.extraction)
        summary.about["Data status"] = cells.verdict
        summary.values.update(cells.single_values().row)
        for key, records in cells.lists().items():
            where = {} if key in OWN_SHEETS else {"List": SheetCell(key)}
            summary.rows.setdefault(OWN_SHEETS.get(key, LINES), []).extend((where, record) for record in records)
    elif not document.kind:
        for field in result.fields:
            summary.values.setdefault(field.label, sheet_cell(field.value, field.typed))
        headed, doubts = (table for table in result.tables if table.header_rows), DoubtIndex(result)
        summary.rows[LINES] = [
            ({"Table": SheetCell(table.id)}, line) for table in headed for line in _lines(table, doubts)
        ]
    return summary._replace(kind=document.kind)


def _with_same_bytes_marked(files: Sequence[FileSummary]) -> Iterator[DocumentSummary]:
    """Yields every document. A file with no marks of its own gets one if an earlier file has its bytes."""
    firsts: dict[str, FileSummary] = {}
    for file in files:
        first = firsts.setdefault(file.sha256, file) if file.sha256 else file
        mark = {} if first is file else {DUPLICATE_OF: duplicate_cell(first.name)}
        yield from (document._replace(source=document.source | mark) for document in file.documents)


def _lines(table: Table, doubts: DoubtIndex) -> Iterator[Record]:
    names, rows = column_names(table), dict[int, Record]()
    for cell in (cell for cell in table.cells if cell.text and cell.row >= table.header_rows):
        entry = sheet_cell(cell.text, cell.value, details(doubts.of_cell(table, cell)))
        rows.setdefault(cell.row, {})[names[cell.col]] = entry
    return (rows[row] for row in sorted(rows))


def _side_by_side(rows: Sequence[tuple[Record, Record]]) -> tuple[list[str], list[list[SheetCell]]]:
    """Returns a header and rows with our own columns and then the documents', which may have the same names."""
    counts = Counter(name for _, theirs in rows for name in theirs)
    common = {name for name, _ in counts.most_common(MAX_VALUE_COLUMNS)}
    left_header, left = in_columns([ours for ours, _ in rows])
    right_header, right = in_columns([_with_overflow(theirs, common) for _, theirs in rows])
    return (left_header or ["File"]) + right_header, [a + b for a, b in zip(left, right, strict=True)]


def _with_overflow(record: Record, names: set[str]) -> Record:
    rest = "\n".join(f"{name}: {entry.shown}" for name, entry in record.items() if name not in names)
    return {name: entry for name, entry in record.items() if name in names} | (
        {OVERFLOW_HEADING: SheetCell(rest)} if rest else {}
    )
