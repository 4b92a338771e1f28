"""What a layout analyser makes of a page: where its tables and paragraphs are. It gives no text."""

from dataclasses import dataclass

from layout.boxes import Box
from layout.dialects.events import Kind
from layout.page.grids import Slot


@dataclass(frozen=True)
class Zone:
    kind: Kind
    box: Box
    cells: tuple[tuple[Slot, Box], ...] = ()
