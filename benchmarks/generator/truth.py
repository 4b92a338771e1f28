"""What is known about a printed document, and the forms of it that the scorers read."""

from collections import defaultdict
from collections.abc import Sequence
from dataclasses import asdict
from typing import Any

from benchmarks.generator.draft import Draft
from benchmarks.generator.faults import Fault
from benchmarks.generator.model import Table
from benchmarks.generator.printer import Printed

Json = dict[str, Any]


def describe(draft: Draft, tables: Sequence[Table], printed: Printed, fault: Fault | None) -> Json:
    """The body of NAME.truth.json. A sum or fault names a cell as `[id, row, col]`."""
    places = defaultdict(list)
    for measured in printed.cells:
        places[tuple(measured["at"])].append({key: measured[key] for key in ("page", "bbox", "text_bbox")})
    found: dict[str, list[Json]] = {"tables": [], "field_blocks": []}
    names = {}
    for index, table in enumerate(tables):
        group = found["field_blocks" if table.fields else "tables"]
        name = f"{'f' if table.fields else 't'}{len(group) + 1}"
        cells, repeated = [], []
        for r, c, cell in table.placed():
            names[cell] = [name, r, c]
            facts = {"row": r, "col": c, "row_span": cell.row_span, "col_span": cell.col_span, "text": cell.printed}
            first, *again = (
                facts | {"value": None if cell.value is None else f"{cell.value:f}"} | place
                for place in places[index, r, c]
            )
            cells.append(first)
            repeated += again
        parts = [part for part in printed.parts if part["table"] == index]
        group.append(
            {
                "id": name,
                "header_rows": table.header_rows,
                "row_roles": [row.role for row in table.rows],
                "columns": len(table.columns),
                "parts": [{"page": part["page"], "bbox": part["bbox"]} for part in parts],
                "style": asdict(table.style) | {"size": parts[0]["size"]},
                "cells": cells,
                "repeated_header": repeated,
            }
        )
    sums = [
        {
            "kind": working.kind,
            "holds": working.holds(),
            "cell": names[working.cell],
            "of": [names[cell] for cell in working.of],
            "minus": [names[cell] for cell in working.minus],
        }
        for working in draft.sums
    ]
    return {
        "locale": draft.locale.tag,
        "formats": asdict(draft.formats),
        "theme": asdict(draft.theme),
        "pages": printed.pages,
        **found,
        "sums": sums,
        "fault": fault and {"cell": names[fault.cell], "printed": fault.cell.printed, "right": fault.right_text},
    }


def expectation(truth: Json) -> Json:
    """NAME.expect.json: each table as headings and rows, and each label with its value."""
    grids = []
    for table in truth["tables"]:
        head = [cell for cell in table["cells"] if cell["row"] < table["header_rows"] and cell["text"]]
        headings = [
            " ".join(cell["text"] for cell in head if cell["col"] <= c < cell["col"] + cell["col_span"])
            for c in range(table["columns"])
        ]
        grids.append({"headings": headings, "rows": _rows(table)[table["header_rows"] :]})
    pairs = [[label.rstrip(" :"), value] for block in truth["field_blocks"] for label, value in _rows(block)]
    return {"kind": truth["kind"], "picture": False, "grids": grids, "pairs": pairs, "labels": "generated"}


def cell_lists(truth: Json) -> list[list[list[int | str]]]:
    """NAME.tables.json: each table as a list of `[row, col, row_span, col_span, text]`."""
    keys = ("row", "col", "row_span", "col_span", "text")
    return [[[cell[key] for key in keys] for cell in table["cells"]] for table in truth["tables"]]


def _rows(table: Json) -> list[list[str]]:
    """The table's texts, with a spanning cell's in its first row and column."""
    rows = [[""] * table["columns"] for _ in table["row_roles"]]
    for cell in table["cells"]:
        rows[cell["row"]][cell["col"]] = cell["text"]
    return rows
