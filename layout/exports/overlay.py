"""The result drawn on the page: one panel for each round and each stage of finding tables, and one for the outcome."""

from collections.abc import Iterator
from itertools import groupby

from PIL import Image, ImageDraw, ImageFont

from layout.boxes import Box
from layout.result import Attempt, BBox, Doubt, Page, Proposal, Table

MAX_PANEL_SIDE = 1200  # pixels
CAPTION_HEIGHT = 34
LABEL_FONT_SIZE = 14
Colour = tuple[int, int, int]
SENT: Colour = (0, 114, 178)
LOOPED: Colour = (230, 130, 0)
READ: Colour = (0, 150, 110)
UNREAD: Colour = (220, 30, 30)
MASKED: Colour = (170, 170, 170)
REGION: Colour = (0, 130, 200)
CHOSEN: Colour = (0, 120, 50)
RIVAL: Colour = (170, 60, 160)


class _Panel:
    def __init__(self, picture: Image.Image, page: Page, caption: str) -> None:
        self.image = Image.new("RGB", (picture.width, picture.height + CAPTION_HEIGHT), "black")
        self.image.paste(picture, (0, CAPTION_HEIGHT))
        self._scale = picture.width / page.width
        self._draw = ImageDraw.Draw(self.image, "RGBA")
        self.labels: list[Box] = []
        self._draw.text((10, 6), caption, "white", ImageFont.load_default(18))

    def box(self, bbox: BBox, colour: Colour, width: int, fill: tuple[int, int, int, int] | None = None) -> None:
        x0, y0, x1, y1 = (side * self._scale for side in bbox)
        self._draw.rectangle((x0, y0 + CAPTION_HEIGHT, x1, y1 + CAPTION_HEIGHT), fill, colour, width)

    def label(self, text: str, point: tuple[float, float], colour: Colour) -> None:
        """Draws the text at the nearest place to `point` where it hides no other label."""
        font = ImageFont.load_default(LABEL_FONT_SIZE)
        width, height = font.getlength(text) + 8, LABEL_FONT_SIZE + 6
        x, y = point[0] * self._scale, point[1] * self._scale + CAPTION_HEIGHT
        lefts = {0, min(x, self.image.width - width), *(other.x1 + 2 for other in self.labels)}
        tops = {
            CAPTION_HEIGHT,
            y - height,
            *(top for other in self.labels for top in (other.y0, other.y1 + 2, other.y0 - height - 2)),
        }
        places = (Box(left, top, left + width, top + height) for left in lefts for top in tops)
        free = (
            place
            for place in sorted(places, key=lambda place: abs(place.x0 - x) + 4 * abs(place.y1 - y))
            if place.x0 >= 0
            and place.y0 >= CAPTION_HEIGHT
            and place.x1 <= self.image.width
            and place.y1 <= self.image.height
            if not any(map(place.overlaps, self.labels))
        )
        if place := next(free, None):
            self.labels.append(place)
            self._draw.rectangle(place, colour)
            self._draw.text((place.x0 + 4, place.y0 + 2), text, "white", font)


def overlay(picture: Image.Image, page: Page, tables: list[Table], doubts: list[Doubt]) -> Image.Image:
    """Returns the panels side by side. `picture` is the page as a viewer shows it, and `doubts` are those on it."""
    picture = picture.convert("RGB")
    picture.thumbnail((MAX_PANEL_SIDE, MAX_PANEL_SIDE), Image.Resampling.LANCZOS)
    panels = [*_rounds(picture, page), *_table_stages(picture, page), _outcome(picture, page, tables, doubts)]
    rendered = Image.new("RGB", (len(panels) * (picture.width + 4) - 4, picture.height + CAPTION_HEIGHT), "black")
    for index, panel in enumerate(panels):
        rendered.paste(panel.image, (index * (picture.width + 4), 0))
    return rendered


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


def _table_stages(picture: Image.Image, page: Page) -> Iterator[_Panel]:
    if page.table_regions:
        panel = _Panel(picture, page, f"Table regions: {len(page.table_regions)}")
        for bbox in page.table_regions:
            panel.box(bbox, REGION, 2, (*REGION, 20))
        yield panel
    if page.proposals:
        yield _candidates(picture, page)


def _candidates(picture: Image.Image, page: Page) -> _Panel:
    """Draws the grids that were tried. Each is numbered at its bottom right too, as labels may stand in a row."""
    count = sum(proposal.chosen for proposal in page.proposals)
    panel = _Panel(picture, page, f"Candidates: {len(page.proposals)}, with {count} chosen in green")
    ranked = sorted(page.proposals, key=lambda proposal: not proposal.chosen)
    for proposal in reversed(ranked):
        colour, (_, top, _, bottom) = _colour(proposal), proposal.bbox
        panel.box(proposal.bbox, colour, 3 if proposal.chosen else 1, (*colour, 20) if proposal.chosen else None)
        for x in proposal.columns:
            panel.box((x, top, x, bottom), colour, 1, (*colour, 255))
    for number, proposal in enumerate(ranked, 1):
        text = f"{number}: {proposal.source} {proposal.score:.2f}" + ", chosen" * proposal.chosen
        panel.label(text, proposal.bbox[:2], _colour(proposal))
    for number, proposal in enumerate(ranked, 1):
        panel.label(str(number), proposal.bbox[2:], _colour(proposal))
    return panel


def _colour(proposal: Proposal) -> Colour:
    return CHOSEN if proposal.chosen else RIVAL


def _outcome(picture: Image.Image, page: Page, tables: list[Table], doubts: list[Doubt]) -> _Panel:
    panel = _Panel(picture, page, f"Result: {page.status}, {page.coverage:.1%} of the writing")
    for element in page.elements:
        panel.box(element.bbox, READ, 3 if element.kind == "table" else 1)
    for cell in (cell for table in tables for cell in table.cells):
        if cell.page == page.number and cell.bbox:
            panel.box(cell.bbox, READ, 1)
    for doubt in doubts:
        panel.box(doubt.bbox, LOOPED, 3)
    for region in page.unread:
        panel.box(region.bbox, UNREAD, 2, (*UNREAD, 70))
    return panel
