"""Tables whose cells are known from their file: as blocks to typeset, and as they are declared in the PDF."""

import json
from collections.abc import Sequence
from dataclasses import astuple, dataclass, field
from typing import Any, NamedTuple

from layout.page.declared import DeclaredTable

DECLARED_KEY = "WhiteoutTables"  # in a page's dictionary


class Cell(NamedTuple):
    row: int
    col: int
    text: str
    row_span: int = 1
    col_span: int = 1
    is_value: bool = False  # a number or a date, which is set flush right and never wrapped
    is_bold: bool = False


@dataclass
class Table:
    cells: list[Cell] = field(default_factory=list)  # blank ones are left out
    header_rows: int | None = None  # None if the file does not show it


class Text(NamedTuple):
    text: str
    is_heading: bool = False


Block = Table | Text


def declare_tables(page: Any, tables: Sequence[DeclaredTable]) -> None:
    """Writes a page's tables into the PDF, so that they travel with it to whichever worker reads the page."""
    document = page.parent
    xref = document.get_new_xref()
    document.update_object(xref, "<<>>")
    document.update_stream(xref, json.dumps(list(map(astuple, tables))).encode())
    document.xref_set_key(page.xref, DECLARED_KEY, f"{xref} 0 R")


def declared_tables(page: Any) -> tuple[DeclaredTable, ...]:
    """Returns what `declare_tables` wrote. Call it only for a PDF that Whiteout drew."""
    kind, reference = page.parent.xref_get_key(page.xref, DECLARED_KEY)
    stored = json.loads(page.parent.xref_stream(int(reference.split()[0]))) if kind == "xref" else []
    return tuple(DeclaredTable(*table) for table in stored)
