"""A reviewer's corrections to a result, and all that follows from them but its extraction."""

import re
from collections.abc import Iterable, Sequence
from typing import Any, NamedTuple

from pydantic import BaseModel, ConfigDict, Field

from layout.boxes import Box
from layout.result import Cell, Doubt, Element, LabelledValue, Page, Result, Table
from layout.semantics.fields.values import after_change
from layout.semantics.interpretation import has_gaps, with_meaning
from layout.semantics.review import review_of, status_of
from layout.semantics.typing_slips import typing_slips
from layout.storage.packed import packed

LONGEST_TEXT = 32_000  # characters: a spreadsheet's cell holds little more
MOST_CELLS = 5000
_CONTROL = re.compile(r"[\x00-\x08\x0b-\x1f\x7f-\x9f\ufffe\uffff]")
_REVIEWED: dict[str, Any] = {"source": "reviewer", "check": "confirmed", "confidence": None}


class NotThere(LookupError):
    """What was to be corrected: `table`, `page` or `element`, and a sentence."""


class BadCorrection(ValueError):
    pass


class _Strict(BaseModel):
    model_config = ConfigDict(strict=True, extra="forbid")


class NewText(_Strict):
    text: str = Field(max_length=LONGEST_TEXT, description="The text that it has already confirms it.")


class NewCell(NewText):
    row: int = Field(ge=0)
    col: int = Field(ge=0)


class TableChanges(_Strict):
    cells: list[NewCell] = Field([], max_length=MOST_CELLS)
    header_rows: int | None = Field(None, ge=0)


class TableCorrection(NamedTuple):
    table_id: str
    changes: TableChanges


class ElementCorrection(NamedTuple):
    page: int
    element: int  # an index into the page's
    text: str


Correction = TableCorrection | ElementCorrection


def corrected(result: Result, correction: Correction, original: Result, locale: str | None) -> Result:
    """Unapproved, and with no extraction. Its cells are packed. `locale` is the option."""
    before = result
    if isinstance(correction, TableCorrection):
        result = _with_table(result, *correction)
    else:
        result = _with_element(result, *correction)
    by_number = {page.number: page for page in result.pages}
    tables = [
        table.model_copy(update={"needs_review": table.needs_review and has_gaps(table, by_number)})
        for table in result.tables
    ]
    doubts = [doubt for doubt in result.doubts if doubt.kind != "sum"]  # those that still fail are raised again
    may_swap = not result.engine.options.get("model_only")  # a reviewer's cell has no other reading left to take
    meant = with_meaning(
        result.pages, tables, doubts, _fields(result, original), locale, may_swap, packed, original.tables
    )
    result = result.model_copy(update=meant._asdict() | {"status": status_of(result.pages), "extraction": None})
    slips = typing_slips(original, before, result)
    for table in result.tables:
        table.needs_review |= any(doubt.table_id == table.id for doubt in slips)
    result.doubts = sorted([*result.doubts, *slips], key=lambda doubt: doubt.page)
    result.review = review_of(result.pages, result.tables, result.doubts)
    return result


def element_at(result: Result, number: int, index: int) -> tuple[Page, Element]:
    if not (page := next((page for page in result.pages if page.number == number), None)):
        raise NotThere("page", f"The result has no page {number}.")
    if index >= len(page.elements):
        raise NotThere("element", f"Page {number} has {len(page.elements)} elements. They are counted from 0.")
    return page, page.elements[index]


def _fields(result: Result, original: Result) -> list[LabelledValue]:
    """From the original's each time, so that one comes back when its cleared value is typed again."""
    fields = original.fields
    for old, new in zip(original.tables, result.tables, strict=True):
        for cell in old.cells if old.rows != new.rows else ():
            if (text := new.rows[cell.row][cell.col]) != cell.text:
                fields = after_change(fields, cell, text)
    for before, after in zip(original.pages, result.pages, strict=True):
        for was, now in zip(before.elements, after.elements, strict=True):
            if was.text and was.text != now.text:
                as_cell = Cell(row=0, col=0, text=was.text, page=before.number, bbox=was.bbox, **_REVIEWED)
                fields = after_change(fields, as_cell, now.text or "")
    return fields


def _with_table(result: Result, table_id: str, changes: TableChanges) -> Result:
    if not (table := next((table for table in result.tables if table.id == table_id), None)):
        raise NotThere("table", "The job has no such table. They are counted from t1.")
    header_rows = _header_rows(table, changes)
    rows, new = [[*row] for row in table.rows], dict[tuple[int, int], Cell]()
    for cell, text in _aimed_at(table, changes.cells):
        rows[cell.row][cell.col] = text = _checked(text, cell.text)
        update = {"text": text, "other_text": None, "model_text": None, **_REVIEWED}
        new[cell.row, cell.col] = cell.model_copy(update=update)
    doubts = _unsettled(result.doubts, table, new.values(), changes.header_rows)
    cells = packed(new.get((cell.row, cell.col), cell) for cell in table.cells)
    changed = table.model_copy(update={"rows": rows, "cells": cells, "header_rows": header_rows})
    tables = [changed if one is table else one for one in result.tables]
    return result.model_copy(update={"tables": tables, "doubts": doubts})


def _unsettled(doubts: list[Doubt], table: Table, corrected: Iterable[Cell], header_rows: int | None) -> list[Doubt]:
    seen = {place for cell in corrected for place in _places(cell)}
    head = None if header_rows is None else max(header_rows, table.header_rows)
    return [doubt for doubt in doubts if doubt.table_id != table.id or not _is_settled(doubt, seen, head)]


def _header_rows(table: Table, changes: TableChanges) -> int:
    if not changes.cells and changes.header_rows is None:
        raise BadCorrection("Send `cells`, `header_rows` or both.")
    header_rows = table.header_rows if changes.header_rows is None else changes.header_rows
    if header_rows > table.n_rows:
        raise BadCorrection(f"`header_rows` is {header_rows}, and the table has {table.n_rows} rows.")
    return header_rows


def _aimed_at(table: Table, changes: Sequence[NewCell]) -> list[tuple[Cell, str]]:
    texts: dict[tuple[int, int], str] = {}
    for one in changes:
        if one.row >= table.n_rows or one.col >= table.n_cols:
            size = f"The table has {table.n_rows} rows and {table.n_cols} columns, counted from 0"
            raise BadCorrection(f"{size}, so it has no row {one.row}, column {one.col}.")
        if (one.row, one.col) in texts:
            raise BadCorrection(f"`cells` has row {one.row}, column {one.col} twice.")
        texts[one.row, one.col] = one.text
    found = []
    for cell in table.cells if texts else ():
        corner, *covered = _places(cell)
        for row, col in texts.keys() & covered:
            merged = f"the merged cell at row {cell.row}, column {cell.col}"
            raise BadCorrection(f"Row {row}, column {col} is part of {merged}. Correct that one.")
        if corner in texts:
            found.append((cell, texts.pop(corner)))
    for row, col in texts:
        raise BadCorrection(f"The table has no cell at row {row}, column {col}.")
    return found


def _places(cell: Cell) -> list[tuple[int, int]]:
    return [(cell.row + down, cell.col + across) for down in range(cell.row_span) for across in range(cell.col_span)]


def _is_settled(doubt: Doubt, seen: set[tuple[int, int]], head: int | None) -> bool:
    """`head` is the rows that were or are the header, if the reviewer has said where it ends."""
    if (doubt.row, doubt.col) in seen:
        return True
    if head is None or doubt.kind != "structure":
        return False
    return "header" in doubt.detail or (doubt.row is not None and doubt.row < head)


def _checked(text: str, own: str) -> str:
    if text == own:
        return text
    text = text.replace("\r\n", "\n")
    if found := _CONTROL.search(text):
        raise BadCorrection(f"`text` has the control character U+{ord(found[0]):04X}.")
    return text


def _with_element(result: Result, number: int, index: int, text: str) -> Result:
    page, old = element_at(result, number, index)
    if old.text is None:
        advice = f" Correct the cells of {old.table_id}." if old.table_id else ""
        raise BadCorrection(f"The element is a {old.kind}, and has no text.{advice}")
    text = _checked(text, old.text)
    new = old.model_copy(update={"text": text, "spans": old.spans if text == old.text else [], **_REVIEWED})
    elements = [*page.elements[:index], new, *page.elements[index + 1 :]]
    changed = _without_disputes(page.model_copy(update={"elements": elements}), Box(*new.bbox))
    below = next((one.table_id for one in elements[index + 1 : index + 2]), None)
    update = {
        "pages": [changed if one is page else one for one in result.pages],
        "doubts": [doubt for doubt in result.doubts if not _is_answered(doubt, changed, new)],
        "tables": [
            one.model_copy(update={"title": text}) if one.id == below and one.title == old.text else one
            for one in result.tables
        ],
    }
    return result.model_copy(update=update)


def _without_disputes(page: Page, box: Box) -> Page:
    """A region that reaches into another passage that is still in dispute stays for that one."""
    others = [Box(*element.bbox) for element in page.elements if element.check == "disputed"]
    unread = [
        gap
        for gap in page.unread
        if gap.reason != "disputed" or not box.overlaps(Box(*gap.bbox)) or any(map(Box(*gap.bbox).overlaps, others))
    ]
    if unread or not page.unread:
        return page.model_copy(update={"unread": unread})
    status = "recovered" if any(attempt.round for attempt in page.attempts) else "clean"
    return page.model_copy(update={"unread": [], "status": status})


def _is_answered(doubt: Doubt, page: Page, element: Element) -> bool:
    """One about several passages, as a column of loose figures is, waits for the last of them."""
    if doubt.table_id or doubt.page != page.number or doubt.kind == "layout":
        return False
    box = Box(*doubt.bbox)
    about = [one for one in page.elements if Box(*one.bbox).holds(box) or box.holds(Box(*one.bbox))]
    is_last = doubt.kind == "text" or all(one.source == "reviewer" for one in about if one.text)
    return is_last and element in about
