"""A result as a person reads it in a terminal."""

import json
import re

from rich import box
from rich.console import Console
from rich.table import Table as Grid
from rich.text import Text

from layout.exports.documents import ShownDocument, shown_documents
from layout.exports.presentation import unread_advice
from layout.result import Result, Table
from layout.semantics.doubt_index import DoubtIndex

_CONTROL = re.compile(r"[\x00-\x1f\x7f-\x9f\ud800-\udfff]")


def plain(text: str, style: str = "") -> Text:
    """Returns someone else's text, with neither markup nor escape codes taking effect."""
    return Text(_CONTROL.sub(" ", text), style)


def show(result: Result) -> None:
    console, doubts = Console(), DoubtIndex(result)
    tables = {table.id: table for table in result.tables}
    for page in result.pages:
        console.rule(plain(f"{result.file.name}, page {page.number}: {page.status}"))
        for element in page.elements:
            if element.table_id in tables:  # one that runs over several pages is shown on the first
                console.print(_grid(tables.pop(element.table_id), doubts))
            elif element.text:
                console.print(
                    _marked(element.text, bool(doubts.of_element(element)), "bold" if element.kind == "heading" else "")
                )
        for region in page.unread:
            corners = ", ".join(f"{side:.0f}" for side in region.bbox)
            console.print(plain(f"Not read: [{corners}] ({region.reason})", "red"))
        if advice := unread_advice(page):
            console.print(plain(advice, "red"))
        for doubt in doubts.on_page(page):
            console.print(plain(f"(?) {doubts.describe(doubt)}", "red"))
    for document in shown_documents(result):
        _show_data(console, f"{result.file.name}, {document.title}" if document.kind else result.file.name, document)


def _show_data(console: Console, title: str, document: ShownDocument) -> None:
    if extraction := document.extraction:
        console.rule(plain(f"{title}, extraction: {extraction.status}"))
        for line in json.dumps(extraction.data, indent=2, ensure_ascii=False).split("\n"):
            console.print(plain(line))
        for flag in extraction.flags:
            console.print(plain(f"{flag.pointer} {flag.detail}".strip(), "red"))
    elif document.kind:
        console.rule(plain(title))
    if document.doubt:
        console.print(plain(document.doubt, "red"))
    if document.original:
        console.print(plain(f"It is a duplicate of {document.original}.", "red"))


def _marked(text: str, is_doubted: bool, style: str = "") -> Text:
    return plain(f"{text} (?)", "red") if is_doubted else plain(text, style)


def _grid(table: Table, doubts: DoubtIndex) -> Grid:
    grid = Grid(show_header=False, box=box.SQUARE)
    for _ in range(table.n_cols):
        grid.add_column(overflow="fold")
    doubted = {(cell.row, cell.col) for cell in table.cells if doubts.of_cell(table, cell)}
    for number, row in enumerate(table.rows):
        texts = [_marked(text, (number, col) in doubted) for col, text in enumerate(row)]
        grid.add_row(*texts, style="bold" * (number < table.header_rows), end_section=number + 1 == table.header_rows)
    return grid
