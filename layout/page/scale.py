"""How large to draw a page that is not of a usual size: by its letters, and not by its paper."""

import math

import numpy as np

from layout.boxes import sides
from layout.page.blobs import Blobs
from layout.page.ink import DARK
from layout.page.rendered import Pixels

USUAL_PIXELS = 9_000_000  # A3 at 200 dpi, or A4 at 300: up to here a page is taken as it comes
PROBE_PIXELS = 4_000_000
SMALL_LETTER = 14  # pixels: a lower-case letter of 9 pt type at 200 dpi
SMALL_SHARE = 30  # percent of the blobs may be smaller


def probe_scale(width: float, height: float) -> float:
    return math.sqrt(PROBE_PIXELS / (width * height))


def needed_zoom(probe: Pixels) -> float:
    """By how much a small grey picture of the page must grow for its letters to be read. Never under 1."""
    boxes = sides(Blobs((probe < (DARK + int(np.median(probe[::8, ::8]))) // 2).view(np.uint8)).boxes)
    widths, heights = (boxes[:, 2:] - boxes[:, :2]).T
    heights = heights[widths * heights > 1]
    return max(1.0, SMALL_LETTER / float(np.percentile(heights, SMALL_SHARE))) if len(heights) else 1.0
