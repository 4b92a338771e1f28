"""The calls that run in a renderer's child process. Each imports its heavy libraries there, and only there."""

from __future__ import annotations

from functools import partial
from importlib import import_module
from pathlib import Path
from types import ModuleType
from typing import TYPE_CHECKING

from workers.render.processes import halfway
from workers.render.source import Source

if TYPE_CHECKING:
    from layout.page.rendered import Pixels, RenderedPage
    from layout.page.zones import Zone
    from layout.result import PageResult
    from layout.structure.report.scores import Amount


def page_sizes(source: Source) -> list[tuple[float, float]]:
    sizes: list[tuple[float, float]] = _reader(source).page_sizes(source)
    return sizes


def pdf_page_count(source: Source) -> int:
    from workers.render.pdf import open_document

    with open_document(source) as document:
        return len(document)


def attached_invoice(source: Source) -> bytes | None:
    from workers.render.pdf import attached_invoice

    return attached_invoice(source) if source.kind == "pdf" else None


def render(source: Source, number: int) -> RenderedPage:
    from workers.render.segment import segment

    return segment(_reader(source).rasterise(source, number))


def find_zones(source: Source, number: int, rendered: RenderedPage) -> list[Zone]:
    from workers.render.layout_model import find_zones

    return find_zones(source, number, rendered)


def read_natively(source: Source, number: int) -> PageResult:
    from layout.cached import forget_pages
    from layout.structure.report.native import natively

    rendered = render(source, number)
    halfway()
    result = natively(rendered, number, partial(find_zones, source, number))
    forget_pages()
    return result


def picture(source: Source, number: int) -> Pixels:
    """The page as a viewer shows it."""
    image: Pixels = _reader(source).rasterise(source, number).image
    return image


def upright(source: Source, number: int) -> Pixels:
    """The upright image, without the cost of finding its words."""
    from workers.render.upright import is_scan, make_upright

    page = _reader(source).rasterise(source, number)
    return make_upright(page, is_scan(page)).image


def synthetic_form(path: Path, seed: int, scanned: bool) -> list[Amount]:
    from workers.render.synthetic_forms import write_form

    return write_form(path, seed, scanned)


def _reader(source: Source) -> ModuleType:
    return import_module(f"workers.render.{'pdf' if source.kind == 'pdf' else 'images'}")
