"""The scale at which a page is drawn."""

import math
from collections.abc import Callable

from layout.errors import RenderFailed
from layout.page.rendered import Pixels
from layout.page.scale import USUAL_PIXELS, needed_zoom, probe_scale

MOST_PIXELS = 72_000_000  # A0 at 200 dpi, or the tallest page that a PDF can have; about 1.7 GB to segment
LONGEST_SIDE = 65_000  # pixels
LEAST_SHRINK = 0.7  # at 140 dpi, 9 pt type can still be read


def scale_for(width: float, height: float, usual: float, draw_grey: Callable[[float], Pixels]) -> float:
    """`usual` for a usual page. A large one gets what its letters need, and is refused rather than blurred."""
    if width * height * usual**2 <= USUAL_PIXELS and max(width, height) * usual <= LONGEST_SIDE:
        return usual
    most = min(math.sqrt(MOST_PIXELS / (width * height)), LONGEST_SIDE / max(width, height))
    probe = min(probe_scale(width, height), most)
    needed = probe * needed_zoom(draw_grey(probe))
    needed = usual if needed > LEAST_SHRINK * usual else needed
    if most < LEAST_SHRINK * needed:
        raise RenderFailed(
            "page_too_large",
            f"The page needs {width * height * needed**2 / 1e6:.0f} megapixels for its type to be read, and the limit "
            f"is {MOST_PIXELS / LEAST_SHRINK**2 / 1e6:.0f}. Cut it into smaller pages.",
        )
    return min(needed, most)
