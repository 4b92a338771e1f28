"""Every format that is a function of the result alone, by the name that is also its file's extension."""

from collections.abc import Callable, Iterable
from typing import NamedTuple

from layout.exports.csv import to_csv
from layout.exports.html import to_html
from layout.exports.jsonl import to_jsonl
from layout.exports.markdown import to_markdown
from layout.exports.xlsx import to_xlsx
from layout.result import Result, Table


class Export(NamedTuple):
    media_type: str
    pieces: Callable[[Result], Iterable[bytes]]

    def write(self, result: Result) -> bytes:
        return b"".join(self.pieces(result))


EXPORTS = {
    "json": Export("application/json", lambda result: [result.model_dump_json(indent=1).encode()]),
    "jsonl": Export("application/x-ndjson", to_jsonl),
    "csv": Export("text/csv; charset=utf-8", lambda result: [to_csv(result)]),
    "xlsx": Export(
        "application/vnd.openxmlformats-officedocument.spreadsheetml.sheet", lambda result: [to_xlsx(result)]
    ),
    "html": Export("text/html; charset=utf-8", lambda result: [to_html(result)]),
    "md": Export("text/markdown; charset=utf-8", lambda result: [to_markdown(result)]),
}


def only(table: Table, result: Result) -> Result:
    """The result with no other table and no prose. It keeps the gaps of the pages that the table may run on to."""
    first, last = table.regions[0].page - 1, table.regions[-1].page + 1
    pages = [
        page.model_copy(update={"elements": [element for element in page.elements if element.table_id == table.id]})
        for page in result.pages
        if first <= page.number <= last
    ]
    doubts = [doubt for doubt in result.doubts if doubt.table_id == table.id]
    return result.model_copy(
        update={"pages": pages, "tables": [table], "doubts": doubts, "fields": [], "extraction": None}
    )
