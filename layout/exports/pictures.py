"""A result's pictures as image files: which there are, their names, and their pixels, which are cut from the page's."""

from __future__ import annotations

import io
from collections.abc import Callable, Iterable, Iterator
from itertools import groupby
from typing import TYPE_CHECKING, NamedTuple
from urllib.parse import quote

from layout.result import BBox, Page

if TYPE_CHECKING:
    from PIL import Image

PICTURE_SUFFIX = ".picture.png"


class Picture(NamedTuple):
    page: int
    number: int  # on its page, from 1
    area: BBox  # as shares of the page's width and height

    @property
    def suffix(self) -> str:
        """Returns what follows the document's stem in the name of the picture's file."""
        return f".p{self.page}-{self.number}{PICTURE_SUFFIX}"


def list_pictures(pages: Iterable[Page]) -> Iterator[Picture]:
    """Yields the pictures of some pages, in the order of their elements."""
    for page in pages:
        boxes = (element.bbox for element in page.elements if element.kind == "picture")
        for number, (x0, y0, x1, y1) in enumerate(boxes, 1):
            yield Picture(page.number, number, (x0 / page.width, y0 / page.height, x1 / page.width, y1 / page.height))


def file_link(stem: str, picture: Picture) -> str:
    """Returns the address of a picture's file, as seen from the Markdown beside it."""
    return quote(stem + picture.suffix, errors="surrogateescape")


def cut_pictures(
    pictures: Iterable[Picture], page_image: Callable[[int], Image.Image | None]
) -> Iterator[tuple[Picture, bytes]]:
    """Yields each picture with its PNG. It asks once for each page's image, and passes over a page that has none."""
    for number, own in groupby(pictures, lambda picture: picture.page):
        if image := page_image(number):
            yield from ((picture, _png(image, picture.area)) for picture in own)


def _png(page: Image.Image, area: BBox) -> bytes:
    x0, y0, x1, y1 = (share * side for share, side in zip(area, page.size * 2, strict=True))
    left, top, encoded = round(x0), round(y0), io.BytesIO()
    page.crop((left, top, max(left + 1, round(x1)), max(top + 1, round(y1)))).save(encoded, "PNG", compress_level=3)
    return encoded.getvalue()
