"""Every format that is a function of the result alone, by its name."""

from collections.abc import Callable, Iterable
from typing import NamedTuple

from layout.exports.csv import to_csv
from layout.exports.html import to_html
from layout.exports.jsonl import to_jsonl
from layout.exports.markdown import to_markdown
from layout.exports.options import DEFAULT_EXPORT_OPTIONS, ExportOptions
from layout.result import Result, Table


class Export(NamedTuple):
    media_type: str
    suffix: str  # of its file, after the dot
    pieces: Callable[[Result, ExportOptions], Iterable[bytes]]

    def write(self, result: Result, choices: ExportOptions = DEFAULT_EXPORT_OPTIONS) -> bytes:
        return b"".join(self.pieces(result, choices))


def _workbook(result: Result, _: ExportOptions) -> list[bytes]:
    from layout.exports.xlsx import to_xlsx  # its library is slow to import

    return [to_xlsx(result)]


def _chunks(result: Result, choices: ExportOptions) -> Iterable[bytes]:
    from layout.exports.chunks import to_chunks  # likewise

    return to_chunks(result, choices)


def _data(result: Result, _: ExportOptions) -> list[bytes]:
    from layout.exports.data_csv import to_data_csv  # likewise

    return [to_data_csv(result)]


def _ofx(result: Result, _: ExportOptions) -> list[bytes]:
    from layout.exports.ofx import to_ofx  # likewise

    return [to_ofx(result)]


XLSX = "application/vnd.openxmlformats-officedocument.spreadsheetml.sheet"
EXPORTS = {
    "json": Export("application/json", "json", lambda result, _: [result.model_dump_json(indent=1).encode()]),
    "jsonl": Export("application/x-ndjson", "jsonl", lambda result, _: to_jsonl(result)),
    "csv": Export("text/csv; charset=utf-8", "csv", lambda result, _: [to_csv(result)]),
    "xlsx": Export(XLSX, "xlsx", _workbook),
    "html": Export("text/html; charset=utf-8", "html", lambda result, choices: [to_html(result, choices)]),
    "md": Export("text/markdown; charset=utf-8", "md", lambda result, choices: [to_markdown(result, choices)]),
    "chunks": Export("application/x-ndjson", "chunks.jsonl", _chunks),
    "data": Export("text/csv; charset=utf-8", "data.csv", _data),
    "ofx": Export("application/x-ofx", "ofx", _ofx),
}
OF_DATA = ("data", "ofx")  # these need a schema, and raise `Conflict` for a result that has nothing for them


def with_only_table(table: Table, result: Result) -> Result:
    """Returns the result with no other table and no prose. It keeps the gaps of pages that the table may run on to.

    Each other page stays as a blank one, or it would count as left out.
    """
    first, last = table.regions[0].page - 1, table.regions[-1].page + 1
    pages = [
        page.model_copy(update={"elements": [element for element in page.elements if element.table_id == table.id]})
        if first <= page.number <= last
        else page.model_copy(update={"elements": [], "status": "clean", "unread": [], "error": None})
        for page in result.pages
    ]
    doubts = [doubt for doubt in result.doubts if doubt.table_id == table.id]
    return result.model_copy(
        update={"pages": pages, "tables": [table], "doubts": doubts, "fields": [], "extraction": None, "documents": []}
    )
