"""PDF pages to pixels and words. The only module that imports PyMuPDF, which is not thread-safe."""

import math
import re
from typing import Any

import numpy as np
import pymupdf

from layout.boxes import Box
from layout.page.sheet import Frame, Pixels
from layout.page.words import Label
from workers.errors import RefusedFile
from workers.render.source import DPI, MOST_PIXELS, Source

INVISIBLE = 3  # the text rendering mode of an OCR layer
_UNMAPPED = re.compile("[\ufffd\x00-\x1f]")
_LEADER = re.compile(r"[._·…]{3,}")

pymupdf.TOOLS.mupdf_display_errors(False)


def page_sizes(source: Source) -> list[tuple[float, float]]:
    with _open(source) as document:
        return [_size(document, index) for index in range(len(document))]


def rasterise(source: Source, number: int) -> tuple[Pixels, Frame, list[Label]]:
    with _open(source) as document:
        page = document[number - 1]
        width, height = page.rect.width, page.rect.height
        scale = min(DPI / 72, math.sqrt(MOST_PIXELS / (width * height)))
        zoom = pymupdf.Matrix(scale, scale)
        pixmap = page.get_pixmap(matrix=zoom, colorspace=pymupdf.csRGB, alpha=False)
        image = np.frombuffer(pixmap.samples, np.uint8).reshape(pixmap.height, pixmap.width, 3)
        return image, Frame(width, height, "pt", np.eye(2, 3) / scale), _layer(page, page.rotation_matrix * zoom)


def _open(source: Source) -> Any:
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
    return [
        Label(Box(*(rect * to_pixels)), text, "text_layer")
        for block in page.get_text("rawdict", flags=pymupdf.TEXT_MEDIABOX_CLIP)["blocks"]
        for line in block["lines"]
        for rect, text in _words([char for span in line["spans"] for char in span["chars"]])
        if not _UNMAPPED.search(text)
    ]


def _words(chars: list[dict[str, Any]]) -> list[tuple[Any, str]]:
    """A line's characters as words. Leaders part words as spaces do."""
    text = _LEADER.sub(lambda run: " " * len(run[0]), "".join(char["c"][:1] or " " for char in chars))
    found = []
    for word in re.finditer(r"\S+", text):
        x0, y0, x1, y1 = zip(*(char["bbox"] for char in chars[word.start() : word.end()]), strict=True)
        found.append((pymupdf.Rect(min(x0), min(y0), max(x1), max(y1)), word[0]))
    return found
