"""The events that every dialect is parsed into as it streams."""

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
class CellStart:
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


Event = Open | Close | Text | CellStart | RowEnd | HeaderEnd

OTSL_CELLS = {"fcel": CellStart(), "ecel": CellStart(), "lcel": CellStart(join="left")}
OTSL_CELLS |= {"ucel": CellStart(join="up"), "xcel": CellStart(join="both")}


class Parser(Protocol):
    @property
    def is_aside(self) -> bool:
        """Returns whether the answer is now in a part that is not the page's text, such as a style sheet."""

    def push(self, text: str) -> list[Event]:
        """Returns the events that `text` completes. They are the same however the answer is split into pushes."""

    def finish(self) -> list[Event]:
        """Returns the events that are still held back when the model stops by itself."""
