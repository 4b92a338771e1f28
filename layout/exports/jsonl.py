"""One table row a line, each complete in itself, for loading into a database."""

import json
from collections import defaultdict
from collections.abc import Iterator

from layout.exports.numbers import Amount, amounts
from layout.exports.reading import column_names
from layout.result import Cell, Result, Table
from layout.semantics.notes import DISPUTED, Note, Notes

_LINE_ENDS = {code: f"\\u{code:04x}" for code in (0x85, 0x2028, 0x2029)}  # JSON allows them, and readers split on them
MOST_FIELDS = 100  # for a page, since each of its rows repeats them
Line = dict[str, object]


def to_jsonl(result: Result) -> Iterator[bytes]:
    about = {"file": result.file.name, "sha256": result.file.sha256, "status": result.status}
    notes = Notes(result)
    outside = {page.number: [_doubt(note) for note in notes.on(page) if not note.table] for page in result.pages}
    rows, fields = (row for table in result.tables for row in _rows(table, notes, outside)), _page_fields(result)
    lines = (json.dumps(about | row | {"page_fields": fields[row["page"]]}, ensure_ascii=False) for row in rows)
    return (f"{line.translate(_LINE_ENDS)}\n".encode(errors="replace") for line in lines)


def _rows(table: Table, notes: Notes, outside: dict[int, list[Line]]) -> Iterator[Line]:
    """`outside` has each page's doubts that are in no table."""
    names, amount_of = column_names(table), amounts(table)
    pages, values = dict[int, int](), dict[tuple[int, int], int | float]()
    noted: dict[int, list[tuple[str, Cell, Note]]] = defaultdict(list)
    for cell in table.cells:
        pages |= dict.fromkeys(range(cell.row, cell.row + cell.row_span), cell.page)
        noted[cell.row] += [(names[cell.col], cell, note) for note in notes.at(table, cell)]
        if amount := amount_of(cell):
            values[cell.row, cell.col] = _plain(amount)
    for row, texts in enumerate(table.rows):
        page = pages.get(row, table.regions[0].page)
        disputed = {name: cell.other_text for name, cell, note in noted[row] if note.kind == DISPUTED}
        doubts = [_doubt(note, name) for name, _, note in noted[row] if note.kind != DISPUTED]
        yield {
            "table_id": table.id,
            "title": table.title,
            "page": page,
            "row": row,
            "header": row < table.header_rows,
            "cells": texts,
            "values": dict(zip(names, texts, strict=True)),
            "numbers": {name: values[row, col] for col, name in enumerate(names) if (row, col) in values},
            "disputed": list(disputed),
            "other_values": {name: text for name, text in disputed.items() if text is not None},
            "doubts": doubts + [_doubt(note) for note in notes.of(table) if note.page.number == page],
            "page_doubts": outside[page],
            "needs_review": table.needs_review,
        }


def _page_fields(result: Result) -> dict[object, dict[str, str]]:
    """The first of each label on each page."""
    found: dict[object, dict[str, str]] = defaultdict(dict)
    for field in result.fields:
        if len(found[field.page]) < MOST_FIELDS:
            found[field.page].setdefault(field.label, field.value)
    return found


def _doubt(note: Note, column: str | None = None) -> Line:
    return {"kind": note.kind, "detail": note.detail, "column": column, "bbox": note.bbox}


def _plain(number: Amount) -> int | float:
    return float(number.value) if number.decimals or number.printed.is_percent else int(number.value)
