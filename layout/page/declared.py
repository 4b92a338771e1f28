"""A table whose rows and columns are stated by its file, such as a workbook, and need not be found."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Literal, get_args

from layout.result import Page

# Each is also a proposal's `source`: a table's first part, a later part, and one that starts in the middle of a row.
Part = Literal["file", "file, continued", "file, row continued"]
PARTS = get_args(Part)


@dataclass(frozen=True)
class DeclaredTable:
    """The part of a table that is on one page, in the page's own unit."""

    xs: Sequence[float]
    ys: Sequence[float]
    cells: Sequence[tuple[int, int, int, int, str]]  # row, column, row span, column span and text
    header_rows: int | None  # None if the file does not show it
    part: Part


def declares_tables(pages: Sequence[Page]) -> bool:
    """Returns whether Whiteout drew these pages, of an Office file with tables or of an e-invoice."""
    return any(grid.source in PARTS for page in pages for grid in page.proposals)


def continues_table(page: Page) -> bool:
    """Returns whether a declared table runs on to this page from the one before."""
    return any(grid.source in PARTS[1:] for grid in page.proposals)
