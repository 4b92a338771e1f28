"""Tables and paragraphs while they are being merged, still in pixels."""

from dataclasses import dataclass
from typing import NamedTuple

from layout.boxes import Box
from layout.dialects.events import Kind
from layout.matching.readings import Fragment, Passage
from layout.page.grids import Grid, Slot


class Part(NamedTuple):
    """A fragment, and the element that it came in."""

    fragment: Fragment
    passage: Passage


@dataclass(eq=False)
class DraftTable:
    box: Box
    cells: dict[Slot, list[Fragment]]  # a blank cell has no fragments
    grid: Grid | None = None  # where the page's rules give the cells


@dataclass(eq=False)
class DraftText:
    kind: Kind
    box: Box
    fragment: Fragment | None  # a picture has none
