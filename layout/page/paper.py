"""The sheet in a photo: where it lies on the desk, and the light that falls on it."""

from collections.abc import Iterator, Sequence
from typing import cast

import cv2
import numpy as np

from layout.page.frame import Matrix
from layout.page.ink import FAINTEST_SHADE, grey_of, morph
from layout.page.rendered import Pixels
from layout.page.text_lines import TextLine

THUMBNAIL = 640  # pixels on the long side
LEAST_SHEET = 0.08  # of the photo
QUADRILATERAL = 0.95  # of its outline's hull, which four corners must hold
ASKEW = 0.004  # of its size: a sheet that is squarer to the photo than this is a panel of a screenshot
SHADOW = 1 / 14  # of the long side: a dark patch narrower than this is print
DIMMEST = 0.45  # of the brightest paper: what is darker is print, or the desk
NEUTRAL = 0.75  # a shadow keeps this much of the balance of the paper's colours, and a coloured panel does not
WHITE, EVEN = 235, 0.93  # paper that is this bright, and has this share of it all over, is left alone


def sheet_corners(image: Pixels, lines: Sequence[TextLine]) -> Matrix | None:
    """Clockwise from the top left. None unless all of `lines` are on the sheet, so that no writing is cut off."""
    scale = THUMBNAIL / max(image.shape)
    small = _resized(image, scale)
    for mask in _sheet_masks(small):
        outlines = cv2.findContours(mask, cv2.RETR_EXTERNAL, cv2.CHAIN_APPROX_SIMPLE)[0]
        outline = max(map(cv2.convexHull, outlines), key=cv2.contourArea, default=None)
        if outline is None or len(outline) < 4 or cv2.contourArea(outline) < LEAST_SHEET * mask.size:
            continue
        corners = cv2.approxPolyN(outline, 4, ensure_convex=True).reshape(-1, 2).astype(np.float32)
        if len(corners) == 4 and QUADRILATERAL * cv2.contourArea(corners) < cv2.contourArea(outline):
            corners = _clockwise(corners) / scale
            holds_all = all(cv2.pointPolygonTest(corners, (line.cx, line.cy), False) > 0 for line in lines)
            if holds_all and _is_in_view(corners, image.shape[:2], 3 / scale) and _has_edges(corners * scale, small):
                return np.asarray(corners, np.float64)
    return None


def evenly_lit(image: Pixels) -> Pixels:
    """With white paper all over. A page that is light on dark becomes dark on light."""
    scale = THUMBNAIL / 2 / max(image.shape)
    grey = grey_of(image)
    if _is_negative(grey):
        image = ~image
    reach = SHADOW * THUMBNAIL / 2
    light = cv2.blur(morph(_resized(image, scale), cv2.MORPH_CLOSE, reach, reach), (5, 5)).astype(np.float32)
    brightest = np.percentile(light, 95, axis=(0, 1)).astype(np.float32).clip(1)
    share = (light / brightest).max(axis=2)
    if brightest.min() > WHITE and np.mean((share > DIMMEST) & (share < EVEN)) < 0.02:
        return image
    is_print = (share < DIMMEST) | ((light / brightest).min(axis=2) < NEUTRAL * share)
    levels = (share.clip(DIMMEST, 1.25) * 200).astype(np.uint8)
    levels = np.asarray(cv2.inpaint(levels, morph(is_print.view(np.uint8), cv2.MORPH_DILATE, 5, 5), 3, cv2.INPAINT_NS))
    paper = (levels[..., None] / 200 * brightest).clip(1, 255).astype(np.uint8)
    return cast(Pixels, cv2.divide(image, cv2.resize(paper, image.shape[1::-1]), scale=250))


def _sheet_masks(photo: Pixels) -> Iterator[Pixels]:
    """Paper is brighter than the desk. In shadow it may not be, but it still has less colour, and an edge."""
    grey = morph(grey_of(photo), cv2.MORPH_CLOSE, 7, 7)
    colour = cv2.medianBlur(cv2.cvtColor(photo, cv2.COLOR_RGB2HSV)[..., 1], 7)
    for levels in (grey, cv2.bitwise_not(colour)):
        yield morph(cast(Pixels, cv2.threshold(levels, 0, 1, cv2.THRESH_OTSU)[1]), cv2.MORPH_OPEN, 7, 7)
    yield morph(cast(Pixels, cv2.Canny(grey, 20, 50)), cv2.MORPH_DILATE, 3, 3)


def _is_negative(grey: Pixels) -> bool:
    """Whether its thin strokes are lighter than what is round them, and most of it is dark."""
    small = _resized(grey, min(1, 2 * THUMBNAIL / max(grey.shape)))
    if np.median(small) > 110:
        return False
    strokes = small.astype(np.int16) - cv2.medianBlur(small, 21)
    return bool((strokes > 40).sum() > 2 * (strokes < -40).sum())


def _resized(image: Pixels, scale: float) -> Pixels:
    size = max(1, round(image.shape[1] * scale)), max(1, round(image.shape[0] * scale))
    return cast(Pixels, cv2.resize(image, size, interpolation=cv2.INTER_AREA))


def _clockwise(corners: np.ndarray) -> np.ndarray:
    x, y = (corners - corners.mean(axis=0)).T
    ordered = corners[np.argsort(np.arctan2(y, x))]
    return np.roll(ordered, -int(ordered.sum(axis=1).argmin()), axis=0)


def _has_edges(corners: np.ndarray, photo: Pixels) -> bool:
    """Whether the desk differs from the paper along every side. Round a block of print or a frame, both are paper."""
    soft, middle = cv2.medianBlur(photo, 5).astype(np.int16), corners.mean(axis=0)
    for start, end in zip(corners, np.roll(corners, 1, axis=0), strict=True):
        points = np.linspace(start, end, 30)[3:-3]
        inward = 7 * (middle - points.mean(axis=0)) / np.linalg.norm(middle - points.mean(axis=0))
        (x0, y0), (x1, y1) = (
            (points + way).clip(0, np.array(photo.shape[1::-1]) - 1).astype(int).T for way in (inward, -inward)
        )
        if np.median(np.abs(soft[y0, x0] - soft[y1, x1]).max(axis=1)) < FAINTEST_SHADE:
            return False
    return True


def _is_in_view(corners: np.ndarray, shape: tuple[int, ...], margin: float) -> bool:
    """Whether its sides are the sheet's own. Where one is the photo's edge, it says nothing of the perspective."""
    steps = np.abs(corners - np.roll(corners, 1, axis=0))
    middles = (corners + np.roll(corners, 1, axis=0)) / 2
    is_inside = (middles > margin).all() and (middles < np.array(shape[::-1]) - margin).all()
    return bool(is_inside and steps.min(axis=1).max() > ASKEW * steps.max())
