"""The result drawn on the page: one panel for each round, and a last one for what came of them."""

from collections.abc import Iterator
from itertools import groupby

from PIL import Image, ImageDraw, ImageFont

from layout.exports.notes import Note
from layout.result import Attempt, BBox, Page, Table

PANEL_SIDE = 1200  # pixels
CAPTION = 34
Colour = tuple[int, int, int]
SENT: Colour = (0, 114, 178)
LOOPED: Colour = (230, 130, 0)
READ: Colour = (0, 150, 110)
UNREAD: Colour = (220, 30, 30)
MASKED: Colour = (170, 170, 170)


class _Panel:
    def __init__(self, picture: Image.Image, page: Page, caption: str) -> None:
        self.image = Image.new("RGB", (picture.width, picture.height + CAPTION), "black")
        self.image.paste(picture, (0, CAPTION))
        self._scale = picture.width / page.width
        self._draw = ImageDraw.Draw(self.image, "RGBA")
        self._draw.text((10, 6), caption, "white", ImageFont.load_default(18))

    def box(self, bbox: BBox, colour: Colour, width: int, fill: tuple[int, int, int, int] | None = None) -> None:
        x0, y0, x1, y1 = (side * self._scale for side in bbox)
        self._draw.rectangle((x0, y0 + CAPTION, x1, y1 + CAPTION), fill, colour, width)


def overlay(picture: Image.Image, page: Page, tables: list[Table], notes: list[Note]) -> Image.Image:
    """`picture` is the page as a viewer shows it, at any size, and `notes` are those on it."""
    picture = picture.convert("RGB")
    picture.thumbnail((PANEL_SIDE, PANEL_SIDE), Image.Resampling.LANCZOS)
    panels = [*_rounds(picture, page), _outcome(picture, page, tables, notes)]
    sheet = Image.new("RGB", (len(panels) * (picture.width + 4) - 4, picture.height + CAPTION), "black")
    for index, panel in enumerate(panels):
        sheet.paste(panel.image, (index * (picture.width + 4), 0))
    return sheet


def _rounds(picture: Image.Image, page: Page) -> Iterator[_Panel]:
    for number, group in groupby(page.attempts, lambda attempt: attempt.round):
        attempts: list[Attempt] = list(group)
        outcomes = ", ".join(dict.fromkeys(attempt.outcome for attempt in attempts))
        panel = _Panel(picture, page, f"Round {number}: {attempts[0].strategy} x {len(attempts)} ({outcomes})")
        for mask in attempts[0].masked:
            panel.box(mask, MASKED, 1, (255, 255, 255, 225))
        for attempt in attempts:
            panel.box(attempt.region, SENT, 2)
            if attempt.loop:
                panel.box(attempt.loop.bbox or attempt.region, LOOPED, 4, (*LOOPED, 40))
        yield panel


def _outcome(picture: Image.Image, page: Page, tables: list[Table], notes: list[Note]) -> _Panel:
    panel = _Panel(picture, page, f"Result: {page.status}, {page.coverage:.1%} of the writing")
    for element in page.elements:
        panel.box(element.bbox, READ, 3 if element.kind == "table" else 1)
    for cell in (cell for table in tables for cell in table.cells):
        if cell.page == page.number and cell.bbox:
            panel.box(cell.bbox, READ, 1)
    for bbox in filter(None, (note.bbox for note in notes)):
        panel.box(bbox, LOOPED, 3)
    for region in page.unread:
        panel.box(region.bbox, UNREAD, 2, (*UNREAD, 70))
    return panel
