"""A table whose rows and columns are stated by its file, such as a workbook, and need not be found."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Literal, get_args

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
