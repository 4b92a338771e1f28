"""Finds a page's zones with PyMuPDF's layout model and `find_tables`. A scan is first set as a PDF, from its OCR.

It costs more than all the rest of a digital page, so it is only asked where our own layout model leaves a doubt.
"""

import math
import os
from collections.abc import Iterator
from typing import Any

import numpy as np
import pymupdf

from layout.boxes import Box, bounding_box
from layout.page.frame import transform_box
from layout.page.grids import Slot
from layout.page.rendered import RenderedPage
from layout.page.words import by_phrase
from layout.page.zones import Zone
from layout.result import ElementKind
from workers.render.pdf import open_document
from workers.render.source import DPI, SourceFile

KINDS: dict[str, ElementKind] = {
    "title": "heading", "section-header": "heading", "list-item": "list_item", "picture": "picture",
    "page-header": "furniture", "page-footer": "furniture", "caption": "caption", "footnote": "footnote",
}  # fmt: skip
MIN_LOGO_SIDE, MAX_LOGO_AREA = 20, 0.03  # in points, and as a share of the page
MAX_IMAGES = 50
MIN_LOOSE_WORDS = 6  # with fewer outside its declared tables, a page is not worth the model's time
MAX_PHRASES = 1500  # of a page that is given to the model, whose time grows faster than they do
GLYPH_POINTS = 6.5  # a scan is set at the scale where its letters are those of 10 pt type

os.environ.setdefault("ORT_INTRA_OP_NUM_THREADS", "1")  # pages are read side by side, and its idle threads spin


def find_zones(source: SourceFile, number: int, rendered: RenderedPage) -> list[Zone]:
    """Returns a page's tables, paragraphs and pictures, with boxes in the pixels of the upright image."""
    is_declared = rendered.frame.tables and _words_outside_declared_tables(rendered) < MIN_LOOSE_WORDS
    if is_declared or len({word.phrase for word in rendered.words}) > MAX_PHRASES:
        return []
    back = rendered.frame.from_pixels[:2, :2] * DPI / 72
    is_as_drawn = np.allclose(back, back.round()) and bool(back.round().any())  # not skewed, nor of a strange size
    if is_as_drawn and rendered.is_typed:
        with open_document(source) as document:
            page = document[number - 1]
            _remove_line_numbers(page, rendered)
            if rotation := (page.rotation - round(math.degrees(math.atan2(back[1, 0], back[0, 0])))) % 360:
                return _zones(_upright_copy(document, number, rotation), DPI / 72)
            page.set_rotation(0)
            return _zones(page, DPI / 72)
    with pymupdf.open() as document:
        scale = rendered.glyph / GLYPH_POINTS
        return _zones(_typeset(document, rendered, scale), scale)


def _words_outside_declared_tables(rendered: RenderedPage) -> int:
    scale = rendered.frame.scale
    boxes = [Box(t.xs[0] / scale, t.ys[0] / scale, t.xs[-1] / scale, t.ys[-1] / scale) for t in rendered.frame.tables]
    return sum(not any(box.contains_centre(word.box) for box in boxes) for word in rendered.words)


def _remove_line_numbers(page: Any, rendered: RenderedPage) -> None:
    """Takes the numbers in the margin off the page, or the model would make an item of a list of each line."""
    for word in (word for word in rendered.words if word.in_margin):
        area = pymupdf.Rect(transform_box(word.box, rendered.frame.from_pixels))
        page.add_redact_annot(area * page.derotation_matrix)
        page.apply_redactions(images=0, graphics=0)


def _upright_copy(document: Any, number: int, rotation: int) -> Any:
    """Returns a copy of a page that is upright with no /Rotate, which the layout model ignores."""
    document.select([number - 1])
    document.bake()
    document[0].set_rotation(0)
    width, height = tuple(document[0].rect.br)[:: 1 if rotation == 180 else -1]
    page = pymupdf.open().new_page(width=width, height=height)
    page.show_pdf_page(page.rect, document, 0, rotate=-rotation)
    return page


def _zones(page: Any, scale: float) -> list[Zone]:
    def pixels(rect: Any) -> Box:
        return Box(*(float(side) * scale for side in rect))

    found = page.find_tables(union=True, refine=True)
    if found is None or page.layout_information is None:  # PyMuPDF swallows an exception, and does without the model
        raise RuntimeError("the layout model failed")
    zones = []
    for table in found.tables:
        cells = tuple((slot, pixels(cell.bbox)) for slot, cell in cell_slots(table.placements or []) if cell.bbox)
        zones += [Zone("table", bounding_box(box for _, box in cells), cells)] if cells else []
    groups = [group for group in page.layout_information if group["class_name"] != "table"]
    zones += [Zone(KINDS.get(group["class_name"], "text"), pixels(group["group_bbox"])) for group in groups]
    images = [pixels(image["bbox"]) for image in page.get_image_info()[:MAX_IMAGES]]
    return zones + _logos(images, zones, pixels(page.rect), scale)


def _logos(images: list[Box], zones: list[Zone], page: Box, scale: float) -> list[Zone]:
    """Returns a picture zone for each small image that the model overlooked."""
    pictures = [zone.box for zone in zones if zone.kind == "picture"]
    small = [box for box in images if box.area < MAX_LOGO_AREA * page.area]
    logos = [box for box in small if min(box.width, box.height) / scale > MIN_LOGO_SIDE]
    return [Zone("picture", box) for box in logos if not any(other.contains_centre(box) for other in pictures)]


def cell_slots(rows: list[list[Any]]) -> Iterator[tuple[Slot, Any]]:
    """Yields each cell with its slot. As in HTML, it takes the next place in its row that no span has taken."""
    taken: set[tuple[int, int]] = set()
    for row, cells in enumerate(rows):
        col = 0
        for cell in cells:
            while (row, col) in taken:
                col += 1
            slot = Slot(row, col, cell.rowspan, cell.colspan)
            taken.update(slot.places)
            yield slot, cell


def _typeset(document: Any, rendered: RenderedPage, scale: float) -> Any:
    """Sets the page's words and rules as a PDF page. Only their places matter, so other scripts become x's."""
    page = document.new_page(width=rendered.box.width / scale, height=rendered.box.height / scale)
    shape = page.new_shape()
    for rule in rendered.rules.horizontal:
        shape.draw_line((rule.x0 / scale, rule.cy / scale), (rule.x1 / scale, rule.cy / scale))
    for rule in rendered.rules.vertical:
        shape.draw_line((rule.cx / scale, rule.y0 / scale), (rule.cx / scale, rule.y1 / scale))
    shape.finish(width=0.5, closePath=False)
    for words in by_phrase(word for word in rendered.words if (word.text or not word.mark) and not word.overlay):
        box = Box(*(side / scale for side in bounding_box(word.box for word in words)))
        text = "".join(c if c.isascii() else "x" for c in " ".join(word.text or "xx" for word in words))
        size = min(max(1.05 * box.height, GLYPH_POINTS), 4 * GLYPH_POINTS)
        start = pymupdf.Point(box.x0, box.cy + 0.3 * size)
        stretch = box.width / max(pymupdf.get_text_length(text, fontsize=size), 1)
        shape.insert_text(start, text, fontsize=size, morph=(start, pymupdf.Matrix(stretch, 1)))
    shape.commit()
    return page
