"""A rendered page as a plain value. Every box in it is in pixels of the upright image."""

from dataclasses import dataclass, field, replace
from typing import Literal

import numpy as np
from numpy.typing import NDArray

from layout.boxes import Box
from layout.page.frame import Frame

Pixels = NDArray[np.uint8]
WordSource = Literal["text_layer", "ocr"]

SURE_CONFIDENCE = 0.9  # OCR's confidence in a character
POOR_CONFIDENCE = 0.8  # likewise: print is seldom read with less, and handwriting seldom with more


@dataclass(frozen=True)
class Style:
    size: float = 0  # of the type, in pixels; OCR estimates it
    font: str = ""  # this and all below but `struck` come only from a text layer
    bold: bool = False
    italic: bool = False
    struck: bool = False
    mono: bool = False
    link: str = ""  # a web or mail address
    vertical: bool = False  # upright letters in a column, as in Japanese: the word's angle is 90

    @property
    def typeface(self) -> str:
        """Returns the font's name without the tag of its subset."""
        return self.font.rpartition("+")[2]


@dataclass(frozen=True, eq=False)
class Word:
    """A word on the page. Writing that nothing could read has no text and no source."""

    box: Box  # round its ink
    ink: int  # pixels
    text: str = ""
    source: WordSource | None = None
    style: Style = field(default_factory=Style)
    confidence: float | None = None  # OCR's, from 0 to 1
    unsure: bool = False  # a figure that a second reading by OCR did not settle
    other_text: str | None = None  # that reading, if it differs
    is_draft: bool = False  # a figure that OCR has read only the quick way, for a model's answer to confirm
    angle: float = 0  # degrees clockwise from upright
    mark: bool = False  # a bullet, a sign or an overlay: a model that leaves it out is not asked again
    overlay: bool = False  # a stamp or a watermark, which belongs to no table or paragraph
    in_margin: bool = False  # an overlay that is the numbers of the page's lines
    advice: str = ""  # for writing that OCR could not read: what to install so that it may
    line: int = -1  # shared by the words of one line of the text layer
    phrase: int = -1  # shared by words that stand close together on one line
    odd_digits: tuple[tuple[str, str], ...] = ()  # the font and code of each glyph that does not look like its digit

    @property
    def is_sure(self) -> bool:
        """Returns whether OCR read the word with high confidence."""
        return (self.confidence or 0) > SURE_CONFIDENCE and not self.unsure

    @property
    def is_illegible(self) -> bool:
        """Returns whether the word has no text, or OCR's text is too poor to count as evidence against a model's."""
        is_figure = any(map(str.isdigit, self.text)) and not any(map(str.isalpha, self.text))
        return not self.text or ((self.confidence or 1) < POOR_CONFIDENCE and (self.unsure or not is_figure))

    def without_text(self, mark: bool = False) -> "Word":
        return replace(
            self, text="", source=None, confidence=None, unsure=False, other_text=None, is_draft=False, mark=mark
        )


@dataclass(frozen=True)
class Rules:
    horizontal: tuple[Box, ...]
    vertical: tuple[Box, ...]


@dataclass(frozen=True)
class Leader:
    box: Box
    dots: int


@dataclass(frozen=True, eq=False)
class Raster:
    """A page as drawn. If a PDF has a text layer, `words` are its visible words, and `textless` is drawn without it."""

    image: Pixels  # RGB
    frame: Frame
    words: tuple[Word, ...] = ()
    textless: Pixels | None = None
    plain_fonts: frozenset[str] = frozenset()  # of the words: those whose letters look like their codes


@dataclass(frozen=True, eq=False)
class RenderedPage:
    image: Pixels  # RGB
    writing: Pixels  # grey: the writing alone, dark on white, with no rules, leaders or shading
    frame: Frame
    glyph: float  # the height of a typical letter: the unit of most thresholds
    words: tuple[Word, ...]  # phrase by phrase, each in the order that it is read
    rules: Rules
    leaders: tuple[Leader, ...]
    pictures: tuple[Box, ...]  # logos, barcodes, signatures and other ink that is neither writing nor a rule

    @property
    def is_typed(self) -> bool:
        """Returns whether most of the page's words are from its text layer, and not from OCR."""
        return 2 * sum(word.source == "text_layer" for word in self.words) > len(self.words)

    @property
    def box(self) -> Box:
        return Box(0, 0, self.image.shape[1], self.image.shape[0])
