"""A schema's values as CSV, with a row for each line or transaction of each document."""

from collections.abc import Iterator, Sequence
from decimal import Decimal

from pydantic import JsonValue

from layout.errors import Conflict
from layout.exports.csv import csv_bytes
from layout.exports.data_cells import OTHER_ACCOUNTS, TAXES, leaves
from layout.exports.documents import DUPLICATE_OF, ShownDocument, shown_documents
from layout.exports.messages import in_words, why_not_complete
from layout.exports.presentation import incomplete_notice, pages_left_out
from layout.result import Extraction, Flag, Result
from layout.text.pointers import pointer_to

HEADINGS = ("File", "Document", "Kind", "Pages", DUPLICATE_OF, "Data status", "Problems", "List", "Row")
Values = dict[str, JsonValue]
DataRow = tuple[Sequence[str], Values]  # what stands under `HEADINGS`, and the schema's values by their names
_Line = tuple[list[str], Values]  # the path of a list's item, and its values with the document's own


def to_data_csv(result: Result) -> bytes:
    return data_csv(data_rows(result.file.name, result))


def data_csv(rows: Sequence[DataRow]) -> bytes:
    names = list(dict.fromkeys(name for _, values in rows for name in values))
    return csv_bytes([[*HEADINGS, *names], *([*own, *(_text(values.get(n)) for n in names)] for own, values in rows)])


def data_rows(name: str, result: Result) -> list[DataRow]:
    """Returns the rows of a file's documents. One with no lines, or with no data, has one row all the same."""
    if not result.documents and not result.extraction:
        raise Conflict("no_data", "There is no data to export. It comes from a whole file that is read with a schema.")
    notice, is_cut = incomplete_notice(result), bool(pages_left_out(result))
    return [row for document in shown_documents(result) for row in _rows(name, document, notice, is_cut)]


def _rows(name: str, document: ShownDocument, notice: str, is_cut: bool) -> Iterator[DataRow]:
    about = [name, str(document.number), document.kind or "", document.pages, document.original]
    if not (extraction := document.extraction):
        yield [*about, "", f"{notice} {document.doubt}".strip(), "", "1"], {}
        return
    lines = list(_lines(extraction.data))
    flags = _flags_by_line(extraction, {pointer_to(path) for path, _ in lines})
    gaps = [_gaps(document, path, values) for path, values in lines]
    status = "partial" if extraction.status == "complete" and (is_cut or any(gaps)) else extraction.status
    shared = [notice, *(map(in_words, flags.get("", ())) if extraction.flags else [why_not_complete(extraction)])]
    for number, ((path, values), gap) in enumerate(zip(lines, gaps, strict=True), 1):
        own = map(in_words, flags.get(pointer_to(path), ()) if path else ())
        problems = " ".join(filter(None, [*shared, *own, gap]))
        yield [*about, status, problems, _list_name(path), str(number)], values


def _lines(data: JsonValue) -> Iterator[_Line]:
    """Yields the items of the data's lists. Another account's transactions come with that account's values."""
    record = data if isinstance(data, dict) else {}
    others = accounts if isinstance(accounts := record.get(OTHER_ACCOUNTS), list) else []
    first = {name: value for name, value in record.items() if name != OTHER_ACCOUNTS} if record else data
    yield from _items(first, [])
    for number, account in enumerate(others):
        if isinstance(first, dict) and isinstance(account, dict):
            shared: Values = {name: value for name, value in first.items() if not isinstance(value, list)}
            yield from _items(shared | account, [OTHER_ACCOUNTS, str(number)])


def _items(data: JsonValue, root: list[str]) -> Iterator[_Line]:
    """Yields each item with the values around it. The taxes are among those, so that no sum of lines counts them."""
    head, lists = Values(), []
    for path, leaf in leaves(data, [], into_lists=False) if data is not None else ():
        if isinstance(leaf, list) and path != [TAXES]:
            lists.append((path, leaf))
        else:
            head |= {".".join(at) or "value": value for at, value in leaves(leaf, path, into_lists=True)}
    if not any(items for _, items in lists):
        yield [], head
    for path, items in lists:
        for number, item in enumerate(items):
            own = {".".join(at) or "value": value for at, value in leaves(item, [], into_lists=True)}
            named = {".".join([*path, name]) if name in head else name: value for name, value in own.items()}
            yield [*root, *path, str(number)], head | named


def _flags_by_line(extraction: Extraction, lines: set[str]) -> dict[str, list[Flag]]:
    """Returns the flags by the pointer of the line that each is in. Those that are in none are under ""."""
    found: dict[str, list[Flag]] = {}
    for flag in extraction.flags:
        pointer = flag.pointer
        while pointer and pointer not in lines:
            pointer = pointer.rpartition("/")[0]
        found.setdefault(pointer, []).append(flag)
    return found


def _gaps(document: ShownDocument, path: list[str], values: Values) -> str:
    """Returns a sentence for each date or amount that a ledger needs and the row lacks, whether flagged or not."""
    needed = ("date", "amount") if path[-2:-1] == ["transactions"] else ("date", "total") if document.kind else ()
    return " ".join(f"It has no {name}." for name in needed if name in values and values[name] is None)


def _list_name(path: list[str]) -> str:
    return ".".join(key for key in path if not key.isdecimal())


def _text(value: JsonValue) -> str:
    if isinstance(value, bool):
        return str(value).lower()
    return "" if value is None else f"{Decimal(str(value)):f}" if isinstance(value, int | float) else str(value)
