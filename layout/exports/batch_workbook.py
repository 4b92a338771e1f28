"""One workbook for many documents: a row for each, and a sheet of all their lines."""

from collections import Counter
from collections.abc import Iterator, Sequence
from typing import NamedTuple

from layout.exports.entries import Record, entry_of, extracted, field_entry, in_columns
from layout.exports.numbers import amounts
from layout.exports.reading import column_names, warning
from layout.exports.workbook import Book, Entry, written
from layout.result import Result, Table
from layout.semantics.notes import Notes, details

MOST_COLUMNS = 200  # of labels or headings, the commonest; the rest go together in one more
OTHERS = "Other values"


class Summary(NamedTuple):
    """All that the workbook needs of one document."""

    about: Record
    values: Record
    lines: list[tuple[Record, Record]]  # where each is from, and what it holds


def summary(name: str, result: Result) -> Summary:
    """Its schema's values if it has them, and otherwise its fields and its tables' rows."""
    extraction, review = result.extraction, result.review
    why = f"{warning(result)} {extraction.error.detail if extraction and extraction.error else ''}".strip()
    state = "approved" if review.approved_at else "needed" if review.needed else "not needed"
    file = {"File": Entry(name)}
    about = file | {"Status": Entry(result.status), "Review": Entry(state, note=why * review.needed)}
    if extraction:
        values, lists = extracted(extraction)
        return Summary(about, values, [(file | {"List": Entry(key)}, line) for key in lists for line in lists[key]])
    fields, notes = Record(), Notes(result)
    for field in result.fields:
        fields.setdefault(field.label, field_entry(field))
    headed = (table for table in result.tables if table.header_rows)
    lines = [(file | {"Table": Entry(table.id)}, line) for table in headed for line in _lines(table, notes)]
    return Summary(about, fields, lines)


def missing(name: str, reason: str) -> Summary:
    """For a file that has no result, so that it is not left out in silence."""
    return Summary({"File": Entry(name), "Status": Entry("no result"), "Review": Entry("needed", note=reason)}, {}, [])


def to_pile(documents: Sequence[Summary]) -> bytes:
    lines = [line for document in documents for line in document.lines]

    def fill(book: Book) -> None:
        book.listing("Documents", *_side_by_side([(one.about, one.values) for one in documents]))
        book.listing("Lines", *_side_by_side(lines))

    return written(fill)


def _lines(table: Table, notes: Notes) -> Iterator[Record]:
    names, amount_of, rows = column_names(table), amounts(table), dict[int, Record]()
    for cell in (cell for cell in table.cells if cell.text and cell.row >= table.header_rows):
        entry = entry_of(cell.text, cell.value, amount_of(cell), details(notes.at(table, cell)))
        rows.setdefault(cell.row, {})[names[cell.col]] = entry
    return (rows[row] for row in sorted(rows))


def _side_by_side(rows: Sequence[tuple[Record, Record]]) -> tuple[list[str], list[list[Entry]]]:
    """Our columns and then the documents', which may have the same names."""
    counts = Counter(name for _, theirs in rows for name in theirs)
    common = {name for name, _ in counts.most_common(MOST_COLUMNS)}
    left_header, left = in_columns([ours for ours, _ in rows])
    right_header, right = in_columns([_within(theirs, common) for _, theirs in rows])
    return (left_header or ["File"]) + right_header, [a + b for a, b in zip(left, right, strict=True)]


def _within(record: Record, names: set[str]) -> Record:
    rest = "\n".join(f"{name}: {entry.shown}" for name, entry in record.items() if name not in names)
    return {name: entry for name, entry in record.items() if name in names} | ({OTHERS: Entry(rest)} if rest else {})
