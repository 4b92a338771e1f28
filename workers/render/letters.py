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
ZERO_WIDTH = 0.03  # likewise
GAP = "\u2009"  # a space that is not in the file, but inferred from the gap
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
_UNMAPPED = re.compile("[\x00-\x08\x0e-\x1f\x7f-\x9f\ud800-\uf8ff]")
_MONO = re.compile(r"mono(?!type)|courier|consol|menlo|cmtt|sftt|typewriter")  # few fonts set their own flag
_SHAPED = "\u0590-\u109f\u1780-\u17ff"  # scripts whose glyphs are not their letters
_NEEDS_ACTUAL_TEXT = re.compile(f"{_UNMAPPED.pattern}|[{UNKNOWN}{_SHAPED}]")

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
        return pymupdf.TextPage(drawing.get_textpage(flags))

    # MuPDF may set the letters of a paragraph's ActualText on the wrong glyphs, so it is taken only where needed.
    flags, clipped = pymupdf.TEXT_IGNORE_ACTUALTEXT, text_page(pymupdf.TEXT_CLIP | pymupdf.TEXT_IGNORE_ACTUALTEXT)
    if _NEEDS_ACTUAL_TEXT.search(clipped.extractText()):
        flags, clipped = 0, text_page(pymupdf.TEXT_CLIP)
    lines, unclipped = list(_lines(clipped, scale)), text_page(flags)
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
            if letters := [letter for span in spans for letter in _letters(span, scale, not angle)]:
                yield LayerLine(letters if angle else _drop_empty_spaces(letters), angle)


def _drop_empty_spaces(letters: list[Letter]) -> list[Letter]:
    """Drops spaces that the next letter is drawn over, as browsers print a soft hyphen or a zero-width space."""

    def is_empty(n: int) -> bool:
        x, near = letters[n].origin[0], ZERO_WIDTH * letters[n].style.size
        return abs(letters[n + 1].origin[0] - x) < near and abs(letters[n - 1].box.x1 - x) < near

    empty = {n for n in range(1, len(letters) - 1) if letters[n].text == " " and is_empty(n)}
    return [letter for n, letter in enumerate(letters) if n not in empty]


def _letters(span: dict[str, Any], scale: float, is_upright: bool) -> Iterator[Letter]:
    size, flags, name = span["size"] * scale, span["flags"], span["font"].lower().replace(" ", "")
    bold, italic = bool(flags & pymupdf.TEXT_FONT_BOLD), bool(flags & pymupdf.TEXT_FONT_ITALIC)
    mono = bool(flags & pymupdf.TEXT_FONT_MONOSPACED or _MONO.search(name))
    style = Style(size, span["font"], bold, italic, mono=mono)
    pictures, signs = (next((fonts[n] for n in fonts if n in name), {}) for fonts in (PICTURE_FONTS, SIGN_FONTS))
    for char in span["chars"]:
        (x0, y0, x1, y1), (x, y) = char["bbox"], char["origin"]
        text = GAP if char["synthetic"] else char["c"][:1] or " "
        box = Box(x0 * scale, y0 * scale, x1 * scale, y1 * scale)
        if is_upright and box.height < 3 * size:  # the size of a Type 3 font means little
            box = Box(box.x0, y * scale - ASCENT * size, box.x1, y * scale + DESCENT * size)
        if pictures or signs:
            text = _decode_symbol(text, pictures, signs)
        yield Letter(UNKNOWN if _UNMAPPED.match(text) else text, box, (x * scale, y * scale), style, span["color"])


def _decode_symbol(text: str, pictures: dict[str, str], signs: dict[str, str]) -> str:
    """Returns what a symbol font's code stands for. Its codes may be moved up into the private use area."""
    is_private = ord(text) >> 8 == 0xF0
    code = chr(ord(text) & 0xFF) if is_private else text
    if code == " ":
        return code
    if pictures:
        return pictures.get(code, " " if ord(code) < 0x100 or code == UNKNOWN else text)  # an icon is no text
    return signs.get(code, text) if is_private or code in "·`" else text
