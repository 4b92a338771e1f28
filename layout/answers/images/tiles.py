"""Cuts a page that is too large for one request into tiles of a usual size, between its words."""

import math
from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from layout.boxes import Box
from layout.page.ink import USUAL_GLYPH
from layout.page.rendered import RenderedPage, Word

# In glyph heights. With 9 pt type, a letter page is 138 long, and A3 is 207.
MAX_PAGE_SIDE = 230
TILE_SIDE = 140
LEEWAY = 0.3  # of a tile, either way, in the search for a good place to cut
AMPLE_GAP = 1.5  # a gap any wider is no better


class Tile(NamedTuple):
    box: Box
    words: tuple[Word, ...]


def tiles(rendered: RenderedPage) -> list[Tile]:
    """Returns one tile for a usual page. For a large one, it returns only the tiles that have writing."""
    glyph = max(rendered.glyph, USUAL_GLYPH)
    page = Tile(rendered.box, rendered.words)
    if max(rendered.box.width, rendered.box.height) <= MAX_PAGE_SIDE * glyph:
        return [page]
    parts = _split(page, 1, glyph)
    if rendered.box.width > MAX_PAGE_SIDE * glyph:
        parts = [part for band in parts for part in _split(band, 0, glyph)]
    return [part for part in parts if any(not word.mark for word in part.words)] or [page]


def _split(tile: Tile, axis: int, glyph: float) -> list[Tile]:
    """Splits a tile along x (`axis` 0) or y (1) into about equal parts, where the cuts cross the fewest words."""
    low, high = tile.box[axis::2]
    count = math.ceil((high - low) / (TILE_SIDE * glyph))
    step, costs = (high - low) / count, _cut_costs(tile.words, axis, int(high), glyph)
    cuts = [low]
    for aim in low + step * np.arange(1, count):
        places = np.arange(int(aim - LEEWAY * step), int(aim + LEEWAY * step))
        cuts.append(int(places[np.argmin(costs[places] + np.abs(places - aim) / step / 10)]))
    shares: list[list[Word]] = [[] for _ in cuts]
    for word in tile.words:
        shares[int(np.searchsorted(cuts, sum(word.box[axis::2]) / 2, "right")) - 1].append(word)
    return [
        Tile(tile.box._replace(**{"xy"[axis] + "0": start, "xy"[axis] + "1": end}), tuple(words))
        for start, end, words in zip(cuts, [*cuts[1:], high], shares, strict=True)
    ]


def _cut_costs(words: Sequence[Word], axis: int, length: int, glyph: float) -> np.ndarray:
    """Returns the cost of a cut at each pixel of an axis: the words that it crosses, and a little for those nearby."""
    steps = np.zeros(length + 2)
    for word in words:
        start, end = word.box[axis::2]
        steps[int(start)] += 1
        steps[int(end) + 1] -= 1
    crossed, reach = steps.cumsum(), int(AMPLE_GAP * glyph)
    return np.asarray(crossed + np.convolve(crossed > 0, np.bartlett(2 * reach + 1) / reach)[reach:-reach])
