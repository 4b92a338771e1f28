"""Compares the glyphs of a text layer with their usual shapes, since a font may give them wrong codes."""

import re
import string
from collections import Counter, defaultdict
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
ALPHANUMERIC = string.digits + string.ascii_letters
PATTERN_FONTS = ("helv", "hebo", "heit", "tiro", "tibo", "tiit", "cour", "cobo")
PATTERN_SIZE = (12, 16)  # pixels
MIN_DIGIT_LIKENESS, MIN_SIGN_LIKENESS = 0.5, 0.8  # the correlation of a glyph with a pattern
MIN_LETTER_LIKENESS = 0.6  # likewise
MIN_PLAIN_GLYPHS, ENOUGH_PLAIN_GLYPHS = 3, 6  # that look like their codes: with no other, and with a few others
MAX_ODD_GLYPHS = 2
MIN_HEIGHT = 12  # pixels, of type that is large enough to judge
MIN_WORD_LETTERS = 3  # in a row, which a font of signs does not write
MIN_SIGN_WIDTH = 0.35  # of its type's height
# The codes that fonts of maths signs use. A letter may stand for a minus too, but an x or a t looks like other signs.
_SIGN_CODE = re.compile("[0-9,.\xbc-\xff]")
_MINUS_CODE = re.compile(f"[!-,./0-9A-Za-z\xbc-\xff{UNKNOWN}]")
_ALIKE = str.maketrans("0i1", "oll")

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


def plain_fonts(lines: Sequence[LayerLine], ink: Pixels) -> frozenset[str]:
    """Returns the fonts whose commonest letters look like their codes, so that OCR need not check them."""
    prints: dict[str, list[tuple[Letter, float]]] = defaultdict(list)
    for line in lines:
        for letter in line.letters if not (line.angle % 90 or line.letters[0].style.vertical) else ():
            if not letter.text.isspace():
                prints[letter.style.font].append((letter, line.angle))
    return frozenset(font for font, own in prints.items() if _is_plain(own, ink))


def _is_plain(prints: Sequence[tuple[Letter, float]], ink: Pixels) -> bool:
    """Returns whether a font's glyphs look like their codes. Digits come last: they may be right in a garbled font."""
    counts, samples = Counter(letter.text for letter, _ in prints), {pair[0].text: pair for pair in prints}
    codes = sorted(filter(str.isalnum, counts), key=lambda code: (code.isdigit(), -counts[code]))
    if 2 * len(codes) < len(counts):  # its letters may have the codes of signs
        return False
    plain = odd = 0
    for code in codes:
        if _looks_like(code, _shape(*samples[code], ink)):
            plain += 1
        else:
            odd += 1
        if odd > MAX_ODD_GLYPHS or (odd and code.isdigit()):
            return False
        if plain == ENOUGH_PLAIN_GLYPHS:
            return True
    return plain >= MIN_PLAIN_GLYPHS and not odd


def _looks_like(code: str, shape: Pixels) -> bool:
    if code not in ALPHANUMERIC or len(shape) < MIN_HEIGHT or not shape.any():
        return False
    shown, likeness = _likest(shape, ALPHANUMERIC)
    return likeness > MIN_LETTER_LIKENESS and shown.lower().translate(_ALIKE) == code.lower().translate(_ALIKE)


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


def _likest(shape: Pixels, characters: str = CHARACTERS) -> tuple[str, float]:
    """Returns the character whose pattern is most like the ink, and their correlation."""
    likeness = (_patterns(characters) @ _normalised(shape)).max(axis=1)
    return characters[likeness.argmax()], float(likeness.max())


@cache
def _patterns(characters: str) -> NDArray[np.float32]:
    """Returns each character as it is drawn in each of PDF's standard fonts."""
    side = 40
    page = pymupdf.open().new_page(width=side * len(PATTERN_FONTS), height=side * len(characters))
    for col, font in enumerate(PATTERN_FONTS):
        page.insert_text(
            (side * col + 4, side - 10), list(characters), fontsize=28, fontname=font, lineheight=side / 28
        )
    grey = np.frombuffer(page.get_pixmap(colorspace=pymupdf.csGRAY).samples, np.uint8)
    tiles = (grey < 192).view(np.uint8).reshape(len(characters), side, len(PATTERN_FONTS), side).swapaxes(1, 2)
    return np.array([[_normalised(tile) for tile in row] for row in tiles])


def _normalised(shape: Pixels) -> NDArray[np.float32]:
    """Returns a shape at a fixed size, as a vector whose product with another is their correlation."""
    x, y, width, height = cv2.boundingRect(np.ascontiguousarray(shape))
    side = max(0, round(0.3 * height - width / 2))  # a 1 stays narrow
    own = np.zeros((height, width + 2 * side), np.float32)
    own[:, side : side + width] = shape[y : y + height, x : x + width]
    levels = cv2.blur(cv2.resize(own, PATTERN_SIZE, interpolation=cv2.INTER_AREA), (2, 2)).ravel()
    levels -= levels.mean()
    return np.asarray(levels / max(float(np.linalg.norm(levels)), 1e-6), np.float32)
