"""What every dialect is parsed into as it streams."""

from __future__ import annotations

from dataclasses import dataclass
from typing import TYPE_CHECKING, Literal, Protocol

from layout.result import ElementKind

if TYPE_CHECKING:  # the settings load the dialects, and must not wait for NumPy
    from layout.boxes import Box


@dataclass(frozen=True)
class Open:
    """An element begins, and the one before it ends. `box` is in fractions of the image sent."""

    kind: ElementKind
    box: Box | None = None


@dataclass(frozen=True)
class Close:
    pass


@dataclass(frozen=True)
class Text:
    text: str


@dataclass(frozen=True)
class Cell:
    """A cell begins. OTSL gives a span as further cells that `join` the one to their left or above."""

    header: bool = False
    row_span: int = 1
    col_span: int = 1
    join: Literal["left", "up", "both"] | None = None


@dataclass(frozen=True)
class RowEnd:
    pass


@dataclass(frozen=True)
class HeaderEnd:
    """The rows so far were the header."""


Event = Open | Close | Text | Cell | RowEnd | HeaderEnd


class Parser(Protocol):
    @property
    def is_aside(self) -> bool:
        """Whether the answer is now in a part that does not claim to be on the page, as a style sheet does not."""

    def push(self, text: str) -> list[Event]:
        """The events that `text` completes, however the answer is split into pushes."""

    def finish(self) -> list[Event]:
        """The events still held back when the model stops by itself."""
