"""Cuts the images that a round sends: a band of the masked page, crops, or strips. Lengths are in glyph heights."""

import math
from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from layout.boxes import Box, bounding_box, merge_intervals
from layout.page.ink import MIN_INK_CONTRAST
from layout.page.rendered import Pixels, RenderedPage, Word

MARGIN = 0.8
BAND_MARGIN = 4.0  # enough for the rules, and a blank row, round a table's writing
MAX_STRIP_HEIGHT = 0.18  # of the page's long side
CROP_GAP = 7.0  # unread words further apart than this, top to bottom, are cropped separately
MAX_GAP = 4.0  # what is left of a blank stretch between words, where those are closed up
STRIP_ASPECT = 4  # granite reads this shape in one row of tiles, and anything taller in two
MIN_STRIP_WIDTH = 48.0  # a narrower strip is padded, or a model that scales to fit would see giant letters

Indexes = NDArray[np.int64]  # of the page's rows or columns of pixels


@dataclass(frozen=True, eq=False)
class PagePiece:
    """An image for the model. Its pixel at (x, y) is the page's at (`xs[x]`, `ys[y]`)."""

    image: Pixels
    xs: Indexes
    ys: Indexes
    words: tuple[Word, ...]  # the unread writing that it shows

    @property
    def region(self) -> Box:
        return Box(int(self.xs[0]), int(self.ys[0]), int(self.xs[-1]) + 1, int(self.ys[-1]) + 1)

    def locate(self, box: Box) -> Box:
        """Returns where a box, given in fractions of this image, lies on the page."""
        x0, x1 = (int(self.xs[round(min(max(x, 0), 1) * (len(self.xs) - 1))]) for x in (box.x0, box.x1))
        y0, y1 = (int(self.ys[round(min(max(y, 0), 1) * (len(self.ys) - 1))]) for y in (box.y0, box.y1))
        return Box(min(x0, x1), min(y0, y1), max(x0, x1), max(y0, y1))

    def shows_ink(self, box: Box) -> bool:
        """Returns whether anything but plain paper is in a box that is given in fractions of this image."""
        height, width = self.image.shape[:2]
        area = self.image[Box(box.x0 * width, box.y0 * height, box.x1 * width, box.y1 * height).pixels]
        return bool(area.size) and int(np.ptp(area)) > 2 * MIN_INK_CONTRAST


def crop_piece(image: Pixels, area: Box, words: Sequence[Word]) -> PagePiece:
    rows, columns = area.pixels
    return PagePiece(image[rows, columns], np.r_[columns], np.r_[rows], tuple(words))


def full_page_piece(image: Pixels, words: Sequence[Word]) -> PagePiece:
    return crop_piece(image, Box(0, 0, image.shape[1], image.shape[0]), words)


def band(rendered: RenderedPage, image: Pixels, tile: Box, words: Sequence[Word]) -> PagePiece:
    """Returns the full width of a tile, from its first unread line to its last."""
    lines = bounding_box(word.box for word in words if not word.mark).grown(0, BAND_MARGIN * rendered.glyph)
    area = lines._replace(x0=tile.x0, x1=tile.x1).clipped(tile)
    return crop_piece(image, area, [word for word in words if area.contains_centre(word.box)])


def crops(rendered: RenderedPage, image: Pixels, words: Sequence[Word]) -> list[PagePiece]:
    """Returns one crop round each group of unread writing."""
    pieces = []
    for top, bottom in merge_intervals((word.box[1::2] for word in words if not word.mark), CROP_GAP * rendered.glyph):
        area = bounding_box(word.box for word in words if not word.mark and top <= word.box.cy <= bottom)
        area = area.grown(2 * rendered.glyph, rendered.glyph).clipped(rendered.box)
        pieces.append(crop_piece(image, area, [word for word in words if area.contains_centre(word.box)]))
    return pieces


def strips(
    rendered: RenderedPage,
    image: Pixels,
    words: Sequence[Word],
    parts: int = 1,
    tight: bool = False,
    tile: Box | None = None,
) -> list[PagePiece]:
    """Returns the lines of unread writing in about `parts` strips or more, with the blank runs left out.

    `tight` closes up wide gaps between columns as well. `tile` is the part of a large page that the words are in.
    """
    bands, page = _line_rows(rendered, words), tile or rendered.box
    share = math.ceil(sum(len(rows) for rows, _ in bands) / parts)
    height = min(MAX_STRIP_HEIGHT * max(page.width, page.height), share)
    pieces = []
    for rows in _pack_strips(bands, height):
        ys = np.concatenate(rows)
        shown = set(ys.tolist())
        inside = tuple(word for word in words if int(word.box.cy) in shown)
        xs = _kept_columns(rendered, inside, tight)
        pieces.append(_padded_piece(image[ys].take(xs, axis=1), xs, ys, inside, rendered.glyph))
    return pieces


def _line_rows(rendered: RenderedPage, words: Sequence[Word]) -> list[tuple[Indexes, float]]:
    """Returns the pixel rows of each line, and a score for cutting just above it."""
    margin = MARGIN * rendered.glyph
    lines = _line_boxes(words)
    bands, reached = [], 0
    for index, line in enumerate(lines):
        above = lines[index - 1] if index else None
        below = lines[index + 1].y0 if index + 1 < len(lines) else 2 * rendered.box.height
        top = max(reached, round(line.y0 - margin))
        reached = max(top + 1, round(min(line.y1 + margin, (line.y1 + below) / 2, rendered.box.height)))
        rows = np.arange(top, reached)
        rules = (rule for rule in rendered.rules.horizontal if rule.x_overlap(line) > 0)
        between = [rule for rule in rules if above.cy < rule.cy < line.cy] if above else []
        if above and between and all(above.y1 + margin < rule.cy < top for rule in between):
            rows = np.r_[between[0].grown(0, 1).pixels[0], rows]  # rows stay ruled off from each other
        gap = min(line.y0 - above.y1, 2 * rendered.glyph) / rendered.glyph if above else 0
        bands.append((rows[rows < rendered.box.height], gap + bool(between)))
    return bands


def _line_boxes(words: Sequence[Word]) -> list[Box]:
    boxes = [word.box for word in words if not word.mark]
    levels = merge_intervals((box.y0 + 0.2 * box.height, box.y1 - 0.2 * box.height) for box in boxes)
    return [bounding_box(box for box in boxes if top <= box.cy <= bottom) for top, bottom in levels]


def _pack_strips(bands: list[tuple[Indexes, float]], height: float) -> list[list[Indexes]]:
    """Packs lines into strips of up to `height`, cutting each at the best place in its last third."""
    stacks = []
    while bands:
        ends = np.cumsum([len(rows) for rows, _ in bands])
        count = max(1, int(np.searchsorted(ends, height, side="right")))
        if count < len(bands):
            choices = [n for n in range(count, 0, -1) if n == count or ends[n - 1] >= 2 * height / 3]
            count = max(choices, key=lambda n: round(bands[n][1] * 2))
        stacks.append([rows for rows, _ in bands[:count]])
        bands = bands[count:]
    return stacks


def _kept_columns(rendered: RenderedPage, words: Sequence[Word], tight: bool) -> Indexes:
    reach = (MAX_GAP / 2 if tight else 2 * MARGIN) * rendered.glyph
    kept = merge_intervals(
        ((word.box.x0 - reach, word.box.x1 + reach) for word in words), 0 if tight else rendered.box.width
    )
    return np.concatenate([np.arange(max(0, int(x0)), min(int(x1), int(rendered.box.width))) for x0, x1 in kept])


def _padded_piece(image: Pixels, xs: Indexes, ys: Indexes, words: tuple[Word, ...], glyph: float) -> PagePiece:
    """Pads an image with white to the right and below, up to a strip's shape."""
    height = max(len(ys), math.ceil(max(len(xs), MIN_STRIP_WIDTH * glyph) / STRIP_ASPECT))
    right, below = STRIP_ASPECT * height - len(xs), height - len(ys)
    padded = np.pad(image, ((0, below), (0, right), (0, 0)), constant_values=255)
    return PagePiece(padded, np.pad(xs, (0, right), "edge"), np.pad(ys, (0, below), "edge"), words)
