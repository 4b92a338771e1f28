"""Runs PyMuPDF's layout model and `find_tables`, on one thread and with their slowest steps replaced.

They find the same, but for rounding. PyMuPDF has no settings for any of this, so its version is pinned.
"""

from collections.abc import Iterator
from contextlib import contextmanager
from functools import cache, lru_cache
from pathlib import Path
from types import ModuleType
from typing import Any

import pymupdf
from pymupdf import table
from pymupdf._table_headers import find_header_region

from workers.render.sessions import open_session


def find_tables(page: Any) -> Any:
    """Does what `page.find_tables(union=True, refine=True)` does, which also sets `page.layout_information`."""
    with _swapped(pymupdf, _get_layout=_layout), _swapped(table, make_chars=_letters, find_header_region=_header):
        found = page.find_tables(union=True, refine=True)
    if found is None:  # PyMuPDF swallows the exception
        raise RuntimeError("the layout model failed")
    return found


@contextmanager
def _swapped(module: ModuleType, **parts: object) -> Iterator[None]:
    usual = {name: getattr(module, name) for name in parts}
    vars(module).update(parts)
    try:
        yield
    finally:
        vars(module).update(usual)


@cache
def _model() -> Any:
    # On import, `pymupdf.layout` loads the stock model, unless `_get_layout` is set.
    from pymupdf.layout.onnx import BoxRFDGNN, TableGridExtractorV2

    from workers.render.pixel_features import PixelFeatures

    with (
        _swapped(BoxRFDGNN, make_session=_session, ImageFeatureExtractorV1=PixelFeatures),
        _swapped(TableGridExtractorV2, make_session=_session),
    ):
        return BoxRFDGNN.BoxRFDGNN(use_sort=True)


def _layout(page: Any, **options: Any) -> Any:
    from pymupdf.layout.onnx import BoxRFDGNN, TableGridExtractorV2

    from workers.render.pixel_features import pooled, resized

    with (
        _swapped(BoxRFDGNN, extract_bbox_features_by_roi_pooling=pooled),
        _swapped(TableGridExtractorV2, resize_image=resized),
    ):
        return _model().predict(page, **options)


def _session(path: str, _providers: object) -> Any:
    return open_session(Path(path))


def _letters(page: Any, clip: None) -> Any:
    """Replaces `make_chars` with a quicker form, since the search for ruled grids needs only the letters' boxes."""
    text = page.get_textpage(flags=table.textpage_flags())
    lines = (line for block in text.extractRAWDICT()["blocks"] for line in block["lines"])
    chars = ((char["c"], *char["bbox"]) for line in lines for span in line["spans"] for char in span["chars"])
    table.CHARS._list().extend({"text": c, "x0": x0, "top": y0, "x1": x1, "bottom": y1} for c, x0, y0, x1, y1 in chars)
    return text


def _header(rows: list[list[str]]) -> Any:
    """Remembers the last header, since each table's is asked for twice, and mostly of the same rows."""
    return _header_of(tuple(map(tuple, rows)))


@lru_cache(1)
def _header_of(rows: tuple[tuple[str, ...], ...]) -> Any:
    return find_header_region([list(row) for row in rows])
