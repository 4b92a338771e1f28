"""PDF pages to pixels and words. PyMuPDF is not thread-safe, so this runs only in a renderer's process."""

import math
import re
from typing import Any

import numpy as np
import pymupdf

from layout.boxes import Box
from layout.page.sheet import Frame, Pixels
from layout.page.ticks import EMPTY, TICKED
from layout.page.words import Label
from workers.errors import RefusedFile
from workers.render.source import DPI, MOST_PIXELS, Source

CHECKBOX = pymupdf.mupdf.PDF_WIDGET_TYPE_CHECKBOX
INVISIBLE = 3  # the text rendering mode of an OCR layer
_UNMAPPED = re.compile("[\ufffd\x00-\x1f]")
SYMBOL_FONTS = {
    "dingbats": dict.fromkeys("345678", TICKED) | dict.fromkeys("opqr", EMPTY) | dict.fromkeys("lnu", "•"),
    "zadb": dict.fromkeys("345678", TICKED) | dict.fromkeys("lnu", "•"),
    "wingdings": dict.fromkeys("xûüýþ", TICKED) | dict.fromkeys("¨opqr", EMPTY) | dict.fromkeys("§lnØ\x9f", "•"),
    "symbol": {"·": "•"},
}
_LEADER = re.compile(r"[._·…]{3,}")

pymupdf.TOOLS.mupdf_display_errors(False)


def page_sizes(source: Source) -> list[tuple[float, float]]:
    with open_document(source) as document:
        return [_size(document, index) for index in range(len(document))]


def rasterise(source: Source, number: int) -> tuple[Pixels, Frame, list[Label]]:
    with open_document(source) as document:
        page = document[number - 1]
        width, height = page.rect.width, page.rect.height
        scale = min(DPI / 72, math.sqrt(MOST_PIXELS / (width * height)))
        zoom = pymupdf.Matrix(scale, scale)
        pixmap = page.get_pixmap(matrix=zoom, colorspace=pymupdf.csRGB, alpha=False)
        image = np.frombuffer(pixmap.samples, np.uint8).reshape(pixmap.height, pixmap.width, 3)
        return image, Frame(width, height, "pt", np.eye(2, 3) / scale), _layer(page, page.rotation_matrix * zoom)


def open_document(source: Source) -> Any:
    try:
        document = pymupdf.open(source.path, filetype="pdf")
    except RuntimeError:
        raise RefusedFile("file_broken", "The PDF is damaged or cut off, and cannot be repaired.") from None
    if document.needs_pass and not document.authenticate(source.password or ""):
        if source.password:
            raise RefusedFile("password_wrong", "The password does not open this PDF.")
        raise RefusedFile("password_needed", "The PDF needs a password. Give it with --password.")
    if not len(document):
        raise RefusedFile("file_broken", "The PDF has no pages. It may be damaged or cut off.")
    return document


def _size(document: Any, index: int) -> tuple[float, float]:
    try:
        return document[index].rect.width, document[index].rect.height
    except (RuntimeError, IndexError, ValueError, pymupdf.mupdf.FzErrorBase):
        return 0, 0  # the page fails alone, when it is rendered


def _layer(page: Any, to_pixels: Any) -> list[Label]:
    """The page's own words, unless most are invisible: then they are someone's OCR of a scan."""
    traces = page.get_texttrace()
    hidden = sum(len(span["chars"]) for span in traces if span["type"] == INVISIBLE)
    if 2 * hidden > sum(len(span["chars"]) for span in traces):
        return []
    boxes = [
        (widget.rect, EMPTY if widget.field_value in ("Off", "", None, False) else TICKED)
        for widget in page.widgets([CHECKBOX])
    ]
    words = [
        (rect, text)
        for block in page.get_text("rawdict", flags=pymupdf.TEXT_MEDIABOX_CLIP)["blocks"]
        for line in block["lines"]
        for rect, text in _words([char for span in line["spans"] for char in _characters(span)])
        if not _UNMAPPED.search(text) and not any((rect.tl + rect.br) / 2 in box for box, _ in boxes)
    ]
    return [Label(Box(*(rect * to_pixels)), text, "text_layer") for rect, text in words + boxes] if words else []


def _characters(span: dict[str, Any]) -> list[dict[str, Any]]:
    """A symbol font's codes are not what it shows: in ZapfDingbats, 3 is a tick."""
    font = span["font"].lower().replace(" ", "")
    table = next((table for name, table in SYMBOL_FONTS.items() if name in font), None)
    if not table:
        return list(span["chars"])
    codes = ((char, ord(char["c"][:1] or " ")) for char in span["chars"])
    return [
        char | {"c": table.get(chr(code - 0xF000 if code >> 8 == 0xF0 else code), char["c"])} for char, code in codes
    ]


def _words(chars: list[dict[str, Any]]) -> list[tuple[Any, str]]:
    """A line's characters as words. Leaders part words as spaces do."""
    text = _LEADER.sub(lambda run: " " * len(run[0]), "".join(char["c"][:1] or " " for char in chars))
    found = []
    for word in re.finditer(r"\S+", text):
        x0, y0, x1, y1 = zip(*(char["bbox"] for char in chars[word.start() : word.end()]), strict=True)
        found.append((pymupdf.Rect(min(x0), min(y0), max(x1), max(y1)), word[0]))
    return found
