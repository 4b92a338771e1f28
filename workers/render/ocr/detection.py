"""Detects the lines of text in an image of any size."""

from itertools import pairwise, product
from typing import cast

import cv2
import numpy as np
from numpy.typing import NDArray

from layout.page.rendered import Pixels
from layout.page.text_lines import TextLine, lines_from_map
from workers.render.ocr.networks import text_map

DETECTOR_GLYPH = 11  # pixels: the size at which the detector is shown a page's usual letters; 8 loses figures
TILE, OVERLAP = 1600, 64  # pixels: the network's memory grows with its input
MIN_EDGE = 12  # grey levels, which is more than a scan's grain and less than its faintest print
BLANK_MARGIN = 16  # pixels of a blank band that the network sees on each side


def detect_lines(grey: Pixels, scale: float) -> list[TextLine]:
    """Returns the lines of text in `grey`, which the network sees resized by `scale`."""
    size = max(1, round(grey.shape[1] * scale)), max(1, round(grey.shape[0] * scale))
    small = cast(Pixels, cv2.resize(grey, size, interpolation=cv2.INTER_AREA if scale < 1 else cv2.INTER_CUBIC))
    shown_rows, shown_columns = _shown_rows(small), _shown_rows(small.T)
    scores = _tiled_text_map(small[shown_rows][:, shown_columns])
    return lines_from_map(scores[shown_rows.cumsum() - 1].take(shown_columns.cumsum() - 1, axis=1), scale)


def _shown_rows(grey: Pixels) -> NDArray[np.bool_]:
    """Returns which rows the network must see. Far from any edge, rows only repeat blank paper or upright rules."""
    soft = cv2.blur(np.ascontiguousarray(grey), (3, 3))
    has_edge = cv2.morphologyEx(soft, cv2.MORPH_GRADIENT, np.ones((3, 1), np.uint8)).max(axis=1) > MIN_EDGE
    has_edge[0] = True
    return cv2.dilate(has_edge.view(np.uint8)[:, None], np.ones((2 * BLANK_MARGIN + 1, 1), np.uint8))[:, 0] > 0


def _tiled_text_map(grey: Pixels) -> NDArray[np.float32]:
    scores = np.zeros(grey.shape, np.float32)
    for (rows, kept_rows), (columns, kept_columns) in product(*map(_tiles, grey.shape)):
        scores[rows, columns][kept_rows, kept_columns] = text_map(grey[rows, columns])[kept_rows, kept_columns]
    return scores


def _tiles(length: int) -> list[tuple[slice, slice]]:
    """Returns, for each tile along one side, the slice that it shows and the part of that which is kept."""
    edges = np.linspace(0, length, -(-length // TILE) + 1).astype(int).tolist()
    return [
        (slice(first := max(0, start - OVERLAP), end + OVERLAP), slice(start - first, end - first))
        for start, end in pairwise(edges)
    ]
