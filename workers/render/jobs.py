"""The calls that run in a renderer's child process. Each imports its heavy libraries there, and only there."""

from __future__ import annotations

from functools import partial
from importlib import import_module
from pathlib import Path
from types import ModuleType
from typing import TYPE_CHECKING

from workers.child import restart_timeout
from workers.render.source import SourceFile

if TYPE_CHECKING:
    from layout.page.rendered import Pixels, RenderedPage, Word
    from layout.page.zones import Zone
    from layout.result import PageResult
    from layout.structure.report.scores import ExpectedAmount


def convert(source: SourceFile, folder: Path, seconds: float) -> SourceFile:
    """Returns a mail, an e-invoice or an Office file as a PDF or an image in `folder`."""
    from workers.render.convert.conversion import convert

    return convert(source, folder, seconds)


def page_sizes(source: SourceFile) -> list[tuple[float, float]]:
    """Returns the width and height of each page, in the source's unit."""
    sizes: list[tuple[float, float]] = _backend(source).page_sizes(source)
    return sizes


def pdf_page_count(source: SourceFile) -> int:
    from workers.render.pdf import open_document

    with open_document(source) as document:
        return len(document)


def attached_invoice(source: SourceFile) -> bytes | None:
    """Returns the XML invoice that is embedded in a PDF, if there is one."""
    from workers.render.pdf import attached_invoice

    return attached_invoice(source) if source.kind != "image" else None


def render(source: SourceFile, number: int, drafts_figures: bool = False) -> RenderedPage:
    """Returns a page's upright image, with its words and rules. A page for a model may leave figures as drafts."""
    raster = _backend(source).rasterise(source, number)  # before the import, which a refused page is spared
    from workers.render.segment import segment_page

    return segment_page(raster, source.ocr_languages, drafts_figures)


def check_drafts(grey: Pixels, words: list[Word], glyph: float) -> list[Word]:
    """Returns figures that OCR has only drafted, each marked unsure if an exact reading of `grey` differs."""
    from workers.render.ocr.drafts import check_draft

    return [check_draft(word, grey, glyph) for word in words]


def find_zones(source: SourceFile, number: int, rendered: RenderedPage) -> list[Zone]:
    """Returns the regions, such as tables and paragraphs, that the layout model finds on a page."""
    from workers.render.layout_model import find_zones

    return find_zones(source, number, rendered)


def read_natively(source: SourceFile, number: int) -> PageResult:
    """Reads a page with no vision model. Rendering it and analysing its layout each get the full timeout."""
    rendered = render(source, number)
    from layout.structure.report.native import native_page_result

    restart_timeout()
    return native_page_result(rendered, number, partial(find_zones, source, number))


def page_image(source: SourceFile, number: int) -> Pixels:
    """Returns a page's image as a viewer shows it."""
    image: Pixels = _backend(source).rasterise(source, number).image
    return image


def upright_image(source: SourceFile, number: int) -> Pixels:
    """Returns a page's image turned upright, without the cost of finding its words."""
    from workers.render.upright import is_scan, make_upright

    page = _backend(source).rasterise(source, number)
    return make_upright(page, is_scan(page)).image


def write_synthetic_form(path: Path, seed: int, scanned: bool) -> list[ExpectedAmount]:
    """Writes a made-up form to `path`, and returns the amounts on it."""
    from workers.render.synthetic_forms import write_form

    return write_form(path, seed, scanned)


def _backend(source: SourceFile) -> ModuleType:
    """Returns the module that opens this kind of file."""
    return import_module(f"workers.render.{'images' if source.kind == 'image' else 'pdf'}")
