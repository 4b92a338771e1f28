"""A rendered page as a plain value. Every box in it is in pixels of the upright image."""

from dataclasses import dataclass
from typing import Literal

import numpy as np
from numpy.typing import NDArray

from layout.boxes import Box

Pixels = NDArray[np.uint8]
Witness = Literal["text_layer", "ocr"]
Unit = Literal["pt", "px"]


@dataclass(frozen=True, eq=False)
class Word:
    """A word of ink. `text` is a second reading of it, empty where there is no sure one."""

    box: Box
    ink: int  # pixels
    phrase: int  # words that stand close together on one line share this
    text: str = ""
    witness: Witness | None = None
    mark: bool = False  # a bullet, a dash or a sign: kept if the model gives it, not missed if not


@dataclass(frozen=True)
class Rules:
    horizontal: tuple[Box, ...]
    vertical: tuple[Box, ...]


@dataclass(frozen=True)
class Leader:
    box: Box
    dots: int


@dataclass(frozen=True, eq=False)
class Frame:
    """The page as a viewer shows it, and the way back to it from the upright image."""

    width: float
    height: float
    unit: Unit
    from_pixels: NDArray[np.float64]  # 2 x 3, affine
    is_damaged: bool = False  # some of what it draws could not be decoded

    def place(self, box: Box) -> Box:
        (x0, x1), (y0, y1) = (
            sorted([a * x + b * y + c for x in box[0::2] for y in box[1::2]])[::3]
            for a, b, c in self.from_pixels.tolist()
        )
        placed = Box(x0, y0, x1, y1).clipped(Box(0, 0, self.width, self.height))
        return Box(*(round(float(side), 2) for side in placed))


@dataclass(frozen=True, eq=False)
class Sheet:
    image: Pixels  # RGB
    writing: Pixels  # grey: the writing alone, dark on white, with no rules, leaders or shading
    frame: Frame
    glyph: float  # the height of a typical letter: the unit of most thresholds
    words: tuple[Word, ...]  # phrase by phrase, each in the order that it is read
    rules: Rules
    leaders: tuple[Leader, ...]
    art: tuple[Box, ...]  # ink that is neither writing nor a rule

    @property
    def is_typed(self) -> bool:
        """Whether the PDF's own text has all of the writing."""
        return all(word.witness == "text_layer" for word in self.words if not word.mark)

    @property
    def box(self) -> Box:
        return Box(0, 0, self.image.shape[1], self.image.shape[0])
