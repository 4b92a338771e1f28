"""Detects the lines of text in an image of any size."""

from itertools import pairwise, product
from typing import cast

import cv2
import numpy as np

from layout.page.rendered import Pixels
from layout.page.text_lines import TextLine, lines_from_map
from workers.render.ocr.networks import text_map

DETECTOR_GLYPH = 11  # pixels: the size at which the detector is shown a page's usual letters; 8 loses figures
TILE, OVERLAP = 1600, 64  # pixels: the network's memory grows with its input


def detect_lines(grey: Pixels, scale: float) -> list[TextLine]:
    """Returns the lines of text in `grey`, which the network sees resized by `scale`."""
    size = max(1, round(grey.shape[1] * scale)), max(1, round(grey.shape[0] * scale))
    small = cast(Pixels, cv2.resize(grey, size, interpolation=cv2.INTER_AREA if scale < 1 else cv2.INTER_CUBIC))
    scores = np.zeros(small.shape, np.float32)
    for (rows, kept_rows), (columns, kept_columns) in product(*map(_tiles, small.shape)):
        scores[rows, columns][kept_rows, kept_columns] = text_map(small[rows, columns])[kept_rows, kept_columns]
    return lines_from_map(scores, scale)


def _tiles(length: int) -> list[tuple[slice, slice]]:
    """Returns, for each tile along one side, the slice that it shows and the part of that which is kept."""
    edges = np.linspace(0, length, -(-length // TILE) + 1).astype(int).tolist()
    return [
        (slice(first := max(0, start - OVERLAP), end + OVERLAP), slice(start - first, end - first))
        for start, end in pairwise(edges)
    ]
