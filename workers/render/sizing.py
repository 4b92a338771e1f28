"""Chooses the scale at which a page is drawn. A large page is sized by its letters, and not by its paper."""

import math
from collections.abc import Callable, Sequence

import numpy as np

from layout.errors import RenderFailed
from layout.page.blobs import Blobs
from layout.page.ink import DARK_LEVEL
from layout.page.rendered import Pixels

USUAL_PIXELS = 9_000_000  # A3 at 200 dpi, or A4 at 300: up to here a page is taken as it comes
PROBE_PIXELS = 4_000_000
SMALL_LETTER = 14  # pixels: a lower-case letter of 9 pt type at 200 dpi
SMALL_PERCENTILE = 30  # of the blobs' heights, which must reach that
MAX_PIXELS = 72_000_000  # A0 at 200 dpi, or the tallest page that a PDF can have; about 1.7 GB to segment
MAX_SIDE = 65_000  # pixels
MIN_SHRINK = 0.7  # at 140 dpi, 9 pt type can still be read
LETTER_HEIGHT = 0.56  # of a lower-case letter, against the size of its type
MIN_LETTERS = 500  # in a text layer that speaks for its page
MIN_SHORTFALL = 2  # how many times too coarse a sheet must be by its text layer; a nearer case is drawn and measured


def check_type_size(width: float, height: float, usual: float, type_sizes: Callable[[], Sequence[float]]) -> None:
    """Refuses a sheet without drawing it, if its text layer shows that its type is far too small for it."""
    max_scale = _max_scale(width, height)
    if MIN_SHORTFALL * max_scale < MIN_SHRINK * usual and len(sizes := type_sizes()) >= MIN_LETTERS:
        needed = min(usual, SMALL_LETTER / max(1.0, LETTER_HEIGHT * float(np.median(sizes))))
        if MIN_SHORTFALL * max_scale < MIN_SHRINK * needed:
            raise _too_large(width * height * needed**2)


def choose_scale(width: float, height: float, usual: float, draw_grey: Callable[[float], Pixels]) -> float:
    """Returns `usual`, or for a large page what its letters need. A page is refused rather than blurred."""
    if width * height * usual**2 <= USUAL_PIXELS and max(width, height) * usual <= MAX_SIDE:
        return usual
    max_scale = _max_scale(width, height)
    probe = min(math.sqrt(PROBE_PIXELS / (width * height)), max_scale)
    needed = probe * _needed_zoom(draw_grey(probe))
    needed = usual if needed > MIN_SHRINK * usual else needed
    if max_scale < MIN_SHRINK * needed:
        raise _too_large(width * height * needed**2)
    return min(needed, max_scale)


def _max_scale(width: float, height: float) -> float:
    return min(math.sqrt(MAX_PIXELS / max(1, width * height)), MAX_SIDE / max(1, width, height))


def _too_large(pixels: float) -> RenderFailed:
    return RenderFailed(
        "page_too_large",
        f"The page needs {pixels / 1e6:.0f} megapixels for its type to be read, and the limit "
        f"is {MAX_PIXELS / MIN_SHRINK**2 / 1e6:.0f}. Cut it into smaller pages.",
    )


def _needed_zoom(probe: Pixels) -> float:
    """Returns how much a small grey image of the page must grow for its letters to be read, and at least 1."""
    boxes = Blobs((probe < (DARK_LEVEL + int(np.median(probe[::8, ::8]))) // 2).view(np.uint8)).corners
    widths, heights = (boxes[:, 2:] - boxes[:, :2]).T
    heights = heights[widths * heights > 1]
    return max(1.0, SMALL_LETTER / float(np.percentile(heights, SMALL_PERCENTILE))) if len(heights) else 1.0
