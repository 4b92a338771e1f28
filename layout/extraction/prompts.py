"""What the model is shown and asked."""

import json
from collections.abc import Collection, Iterator, Sequence
from typing import Any

from layout.extraction.document import Document, Row, SourceGrid
from layout.extraction.rows import item_rows, sample_rows
from layout.extraction.schema_tree import Path, Shape

MAX_WINDOW_CHARS = 12_000  # of the document in one request: some 6,000 tokens, where it is all figures
MAX_HEADER_ROWS, MAX_TITLE_CHARS = 8, 300
RULES = (
    "Copy each value from the document as it is printed, and write a number as a JSON number. "
    "Write null for what the document does not say. Do not calculate or guess."
)
FIELDS = "Fill in the fields from the document."
FIELDS_AGAIN = "Fill in the fields from the document. Keep each value short, and close the JSON."
ITEMS = "List the items that the document has, in its order, each once."
MORE_ITEMS = "This is the rest of the document. List the items that it has, in its order, each once."
ITEMS_AGAIN = "List each of the document's items once, in its order. After the last, close the JSON."
ROWS = "Write one item for each of these rows that is one, in their order."
MORE_ROWS = "These rows have no item yet. Write one for each that is one, in their order."


def abridged(document: Document, grids: Collection[SourceGrid]) -> list[Row]:
    """Returns the document's rows, with only a sample of the items of `grids`."""
    hidden = {row for grid in grids for row in set(item_rows(grid)).difference(sample_rows(grid))}
    return [row for row in document.rows if row.cells and row not in hidden and not row.is_header]


def with_title(document: Document, grid: SourceGrid, rows: Sequence[Row]) -> list[Row]:
    """Returns rows of a table, after the paragraph above it, which may say what the table is."""
    before = document.rows[max(0, grid.rows[0].order - MAX_HEADER_ROWS) : grid.rows[0].order]
    above = [row for row in before if row.cells and not row.is_header][-1:]
    return [*(row for row in above if not row.grid and len(_line(row)) <= MAX_TITLE_CHARS), *rows]


def windows(rows: Sequence[Row]) -> Iterator[list[Row]]:
    """Splits rows into runs that each fit in one request."""
    window: list[Row] = []
    size = 0
    for row in rows:
        length = len(_line(row))
        if window and size + length > MAX_WINDOW_CHARS:
            yield window
            window, size = [], 0
        window.append(row)
        size += length
    if window:
        yield window


def prompt(rows: Sequence[Row], task: str, schema: dict[str, Any]) -> str:
    """Returns a request's text. The document comes first, so that a server's cache of it serves each question."""
    text, compact = "\n".join(_lines(rows)).strip(), json.dumps(schema, ensure_ascii=False, separators=(",", ":"))
    return f"<document>\n{text}\n</document>\n\n{task}\nAnswer with JSON that fits this JSON Schema:\n{compact}"


def columns_task(array: Shape) -> str:
    called = f"`{array.name}`" if array.name else "the list"
    return (
        f"The rows of this table are to be copied into {called}. {array.description}\n"
        f"In `columns`, name the column that holds each field, or null if none does. In `rows`, say whether all of "
        f"the table's rows belong in {called}, or some, or none."
    )


def columns_schema(item: Shape, grid: SourceGrid) -> dict[str, Any]:
    choice = {"type": ["string", "null"], "enum": [*column_names(grid), None]}
    fields = {
        field_name(path): choice | ({"description": shape.description} if shape.description else {})
        for path, shape in item.leaves()
    }
    return _object({"columns": _object(fields), "rows": {"type": "string", "enum": ["all", "some", "none"]}})


def field_name(path: Path) -> str:
    return ".".join(path) or "value"


def column_names(grid: SourceGrid) -> list[str]:
    """Returns a distinct name for each column."""
    return [
        header if header and grid.headers.count(header) == 1 else f"{header} (column {col + 1})".strip()
        for col, header in enumerate(grid.headers)
    ]


def _object(properties: dict[str, Any]) -> dict[str, Any]:
    return {"type": "object", "properties": properties, "required": list(properties), "additionalProperties": False}


def _lines(rows: Sequence[Row]) -> Iterator[str]:
    grid = None
    for row in rows:
        if row.grid is not grid:
            grid = row.grid
            yield ""
            if grid and any(grid.headers):
                yield _markdown_row(grid.headers)
                yield _markdown_row(["---"] * len(grid.headers))
        yield _line(row)


def _line(row: Row) -> str:
    if row.grid and not row.grid.is_list:
        return _markdown_row([row.cells[col].text if col in row.cells else "" for col in range(len(row.grid.headers))])
    return ("- " if row.grid else "") + " | ".join(span.text for span in row.cells.values())


def _markdown_row(texts: Sequence[str]) -> str:
    return f"| {' | '.join(texts)} |"
