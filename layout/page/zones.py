"""What a layout analyser makes of a page: where its tables and paragraphs are. It gives no text."""

from dataclasses import dataclass

from layout.boxes import Box
from layout.page.grids import Slot
from layout.result import ElementKind


@dataclass(frozen=True)
class Zone:
    kind: ElementKind
    box: Box
    cells: tuple[tuple[Slot, Box], ...] = ()
