"""What a document's stitched tables mean: their locale, each cell's and field's value, and their arithmetic."""

from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from typing import Any, NamedTuple

from layout.boxes import Box
from layout.result import Cell, Doubt, LabelledValue, Page, Table
from layout.semantics.arithmetic.audit import Audit, audit
from layout.semantics.fields.values import after_change, typed
from layout.storage.packed import disputed
from layout.text import locales
from layout.text.locales import Locale
from layout.text.values import as_json, meanings


class Meant(NamedTuple):
    locale: str | None
    tables: list[Table]
    doubts: list[Doubt]
    fields: list[LabelledValue]


def with_meaning(
    pages: Sequence[Page],
    tables: Sequence[Table],
    doubts: Sequence[Doubt],
    fields: Sequence[LabelledValue],
    tag: str | None,
    may_swap: bool,
    keep: Callable[[Iterable[Cell]], list[Cell]] = list,
    as_read: Sequence[Table] = (),
) -> Meant:
    """`tag` is the option `locale`. Unless `may_swap`, no cell's text gives way to its other reading.

    `as_read` are the tables before any correction.
    """
    prose = [element.text for page in pages for element in page.elements if element.text]
    locale = (
        locales.given(tag)
        if tag
        else locales.shown_by(prose + [text for one in tables for row in one.rows for text in row])
    )
    found = audit(tables, doubts, prose, locale.shown.over(locale.usual).mark, may_swap, as_read)
    doubted, relieved = {doubt.table_id for doubt in found.doubts}, {place[0] for place in found.settled}
    by_number, done = {page.number: page for page in pages}, []
    for index, table in enumerate(tables):
        rows = _rows(table, index, found)
        for cell in table.cells if index in relieved else ():
            if cell.text != (text := rows[cell.row][cell.col]):
                fields = after_change(fields, cell, text)
        cells = keep(_filled(table, rows, index, found, locale))
        table = table.model_copy(update={"rows": rows, "cells": cells, "sums": found.sums[index]})
        if index in relieved:
            table.needs_review = has_gaps(table, by_number)
        table.needs_review |= table.id in doubted
        done.append(table)
    return Meant(locale.tag, done, sorted(found.doubts, key=lambda doubt: doubt.page), typed(fields, locale))


def _rows(table: Table, index: int, found: Audit) -> list[list[str]]:
    """With the other readings that the sums chose."""
    return [
        [found.texts.get((index, row, col), text) for col, text in enumerate(texts)]
        for row, texts in enumerate(table.rows)
    ]


def has_gaps(table: Table, pages: Mapping[int, Page]) -> bool:
    """Whether it needs review for more than its doubts: for unread writing, or a disputed cell."""
    is_torn = any(Box(*one.bbox).overlaps(Box(*gap.bbox)) for one in table.regions for gap in pages[one.page].unread)
    return is_torn or any(disputed(table.cells))


def _filled(table: Table, rows: list[list[str]], index: int, found: Audit, locale: Locale) -> Iterator[Cell]:
    """Copies, since the cells are still their pages'."""
    values = meanings(rows, table.header_rows, locale)
    for cell in table.cells:
        place, changes = (index, cell.row, cell.col), dict[str, Any]()
        if meaning := values.get(place[1:]):
            changes = {"value": as_json(meaning.value), "unit": meaning.unit}
        elif cell.value is not None:  # from before a correction
            changes = {"value": None, "unit": None}
        if place in found.settled:
            changes |= _settled(cell, rows[cell.row][cell.col])
        yield cell.model_copy(update=changes) if changes else cell


def _settled(cell: Cell, text: str) -> dict[str, Any]:
    """In a dispute, one reading is the model's and the other is OCR's."""
    if cell.check != "disputed":
        return {"text": text}
    changes: dict[str, Any] = {"text": text, "check": "confirmed", "other_text": None}
    if text != cell.text:
        changes |= {"source": "ocr" if cell.source == "model" else "model", "confidence": None}
    return changes
