"""The steps that give a document its meaning. They run when it is assembled, and again after each correction."""

from collections.abc import Callable, Sequence
from functools import partial
from typing import Any, NamedTuple

from layout.result import Cell, Result, Table
from layout.semantics.arithmetic.audit import audit
from layout.semantics.bundles import split_by_document, with_parts
from layout.semantics.fields.values import update_fields, with_typed_values
from layout.semantics.review import has_unread_or_disputed, with_review
from layout.storage.packed import cells_at, map_cells
from layout.text import locales
from layout.text.edits import moved_phrases
from layout.text.locales import DocumentLocale
from layout.text.values import as_json, typed_values


class StepContext(NamedTuple):
    locale: DocumentLocale
    as_read: Sequence[Table] | None  # the same tables with the texts that were read, if they have been corrected since


def interpret(result: Result, tag: str | None, as_read: Sequence[Table] | None = None) -> Result:
    """Returns the result after all the `STEPS`, which each document takes alone. `tag` is the option `locale`."""
    earlier, parts = {table.id: table for table in as_read or ()}, []
    for part in split_by_document(result):
        locale = locale_of(part, tag)
        context = StepContext(locale, None if as_read is None else [earlier[table.id] for table in part.tables])
        part = part.model_copy(update={"locale": locale.tag})
        for step in STEPS:
            part = step(part, context)
        parts.append(part)
    return with_review(with_parts(result, parts))


def locale_of(result: Result, tag: str | None) -> DocumentLocale:
    """Returns the locale that the option names, or else the one that the result's text shows."""
    cell_texts = (text for table in result.tables for row in table.rows for text in row)
    return locales.locale_from_option(tag) if tag else locales.detect_locale([*_prose(result), *cell_texts])


def _check_arithmetic(result: Result, context: StepContext) -> Result:
    """Finds each table's sums, raises a doubt for one that fails, and settles the readings that they decide."""
    locale, as_read = context
    doubts = [doubt for doubt in result.doubts if doubt.kind != "sum" or as_read is None]  # they are raised anew
    may_swap = not result.engine.options.get("model_only")  # a reviewer's cell has no other reading left to take
    mark = locale.observed.with_defaults(locale.usual).decimal_mark
    found = audit(result.tables, doubts, _prose(result), mark, may_swap, as_read or ())
    tables = [table.model_copy(update={"sums": sums}) for table, sums in zip(result.tables, found.sums, strict=True)]
    fields = result.fields
    for index in sorted({place[0] for place in found.settled}):
        table = tables[index]
        texts = {(r, c): found.texts.get((n, r, c), table.rows[r][c]) for n, r, c in found.settled if n == index}
        table.rows = [[*row] for row in table.rows]
        for cell in cells_at(table.cells, texts):
            table.rows[cell.row][cell.col] = text = texts[cell.row, cell.col]
            fields = fields if text == cell.text else update_fields(fields, cell, text)
        table.cells = map_cells(partial(_settle, table), table.cells, texts)
        table.needs_review = has_unread_or_disputed(table, result)
    doubts = sorted(found.doubts, key=lambda doubt: doubt.page)
    return result.model_copy(update={"tables": tables, "doubts": doubts, "fields": fields})


def _parse_cells(result: Result, context: StepContext) -> Result:
    return result.model_copy(update={"tables": [_with_values(table, context.locale) for table in result.tables]})


def _parse_fields(result: Result, context: StepContext) -> Result:
    return result.model_copy(update={"fields": with_typed_values(result.fields, context.locale)})


STEPS: list[Callable[[Result, StepContext], Result]] = [
    _check_arithmetic,
    _parse_cells,
    _parse_fields,
]


def _prose(result: Result) -> list[str]:
    return [element.text for page in result.pages for element in page.elements if element.text]


def _settle(table: Table, cell: Cell) -> Cell:
    """Returns the cell with the table's text for it. In a dispute, one reading is the model's and the other OCR's."""
    changes: dict[str, Any] = {"text": table.rows[cell.row][cell.col]}
    changes["phrases"] = moved_phrases(cell.phrases, cell.text, changes["text"])
    if cell.check == "disputed":
        changes |= {"check": "confirmed", "other_text": None}
        if changes["text"] != cell.text:
            changes |= {"source": "ocr" if cell.source == "model" else "model", "confidence": None}
    return cell.model_copy(update=changes)


def _with_values(table: Table, locale: DocumentLocale) -> Table:
    values = typed_values(table.rows, table.header_rows, locale)

    def with_value(cell: Cell) -> Cell:
        meaning = values.get((cell.row, cell.col))
        value, unit = (as_json(meaning.value), meaning.unit) if meaning else (None, None)
        return (
            cell if (value, unit) == (cell.value, cell.unit) else cell.model_copy(update={"value": value, "unit": unit})
        )

    return table.model_copy(update={"cells": map_cells(with_value, table.cells)})
