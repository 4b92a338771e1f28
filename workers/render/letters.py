"""Extracts the letters of a PDF page's text layer, line by line, with their boxes on its image."""

import math
import re
from collections.abc import Iterator
from itertools import pairwise
from typing import Any, NamedTuple

import pymupdf

from layout.boxes import Box
from layout.page.rendered import Style
from layout.page.ticks import EMPTY, TICKED

UNKNOWN = "\ufffd"  # for a glyph whose code says nothing
PAINTED = pymupdf.mupdf.FZ_STEXT_FILLED | pymupdf.mupdf.FZ_STEXT_STROKED
ASCENT, DESCENT = 0.78, 0.22  # of the type's size: a font's own figures may reach into the next line
ZERO_WIDTH, MAX_ADVANCE = 0.03, 1.2  # likewise, of a letter
VERTICAL_RISE = 0.88  # likewise: in a font for vertical writing, MuPDF starts a box at the baseline, not at the top
GAP = "\u2009"  # a space that is not in the file, but inferred from the gap
DIRECTION_MARKS = "\u061c\u200e\u200f\u202a-\u202e\u2066-\u2069"  # invisible; as ranges for a pattern
_DINGBATS = dict(zip("345678stlnuopqr", "✓✔✕✖✗✘▲▼•••" + 4 * EMPTY, strict=True))
# In these fonts a code is not the letter that it is elsewhere: in ZapfDingbats, 3 is a tick.
PICTURE_FONTS = {
    "dingbats": _DINGBATS,
    "zadb": _DINGBATS,
    "wingdings": dict(zip("üû", "✓✗", strict=True))
    | dict.fromkeys("xýþ", TICKED)
    | dict.fromkeys("¨opqr", EMPTY)
    | dict.fromkeys("§lnØ\x9f", "•"),
    "webdings": {"a": "✓", "c": EMPTY, "=": "•"},
}
SIGN_FONTS = {
    "symbol": {sign: sign for sign in "0123456789+=<>()[]%.,:;/!?&#"}
    | {"·": "•", "-": "−", "±": "±", "°": "°", "£": "≤", "³": "≥", "´": "×", "m": "μ"},  # noqa: RUF001
    "rupee": {"`": "₹"},
}
UNMAPPED = re.compile("[\x00-\x08\x0e-\x1f\x7f-\x9f\ud800-\uf8ff]")
_MONO = re.compile(r"mono(?!type)|courier|consol|menlo|cmtt|sftt|typewriter")  # few fonts set their own flag

# Two subsets of one typeface must be told apart, since only one of them may be garbled.
pymupdf.TOOLS.set_subset_fontnames(True)


class Letter(NamedTuple):
    text: str
    box: Box
    origin: tuple[float, float]  # on its baseline
    style: Style
    colour: int


class LayerLine(NamedTuple):
    letters: list[Letter]
    angle: float  # degrees clockwise


def extract_lines(drawing: Any, scale: float) -> list[LayerLine]:
    """Returns the lines in a page's display list. Text that is not painted is someone's OCR, and is left out."""

    def text_page(flags: int) -> Any:
        return pymupdf.TextPage(drawing.get_textpage(flags | pymupdf.TEXT_IGNORE_ACTUALTEXT))

    clipped, unclipped = text_page(pymupdf.TEXT_CLIP), text_page(0)
    lines = list(_lines(clipped, scale))
    if clipped.extractText() == unclipped.extractText():
        return lines
    # Text that its cell clips ends there, even if the next cell's text touches it.
    kept = {letter.origin for line in lines for letter in line.letters if letter.text != GAP}
    pairs = (pair for line in _lines(unclipped, scale) for pair in pairwise(line.letters))
    ends = {a.origin for a, b in pairs if b.text != GAP and b.origin not in kept}
    return [line._replace(letters=list(_add_spaces(line.letters, ends))) for line in lines]


def _add_spaces(letters: list[Letter], ends: set[tuple[float, float]]) -> Iterator[Letter]:
    for letter in letters:
        yield letter
        if letter.origin in ends:
            yield letter._replace(text=" ", box=letter.box._replace(x0=letter.box.x1))


def _lines(text: Any, scale: float) -> Iterator[LayerLine]:
    for block in text.extractRAWDICT()["blocks"]:
        for line in block.get("lines", ()):
            angle = round(math.degrees(math.atan2(line["dir"][1], line["dir"][0]))) % 360
            spans = [span for span in line["spans"] if span["char_flags"] & PAINTED and span["alpha"]]
            if letters := [letter for span in spans for letter in _letters(span, scale, angle, line["wmode"] == 1)]:
                yield LayerLine(letters if angle else _drop_empty_spaces(_widen_points(letters)), angle)


def _widen_points(letters: list[Letter]) -> list[Letter]:
    """Gives a point its place back where its font says that the glyph is a space and a point, as in 467 .9."""
    result = letters[:1]
    for before, letter in pairwise(letters):
        if letter.text == "." and before.text == " " and letter.box.width < ZERO_WIDTH * letter.style.size:
            result[-1] = before._replace(text=".")
        else:
            result.append(letter)
    return result


def _drop_empty_spaces(letters: list[Letter]) -> list[Letter]:
    """Drops spaces that the next letter is drawn over, as browsers print a soft hyphen or a zero-width space."""

    def is_empty(n: int) -> bool:
        x, near = letters[n].origin[0], ZERO_WIDTH * letters[n].style.size
        return abs(letters[n + 1].origin[0] - x) < near and abs(letters[n - 1].box.x1 - x) < near

    empty = {n for n in range(1, len(letters) - 1) if letters[n].text == " " and is_empty(n)}
    return [letter for n, letter in enumerate(letters) if n not in empty]


def _letters(span: dict[str, Any], scale: float, angle: float, is_vertical: bool) -> Iterator[Letter]:
    size, flags, name = span["size"] * scale, span["flags"], span["font"].lower().replace(" ", "")
    bold, italic = bool(flags & pymupdf.TEXT_FONT_BOLD), bool(flags & pymupdf.TEXT_FONT_ITALIC)
    mono = bool(flags & pymupdf.TEXT_FONT_MONOSPACED or _MONO.search(name))
    style = Style(size, span["font"], bold, italic, mono=mono, vertical=is_vertical)
    has_size = _has_true_size(span, angle)
    pictures, signs = (next((fonts[n] for n in fonts if n in name), {}) for fonts in (PICTURE_FONTS, SIGN_FONTS))
    is_level = has_size and not (angle or is_vertical)  # as nearly all type is
    above, below, colour = ASCENT * size, DESCENT * size, span["color"]
    for char in span["chars"]:
        (x0, y0, x1, y1), (x, y) = char["bbox"], char["origin"]
        text = GAP if char["synthetic"] else char["c"][:1] or " "
        x, y = x * scale, y * scale
        if is_level:
            box = Box(x0 * scale, y - above, x1 * scale, y + below)
        else:
            box = Box(x0 * scale, y0 * scale, x1 * scale, y1 * scale)
            if is_vertical:
                box = _moved_back(box, VERTICAL_RISE * size, angle)
            elif has_size:
                box = _trimmed(box, x, y, size, angle)
        if pictures or signs:
            text = _decode_symbol(text, pictures, signs)
        yield Letter(UNKNOWN if UNMAPPED.match(text) else text, box, (x, y), style, colour)


def _has_true_size(span: dict[str, Any], angle: float) -> bool:
    """Returns whether level type is about as large as its size says. The size of a Type 3 font may mean little."""
    box, size = Box(*span["bbox"]), span["size"]
    length, height = (box.height, box.width) if angle % 180 else (box.width, box.height)
    return not angle % 90 and (height < 3 * size or length < MAX_ADVANCE * size * len(span["chars"]))


def _moved_back(box: Box, distance: float, angle: float) -> Box:
    dx, dy = distance * math.cos(math.radians(angle)), distance * math.sin(math.radians(angle))
    return Box(box.x0 - dx, box.y0 - dy, box.x1 - dx, box.y1 - dy)


def _trimmed(box: Box, x: float, y: float, size: float, angle: float) -> Box:
    """Returns a letter's box cut to the height of its type, about its origin at `x` and `y`."""
    before, after = (ASCENT, DESCENT) if angle in (0, 270) else (DESCENT, ASCENT)
    if angle % 180:
        return Box(x - before * size, box.y0, x + after * size, box.y1)
    return Box(box.x0, y - before * size, box.x1, y + after * size)


def _decode_symbol(text: str, pictures: dict[str, str], signs: dict[str, str]) -> str:
    """Returns what a symbol font's code stands for. Its codes may be moved up into the private use area."""
    is_private = ord(text) >> 8 == 0xF0
    code = chr(ord(text) & 0xFF) if is_private else text
    if code == " ":
        return code
    if pictures:
        return pictures.get(code, " " if ord(code) < 0x100 or code == UNKNOWN else text)  # an icon is no text
    return signs.get(code, text) if is_private or code in "·`" else text
