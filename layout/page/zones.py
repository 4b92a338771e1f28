"""The regions that a layout model finds on a page, such as tables and paragraphs. They have no text."""

from dataclasses import dataclass

from layout.boxes import Box
from layout.page.grids import Slot
from layout.result import ElementKind


@dataclass(frozen=True)
class Zone:
    kind: ElementKind
    box: Box
    cells: tuple[tuple[Slot, Box], ...] = ()
    is_own: bool = False  # it is from our own layout model, which does not say where tables are
