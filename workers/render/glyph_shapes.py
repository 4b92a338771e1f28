"""Compares the digits and signs of a text layer with their usual shapes, since a font may give them wrong codes."""

import re
import string
from collections import defaultdict
from collections.abc import Sequence
from functools import cache
from itertools import groupby, pairwise

import cv2
import numpy as np
import pymupdf
from numpy.typing import NDArray

from layout.page.rendered import Pixels
from workers.render.letters import GAP, UNKNOWN, LayerLine, Letter

CHARACTERS = string.digits + "+=±×÷<>"
PATTERN_FONTS = ("helv", "hebo", "heit", "tiro", "tibo", "tiit", "cour", "cobo")
PATTERN_SIZE = (12, 16)  # pixels
MIN_DIGIT_LIKENESS, MIN_SIGN_LIKENESS = 0.5, 0.8  # the correlation of a glyph with a pattern
MIN_HEIGHT = 12  # pixels, of type that is large enough to judge
MIN_WORD_LETTERS = 3  # in a row, which a font of signs does not write
MIN_SIGN_WIDTH = 0.35  # of its type's height
# The codes that fonts of maths signs use. A letter may stand for a minus too, but an x or a t looks like other signs.
_SIGN_CODE = re.compile("[0-9,.\xbc-\xff]")
_MINUS_CODE = re.compile(f"[!-,./0-9A-Za-z\xbc-\xff{UNKNOWN}]")

Glyph = tuple[str, str]  # a font, and a code in it


def restore_signs(lines: Sequence[LayerLine], ink: Pixels) -> list[LayerLine]:
    """Gives the glyphs of fonts that write no words the signs they show. A space before a figure may be a minus."""
    runs = (groupby(line.letters, lambda x: x.text.strip() and x.style.font) for line in lines)
    text_fonts = {font for line in runs for font, run in line if len(list(run)) >= MIN_WORD_LETTERS}
    no_signs: set[Glyph] = set()

    def restored(letter: Letter, following: Letter, angle: float) -> Letter:
        text, font, sign = letter.text, letter.style.font, ""
        if text.isspace():
            sign = "-" * (text != GAP and following.text.isdecimal() and _is_minus(_shape(letter, angle, ink)))
        elif font not in text_fonts and (font, text) not in no_signs and _MINUS_CODE.fullmatch(text):
            shape = _shape(letter, angle, ink)
            sign = "-" if _is_minus(shape) else _sign(shape) if _SIGN_CODE.fullmatch(text) else ""
            if not sign:
                no_signs.add((font, text))
        return letter._replace(text=sign) if sign else letter

    return [
        line._replace(letters=[restored(a, b, line.angle) for a, b in pairwise([*line.letters, line.letters[-1]])])
        if not (line.angle % 90 or line.letters[0].style.vertical)
        else line
        for line in lines
    ]


def misshapen_digits(lines: Sequence[LayerLine], ink: Pixels) -> set[Glyph]:
    """Returns the digits that look more like something else, for OCR to check. The largest print of each is judged."""
    prints: dict[Glyph, list[tuple[Letter, float]]] = defaultdict(list)
    for line in lines:
        for letter in line.letters if not line.angle % 90 else ():
            if "0" <= letter.text <= "9" and len(letter.text) == 1 and not letter.style.vertical:
                prints[letter.style.font, letter.text].append((letter, line.angle))
    shapes = {glyph: _shape(*max(own, key=lambda pair: round(pair[0].box.area)), ink) for glyph, own in prints.items()}
    judged = {glyph: _likest(shape) for glyph, shape in shapes.items() if len(shape) >= MIN_HEIGHT and shape.any()}
    return {glyph for glyph, (shown, likeness) in judged.items() if shown != glyph[1] or likeness < MIN_DIGIT_LIKENESS}


def _shape(letter: Letter, angle: float, ink: Pixels) -> Pixels:
    """Returns the ink in a letter's box, upright."""
    return np.rot90(ink[letter.box.pixels], int(angle // 90)) if angle else ink[letter.box.pixels]


def _is_minus(shape: Pixels) -> bool:
    """Returns whether the ink is one thin bar at half the type's height."""
    side = round(0.25 * shape.shape[1])
    middle = shape[:, side : shape.shape[1] - side]  # its neighbours may reach into its box
    rows = np.flatnonzero(middle.any(axis=1))
    is_bar = 0 < len(rows) < 0.2 * len(shape) and rows[-1] - rows[0] < len(rows) and middle[rows].mean() > 0.8
    is_alone = shape.sum() < 1.2 * shape[rows].sum()  # an H has such a bar too
    return bool(is_bar and is_alone and 0.35 * len(shape) < rows[0] and rows[-1] < 0.7 * len(shape))


def _sign(shape: Pixels) -> str:
    """Returns the sign that the ink plainly is, or else nothing."""
    if len(shape) < MIN_HEIGHT or shape.any(axis=0).sum() < MIN_SIGN_WIDTH * len(shape):
        return ""
    shown, likeness = _likest(shape)
    return shown if likeness > MIN_SIGN_LIKENESS and not shown.isdecimal() else ""


def _likest(shape: Pixels) -> tuple[str, float]:
    """Returns the character whose pattern is most like the ink, and their correlation."""
    likeness = (_patterns() @ _normalised(shape)).max(axis=1)
    return CHARACTERS[likeness.argmax()], float(likeness.max())


@cache
def _patterns() -> NDArray[np.float32]:
    """Returns each character as it is drawn in each of PDF's standard fonts."""
    side = 32
    page = pymupdf.open().new_page(width=side * len(PATTERN_FONTS), height=side * len(CHARACTERS))
    for col, font in enumerate(PATTERN_FONTS):
        page.insert_text((side * col + 4, side - 6), list(CHARACTERS), fontsize=28, fontname=font, lineheight=side / 28)
    grey = np.frombuffer(page.get_pixmap(colorspace=pymupdf.csGRAY).samples, np.uint8)
    tiles = (grey < 192).view(np.uint8).reshape(len(CHARACTERS), side, len(PATTERN_FONTS), side).swapaxes(1, 2)
    return np.array([[_normalised(tile) for tile in row] for row in tiles])


def _normalised(shape: Pixels) -> NDArray[np.float32]:
    """Returns a shape at a fixed size, as a vector whose product with another is their correlation."""
    x, y, width, height = cv2.boundingRect(np.ascontiguousarray(shape))
    side = max(0, round(0.3 * height - width / 2))  # a 1 stays narrow
    own = np.pad(shape[y : y + height, x : x + width], ((0, 0), (side, side))).astype(np.float32)
    levels = cv2.blur(cv2.resize(own, PATTERN_SIZE, interpolation=cv2.INTER_AREA), (2, 2)).ravel()
    levels -= levels.mean()
    return np.asarray(levels / max(float(np.linalg.norm(levels)), 1e-6), np.float32)
