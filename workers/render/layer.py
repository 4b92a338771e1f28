"""The words that a PDF page has as text and shows, with their boxes on its image."""

import re
import unicodedata
from collections.abc import Iterator
from itertools import pairwise
from typing import Any, NamedTuple

import pymupdf

from layout.boxes import Box, hull
from layout.page.direction import has_right_to_left, spelt
from layout.page.ticks import EMPTY, TICKED
from layout.page.words import Label

BUTTONS = (pymupdf.mupdf.PDF_WIDGET_TYPE_CHECKBOX, pymupdf.mupdf.PDF_WIDGET_TYPE_RADIOBUTTON)
PAINTED = pymupdf.mupdf.FZ_STEXT_FILLED | pymupdf.mupdf.FZ_STEXT_STROKED
SYMBOL_FONTS = {
    "dingbats": dict.fromkeys("345678", TICKED) | dict.fromkeys("opqr", EMPTY) | dict.fromkeys("lnu", "•"),
    "zadb": dict.fromkeys("345678", TICKED) | dict.fromkeys("lnu", "•"),
    "wingdings": dict.fromkeys("xûüýþ", TICKED) | dict.fromkeys("¨opqr", EMPTY) | dict.fromkeys("§lnØ\x9f", "•"),
    "symbol": {"·": "•"},
}
COVERING = 0.5  # of the page: an image this large, laid over text, is a scan over its OCR
WORD_GAP = 0.2  # of a line's height
_UNMAPPED = re.compile("[\ufffd\x00-\x1f\ud800-\udfff]")
_LEADER = re.compile(r"[._·…]{3,}")


class Letter(NamedTuple):
    text: str
    box: Box
    font: str


def text_layer(page: Any, drawing: Any, scale: float) -> list[Label]:
    """`drawing` is the page's display list. Text that is invisible, or under a scan, is someone's OCR."""
    if _is_under_a_scan(page):
        return []
    ticks = [
        Label(_scaled(Box(*(widget.rect * page.rotation_matrix)), scale), _state(page, widget), "text_layer")
        for widget in page.widgets(BUTTONS)
    ]
    blocks = pymupdf.TextPage(drawing.get_textpage(pymupdf.TEXT_MEDIABOX_CLIP)).extractRAWDICT()["blocks"]
    labels = []
    for number, line in enumerate(line for block in blocks for line in block.get("lines", ())):
        dx, dy = line["dir"]
        turns = (0 if dx > 0 else 2) if abs(dx) >= abs(dy) else (1 if dy > 0 else 3)
        for word, text in _words([letter for span in line["spans"] for letter in _letters(span)], turns):
            box = _scaled(hull(letter.box for letter in word), scale)
            if not _UNMAPPED.search(text) and not any(tick.box.holds(box) for tick in ticks):
                labels.append(Label(box, text, "text_layer", word[0].font, turns, number))
    return labels + ticks if labels else []


def _state(page: Any, widget: Any) -> str:
    """The boxes for Yes and No may share a field and its value, so what the box itself shows comes first."""
    kind, shown = page.parent.xref_get_key(widget.xref, "AS")
    return EMPTY if (shown[1:] if kind == "name" else widget.field_value) in ("Off", "", None, False) else TICKED


def _scaled(box: Box, scale: float) -> Box:
    return Box(box.x0 * scale, box.y0 * scale, box.x1 * scale, box.y1 * scale)


def _is_under_a_scan(page: Any) -> bool:
    """An image with a mask may be a watermark, which leaves the text in sight."""
    if not any(not mask and width * height > abs(page.rect) for _, mask, width, height, *_ in page.get_images()):
        return False
    drawn = [(kind, Box(*box)) for kind, box in page.get_bboxlog()]
    texts = [(n, box) for n, (kind, box) in enumerate(drawn) if kind in ("fill-text", "stroke-text")]
    return any(
        2 * sum(before < n and box.holds(text) for before, text in texts) > len(texts)
        for n, (kind, box) in enumerate(drawn)
        if kind == "fill-image" and box.area > COVERING * abs(page.rect)
    )


def _letters(span: dict[str, Any]) -> list[Letter]:
    """A symbol font's codes are not what it shows: in ZapfDingbats, 3 is a tick."""
    font, is_shown = span["font"], span["char_flags"] & PAINTED and span["alpha"]
    letters = [Letter((is_shown and char["c"][:1]) or " ", Box(*char["bbox"]), font) for char in span["chars"]]
    if table := next((table for name, table in SYMBOL_FONTS.items() if name in font.lower().replace(" ", "")), None):
        codes = (chr(code - 0xF000 if (code := ord(letter.text)) >> 8 == 0xF0 else code) for letter in letters)
        return [one._replace(text=table.get(code, one.text)) for one, code in zip(letters, codes, strict=True)]
    return letters


def _words(letters: list[Letter], turns: int) -> Iterator[tuple[list[Letter], str]]:
    """Leaders part words as spaces do."""
    text = "".join([letter.text for letter in letters])
    if has_right_to_left(text):
        letters = _from_the_left(letters, turns)
        text = "".join(letter.text[0] for letter in letters)
    for found in re.finditer(r"\S+", _LEADER.sub(lambda run: " " * len(run[0]), text)):
        word = letters[found.start() : found.end()]
        yield word, spelt([letter.text for letter in word])


def _from_the_left(letters: list[Letter], turns: int) -> list[Letter]:
    """PDFs hold Arabic and Hebrew in any order, so only the places count. Accents and ligatures stay together."""

    def extent(letter: Letter) -> tuple[float, float]:
        low, high = letter.box[turns % 2 :: 2]
        return (low, high) if turns < 2 else (-high, -low)

    wide = {n: letter for n, letter in enumerate(letters) if extent(letter)[1] - extent(letter)[0] > 0.01}
    for n, letter in enumerate(letters):
        if n not in wide and (near := [m for m in (n - 1, n + 1, n - 2, n + 2) if m in wide]):
            side = 0 if unicodedata.combining(letter.text) else 1  # of its host, at which the pen then stands
            away, host = min((abs(extent(wide[m])[side] - extent(letter)[0]), m) for m in near)
            if away < max(wide[host].box.width, wide[host].box.height):
                wide[host] = wide[host]._replace(text=wide[host].text + letter.text)
    ordered = sorted(wide.values(), key=lambda letter: sum(extent(letter)))
    spaced = ordered[:1]
    for a, b in pairwise(ordered):
        is_apart = extent(b)[0] - extent(a)[1] > WORD_GAP * (b.box.width if turns % 2 else b.box.height)
        spaced += [b._replace(text=" "), b] if is_apart else [b]
    return spaced
