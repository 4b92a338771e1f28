"""A result as a person reads it: its parts in order, its columns' names, and what is missing, in words."""

import re
from collections.abc import Iterable, Iterator
from itertools import groupby

from layout.result import Element, Page, Result, Table
from layout.semantics.doubt_index import format_bbox
from layout.storage.packed import disputed

_LINE_END = re.compile(r"\r\n?|[\v\f\x85\u2028\u2029]")
_CONTROL = re.compile(r"[\x00-\x08\x0e-\x1f\x7f-\x9f\ud800-\udfff\ufffe\uffff]")
_BULLET = re.compile(r"^[•◦▪●‣■○]\s*(?=\S)")


def printable(text: str) -> str:
    """Returns the text with one kind of line end, and a visible mark for each control character."""
    return _CONTROL.sub("\ufffd", _LINE_END.sub("\n", text))


def without_bullet(element: Element) -> str:
    """Returns the element's text less a list item's bullet, for a format that draws its own."""
    return _BULLET.sub("", element.text or "") if element.kind == "list_item" else element.text or ""


def in_order(result: Result, furniture: bool = True) -> Iterator[tuple[Page, list[Element | Table]]]:
    """Yields each page with its texts, pictures and tables. A table that runs over several pages is on the first."""
    tables = {table.id: table for table in result.tables}
    for page in result.pages:
        parts = (
            tables.pop(e.table_id, None) if e.table_id else e
            for e in page.elements
            if furniture or e.kind != "furniture"
        )
        yield page, [part for part in parts if part]


def page_warning(page: Page) -> str:
    """Returns a message that says what the page lacks, or nothing if it is complete."""
    if page.status == "failed":
        return f"Page {page.number} was not read. {page.error.detail if page.error else ''}".strip()
    if page.status != "partial":
        return ""
    regions = (f"{format_bbox(region.bbox)} {region.reason}" for region in page.unread)
    where = f"Unread, in {page.unit} from the top left: {'; '.join(regions)}."
    return f"Page {page.number} was read only in part. {where} {unread_advice(page)}".strip()


def unread_advice(page: Page) -> str:
    """Returns what to install so that OCR may read the page's unread regions, or nothing."""
    return next((region.detail for region in page.unread if region.detail), "")


def pages_left_out(result: Result) -> int:
    """Returns how many of the file's pages were not asked for. The result's status does not speak of them."""
    return max(0, result.file.page_count - len(result.pages))


def selection_notice(result: Result) -> str:
    """Returns a sentence that names the pages of a result that has only some of its file's, or else nothing."""
    if not pages_left_out(result):
        return ""
    numbers = page_ranges(page.number for page in result.pages)
    share = f"{len(result.pages)} of {result.file.page_count} pages (page{'s' * (len(result.pages) > 1)} {numbers})"
    return f"Incomplete: this has only {share}. The rest were left out."


def page_ranges(numbers: Iterable[int]) -> str:
    """Returns rising page numbers as in "1-3, 5"."""
    runs = ([number for _, number in run] for _, run in groupby(enumerate(numbers), lambda pair: pair[1] - pair[0]))
    return ", ".join(f"{run[0]}-{run[-1]}" if run[1:] else str(run[0]) for run in runs)


def incomplete_notice(result: Result) -> str:
    """Returns the sentences that name the pages that were left out or are incomplete, or nothing if none is."""
    numbers = [str(page.number) for page in result.pages if page.status in ("partial", "failed")]
    pages = f"page{'s' * (len(numbers) > 1)} {', '.join(numbers)}"
    unread = f"Incomplete: some writing on {pages} was not read, and is not here." if numbers else ""
    return f"{selection_notice(result)} {unread}".strip()


def document_warning(result: Result) -> str:
    """Returns what an export says at its top about pages that are incomplete, disputed cells and doubts."""
    disputes = sum(1 for table in result.tables for _ in disputed(table.cells))
    counts = {"Disputed cells": disputes, "Doubts": len(result.doubts)}
    marked = (f"{name}, which are marked: {count}." for name, count in counts.items() if count)
    return " ".join([incomplete_notice(result), *marked]).strip()


def caption(table: Table) -> str:
    first, last = table.regions[0].page, table.regions[-1].page
    pages = f"page {first}" if first == last else f"pages {first}-{last}"
    return f"Table {table.id}, {pages}" + (f": {table.title}" if table.title else "")


def headings(table: Table) -> list[str]:
    """Returns what stands over each column, from the top down. A merged heading counts for all that it spans."""
    above: list[list[str]] = [[] for _ in range(table.n_cols)]
    for cell in sorted((c for c in table.cells if c.row < table.header_rows and c.text), key=lambda cell: cell.row):
        for texts in above[cell.col : cell.col + cell.col_span]:
            texts.append(" ".join(cell.text.split()))
    return [" / ".join(texts) for texts in above]


def column_names(table: Table) -> list[str]:
    """Returns a name for each column. No two are alike, so that no value hides another."""
    names: dict[str, None] = {}
    for number, heading in enumerate(headings(table), 1):
        name = heading or f"column_{number}"
        while name in names:
            name = f"{name}_{number}"
        names[name] = None
    return list(names)
