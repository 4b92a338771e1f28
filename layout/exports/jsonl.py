"""One table row a line, each complete in itself, for loading into a database."""

import json
from collections import defaultdict
from collections.abc import Iterator

from layout.exports.numbers import Number, numbers
from layout.exports.reading import disputed, headings
from layout.result import Result, Table

_LINE_ENDS = {code: f"\\u{code:04x}" for code in (0x85, 0x2028, 0x2029)}  # JSON allows them, and readers split on them


def to_jsonl(result: Result) -> bytes:
    about = {"file": result.file.name, "sha256": result.file.sha256, "status": result.status}
    lines = (json.dumps(about | row, ensure_ascii=False) for table in result.tables for row in _rows(table))
    return "".join(f"{line.translate(_LINE_ENDS)}\n" for line in lines).encode(errors="replace")


def _rows(table: Table) -> Iterator[dict[str, object]]:
    names, values = _names(table), numbers(table)
    pages = {row: cell.page for cell in table.cells for row in range(cell.row, cell.row + cell.row_span)}
    doubts = defaultdict(list)
    for cell in disputed(table):
        doubts[cell.row].append(names[cell.col])
    for row, texts in enumerate(table.rows):
        yield {
            "table_id": table.id,
            "title": table.title,
            "page": pages.get(row, table.regions[0].page),
            "row": row,
            "header": row < table.header_rows,
            "cells": texts,
            "values": dict(zip(names, texts, strict=True)),
            "numbers": {name: _plain(values[row, col]) for col, name in enumerate(names) if (row, col) in values},
            "disputed": doubts[row],
            "needs_review": table.needs_review,
        }


def _plain(number: Number) -> int | float:
    return float(number.value) if number.decimals or number.after == "%" else int(number.value)


def _names(table: Table) -> list[str]:
    """No two alike, so that no value hides another."""
    names: dict[str, None] = {}
    for number, heading in enumerate(headings(table), 1):
        name = heading or f"column_{number}"
        while name in names:
            name = f"{name}_{number}"
        names[name] = None
    return list(names)
