"""Opens PDF files and draws their pages. PyMuPDF is not thread-safe, so this runs only in a renderer's process."""

import math
import mmap
import re
import sys
from contextlib import suppress
from functools import partial
from pathlib import Path
from typing import Any

import numpy as np
import pymupdf

from layout.boxes import Box
from layout.errors import RefusedFile, RenderFailed
from layout.extraction.einvoice.limits import MAX_ATTACHED_BYTES
from layout.page.frame import Frame
from layout.page.rendered import Pixels, Raster
from workers.render.clusters import join_clusters
from workers.render.convert.tables import declared_tables
from workers.render.layer import read_layer
from workers.render.letters import PAINTED, extract_lines
from workers.render.sizing import PROBE_PIXELS, USUAL_PIXELS, check_type_size, choose_scale
from workers.render.source import DPI, SourceFile

MIN_SCAN_SHARE = 0.5  # of a page, under images
ENDINGS = (b"%%EOF", b"startxref", b"trailer", b"\nxref", b"\rxref")
KEPT_OUTLINES = 4  # of the files that this process drew last
MAX_ATTACHMENTS = 100  # that are looked at
INVOICE_NAMES = ("factur-x.xml", "zugferd-invoice.xml", "xrechnung.xml")
INVOICE_HEAD = 16_384  # bytes, since a licence may come before the root
_INVOICE = re.compile(rb"(?s)[^<\w]*<.*(?:CrossIndustry(?:Invoice|Document)|ubl:schema:xsd:(?:Invoice|CreditNote)-2)")
_DAMAGE = re.compile("padding truncated image|read error|content stream is not a stream")  # MuPDF draws on regardless
_OBJECT = re.compile(rb"\s\d+ \d+ obj\b")
_REFERENCE = re.compile(r"(\d+) \d+ R\b")

Outline = list[tuple[int, str, int]]
_outlines: dict[tuple[Path, str], Outline] = {}  # by a file's path and checksum

pymupdf.TOOLS.mupdf_display_errors(False)
pymupdf.set_messages(stream=sys.stderr)  # the standard output may be carrying a result


def page_sizes(source: SourceFile) -> list[tuple[float, float]]:
    """Returns each page's size in points. Raises `RefusedFile` for a PDF that is damaged, locked or unsupported."""
    with open_document(source) as document:
        if _is_cut_off(document, source):
            raise RefusedFile("file_broken", "The PDF is cut off: its end is missing. Copy or download it again.")
        if _is_dynamic_xfa(document):
            raise RefusedFile(
                "xfa_dynamic",
                "The PDF is a dynamic XFA form, which holds only a placeholder page. "
                "Open it in Adobe Reader, print it to a PDF, and send that.",
            )
        if document.xref_get_key(document.pdf_catalog(), "Collection")[0] != "null":
            raise RefusedFile(
                "pdf_portfolio",
                "The PDF is a portfolio: its page is only a cover, and its documents are attached files. "
                "Save them from a PDF viewer, and send those.",
            )
        return [_size(document, index) for index in range(len(document))]


def rasterise(source: SourceFile, number: int) -> Raster:
    """Draws a page, and extracts its visible text layer. Raises `RenderFailed` if it is damaged or too large."""
    with open_document(source) as document:
        page = document[number - 1]
        width, height = page.rect.width, page.rect.height
        pymupdf.TOOLS.reset_mupdf_warnings()
        drawing = page.get_displaylist()
        usual = _useful_scale(page, drawing)
        check_type_size(width, height, usual, partial(_type_sizes, page, drawing))
        scale = choose_scale(width, height, usual, lambda at: _draw(drawing, at, pymupdf.csGRAY)[:, :, 0])
        image, is_damaged = _draw(drawing, scale, pymupdf.csRGB), bool(_DAMAGE.search(pymupdf.TOOLS.mupdf_warnings()))
        if is_damaged and image.min() == image.max():
            raise RenderFailed("page_damaged", "The page's content is damaged. Copy or export the file again.")
        has_scan = sum(Box(*image["bbox"]).area for image in page.get_image_info()) > MIN_SCAN_SHARE * abs(page.rect)
        bookmarks = tuple((level, title) for level, title, at in _outline(document, source) if at == number)
        tables = declared_tables(page) if source.kind == "drawn" else ()
        back = np.diag([1 / scale, 1 / scale, 1])
        frame = Frame(width, height, "pt", back, is_damaged, has_scan, None, bookmarks, tables)
        if not (lines := list(extract_lines(drawing, scale))):
            return Raster(image, frame)
        textless = _draw_without_text(drawing, scale, image.shape)
        words, plain_fonts = read_layer(page, join_clusters(drawing, lines, scale), image, textless, scale)
        return Raster(image, frame, words, textless if words else None, plain_fonts)


def attached_invoice(source: SourceFile) -> bytes | None:
    """Returns the XML of a Factur-X, ZUGFeRD or UBL invoice. One that is too large is cut just past the limit."""
    mupdf = pymupdf.mupdf
    with open_document(source) as document:
        pdf = mupdf.pdf_specifics(document.this)
        files = mupdf.pdf_load_name_tree(pdf, mupdf.pdf_new_name("EmbeddedFiles"))
        for index in range(min(mupdf.pdf_dict_len(files), MAX_ATTACHMENTS)):
            name = mupdf.pdf_to_name(mupdf.pdf_dict_get_key(files, index))
            stream = mupdf.pdf_dict_getp(mupdf.pdf_dict_get_val(files, index), "EF/F")
            if mupdf.pdf_is_stream(stream) and (
                name.lower() in INVOICE_NAMES or _INVOICE.match(_read_start(stream, INVOICE_HEAD))
            ):
                return _read_start(stream, MAX_ATTACHED_BYTES + 1)
    return None


def _read_start(stream: Any, limit: int) -> bytes:
    """Returns up to `limit` bytes of a stream. PyMuPDF's own call inflates all of it, whatever its size."""
    mupdf, buffer = pymupdf.mupdf, bytearray(limit)
    count = mupdf.fz_read(mupdf.pdf_open_stream(stream), mupdf.python_mutable_buffer_data(buffer), limit)
    return bytes(buffer[:count])


def open_document(source: SourceFile) -> Any:
    try:
        document = pymupdf.open(source.path, filetype="pdf")
    except RuntimeError:
        raise RefusedFile(
            "file_broken", "The PDF is damaged or cut off, and cannot be repaired. Copy or export it again."
        ) from None
    if document.needs_pass and not document.authenticate(source.password or ""):
        if source.password:
            raise RefusedFile("password_wrong", "The password does not open this PDF. Check it, and its case.")
        raise RefusedFile("password_needed", "The PDF needs a password. Give it with --password.")
    try:
        count = len(document)
    except (RuntimeError, pymupdf.mupdf.FzErrorBase):
        count = 0
    if not count:
        raise RefusedFile("file_broken", "The PDF has no pages. It may be damaged or cut off: copy or export it again.")
    return document


def _outline(document: Any, source: SourceFile) -> Outline:
    """Returns each bookmark's level, title and page. Reading them takes longer the more pages a file has."""
    if (key := (source.path, source.sha256)) not in _outlines:
        if len(_outlines) == KEPT_OUTLINES:
            del _outlines[next(iter(_outlines))]
        _outlines[key] = list(map(tuple, document.get_toc()))
    return _outlines[key]


def _useful_scale(page: Any, drawing: Any) -> float:
    """Returns the pixels per point worth drawing. Some tools place a scan at 72 dpi, and enlarging it adds nothing."""
    area = abs(page.rect)
    if area * (DPI / 72) ** 2 > USUAL_PIXELS and len(images := page.get_image_info()) == 1:
        is_scan = Box(*images[0]["bbox"]).area > 0.9 * area and not any(extract_lines(drawing, 1))
        if is_scan and (pixels := images[0]["width"] * images[0]["height"]) > PROBE_PIXELS / 2:
            return min(DPI / 72, math.sqrt(pixels / area))
    return DPI / 72


def _type_sizes(page: Any, drawing: Any) -> list[float]:
    """Returns the size of each letter in the text layer, or none if the page has an image, which may say more."""
    blocks = [] if page.get_images() else pymupdf.TextPage(drawing.get_textpage(0)).extractDICT()["blocks"]
    spans = (span for block in blocks for line in block.get("lines", ()) for span in line["spans"])
    return [size for span in spans if span["char_flags"] & PAINTED for size in [span["size"]] * len(span["text"])]


def _draw(drawing: Any, scale: float, colours: Any) -> Pixels:
    pixmap = drawing.get_pixmap(matrix=pymupdf.Matrix(scale, scale), colorspace=colours, alpha=False)
    return _pixels(pixmap, pixmap.height, pixmap.width)


def _draw_without_text(drawing: Any, scale: float, shape: tuple[int, ...]) -> Pixels:
    mupdf, everywhere = pymupdf.mupdf, pymupdf.mupdf.ll_fz_make_rect(-1e6, -1e6, 1e6, 1e6)
    matrix, colours = mupdf.FzMatrix(scale, 0, 0, scale, 0, 0), mupdf.fz_device_rgb()
    drawn = mupdf.fz_new_pixmap_from_display_list_culling_text2(drawing.this, matrix, colours, 0, [everywhere])
    return _pixels(pymupdf.Pixmap("raw", drawn), *shape[:2])  # it rounds up


def _pixels(pixmap: Any, height: int, width: int) -> Pixels:
    whole = np.frombuffer(pixmap.samples_mv, np.uint8).reshape(pixmap.height, pixmap.width, pixmap.n)
    return whole[:height, :width].copy()


def _is_cut_off(document: Any, source: SourceFile) -> bool:
    """Returns whether the file is truncated. Repair hides that, and the pages that are left would pass for all."""
    with source.path.open("rb") as file, mmap.mmap(file.fileno(), 0, access=mmap.ACCESS_READ) as data:
        if not document.is_repaired:  # an update that is cut short leaves the earlier version in sight
            return bool(_OBJECT.search(data, max(0, data.rfind(b"startxref"))))
        last = data.rfind(b" obj")
        if any(data.find(ending, last) >= 0 for ending in ENDINGS):
            return False
        is_between_objects = data[-64:].rstrip(b"\0 \r\n").endswith(b"endobj")
        is_in_index = data.find(b"/XRef", last, last + 1000) >= 0
    if not (is_between_objects or is_in_index):
        return True
    objects = {}
    for number in range(1, document.xref_length()):
        with suppress(RuntimeError, pymupdf.mupdf.FzErrorBase):
            objects[number] = document.xref_object(number, compressed=True)
    return any(objects.get(int(n), "null") == "null" for text in objects.values() for n in _REFERENCE.findall(text))


def _is_dynamic_xfa(document: Any) -> bool:
    """Returns whether the PDF is a dynamic XFA form. A static one has widgets too, and is read like any form."""
    root = document.pdf_catalog()
    if document.xref_get_key(root, "AcroForm/XFA")[0] == "null":
        return False
    if len(document) > 1 or document[0].first_widget:
        return False
    return bool(document.xref_get_key(root, "NeedsRendering")[1] == "true" or "Adobe Reader" in document[0].get_text())


def _size(document: Any, index: int) -> tuple[float, float]:
    try:
        return document[index].rect.width, document[index].rect.height
    except (RuntimeError, IndexError, ValueError, pymupdf.mupdf.FzErrorBase):
        return 0, 0  # the page fails alone, when it is rendered
