"""Straightening a scan."""

from typing import cast

import cv2
import numpy as np
from numpy.typing import NDArray

from layout.page.ink import FAINTEST_INK, above, morph
from layout.page.sheet import Pixels

STEEPEST = 8.0  # degrees
SLIGHTEST = 0.04  # degrees: a pixel across a page, not worth the blur of turning it
MOST_POINTS = 60_000


def strokes(grey: Pixels) -> Pixels:
    """1 on thin, dark marks."""
    return above(morph(grey, cv2.MORPH_BLACKHAT, 15, 15), 2 * FAINTEST_INK)


def skew_angle(ink: Pixels) -> float:
    """The turn, in degrees anticlockwise, that packs the ink into the sharpest rows."""
    ys, xs = np.divmod(np.flatnonzero(ink.view(bool)), ink.shape[1])
    if len(ys) < 500:
        return 0.0
    rng = np.random.default_rng(0)
    chosen = rng.integers(len(ys), size=MOST_POINTS)
    # The jitter keeps the pixel grid itself from favouring an angle of zero.
    x, y = xs[chosen], ys[chosen] + rng.random(MOST_POINTS)

    def sharpness(degrees: float) -> float:
        rows = y - x * np.tan(np.radians(degrees))
        counts = np.bincount((rows - rows.min()).astype(np.int64))
        return float(counts @ counts)

    best = 0.0
    for reach, step in ((STEEPEST, 0.25), (0.25, 0.02)):
        best = max((best + np.arange(-reach, reach + step / 2, step)).tolist(), key=sharpness)
    return best if abs(best) >= SLIGHTEST and sharpness(best) > 1.02 * sharpness(0) else 0.0


def deskew(image: Pixels, ink: Pixels) -> tuple[Pixels, NDArray[np.float64]]:
    """`image` straightened with no corner cut off, and the 2 x 3 map from it back to `image`."""
    angle = skew_angle(ink)
    if not angle:
        return image, np.eye(2, 3)
    height, width = image.shape[:2]
    turn = np.array(cv2.getRotationMatrix2D((width / 2, height / 2), angle, 1), np.float64)
    size = np.abs(turn[:, :2]) @ (width, height)
    turn[:, 2] += (size - (width, height)) / 2
    paper = np.median(image[::16, ::16].reshape(-1, 3), axis=0).tolist()
    turned = cv2.warpAffine(image, turn, np.ceil(size).astype(int).tolist(), flags=cv2.INTER_CUBIC, borderValue=paper)
    return cast(Pixels, turned), np.array(cv2.invertAffineTransform(turn), np.float64)
