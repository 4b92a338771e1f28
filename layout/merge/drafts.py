"""Tables and paragraphs while they are being merged, still in pixels."""

from dataclasses import dataclass
from typing import NamedTuple

from layout.boxes import Box
from layout.dialects.events import Kind
from layout.matching.readings import Fragment, Passage
from layout.merge.cells import Cells
from layout.page.grids import Grid


class Part(NamedTuple):
    """A fragment, and the element that it came in."""

    fragment: Fragment
    passage: Passage


@dataclass(eq=False)
class DraftTable:
    cells: Cells  # a blank cell has no fragments
    grid: Grid
    is_ruled: bool  # whether the page's rules gave the grid
    header_rows: int = 0  # where the rules say

    @property
    def box(self) -> Box:
        return self.grid.box


@dataclass(eq=False)
class DraftText:
    kind: Kind
    box: Box
    fragment: Fragment | None  # a picture has none
