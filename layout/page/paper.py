"""Finds the sheet of paper in a photo, and evens out the light that falls on it."""

from collections.abc import Iterator, Sequence
from typing import cast

import cv2
import numpy as np

from layout.page.frame import Matrix
from layout.page.ink import MIN_SHADE_CONTRAST, morph, to_grey
from layout.page.rendered import Pixels
from layout.page.text_lines import TextLine

THUMBNAIL_SIDE = 640  # pixels on the long side
MIN_SHEET_AREA = 0.08  # of the photo
MIN_QUAD_FILL = 0.95  # of its outline's hull, which four corners must hold
MIN_SKEW = 0.004  # of its size: a sheet that is squarer to the photo than this is a panel of a screenshot
MIN_SHADOW_WIDTH = 1 / 14  # of the long side: a dark patch narrower than this is print
MIN_PAPER_LIGHT = 0.45  # of the brightest paper: what is darker is print, or the desk
MIN_COLOUR_BALANCE = 0.75  # a shadow keeps this much of the paper's, and a coloured panel does not
WHITE_LEVEL, MIN_EVEN_LIGHT = 235, 0.93  # paper that is this bright, and has this share of it all over, is left alone


def sheet_corners(image: Pixels, lines: Sequence[TextLine]) -> Matrix | None:
    """Returns the sheet's corners clockwise from the top left, or None if cropping to them would cut off `lines`."""
    scale = THUMBNAIL_SIDE / max(image.shape)
    small = _resized(image, scale)
    for mask in _sheet_masks(small):
        outlines = cv2.findContours(mask, cv2.RETR_EXTERNAL, cv2.CHAIN_APPROX_SIMPLE)[0]
        outline = max(map(cv2.convexHull, outlines), key=cv2.contourArea, default=None)
        if outline is None or len(outline) < 4 or cv2.contourArea(outline) < MIN_SHEET_AREA * mask.size:
            continue
        corners = cv2.approxPolyN(outline, 4, ensure_convex=True).reshape(-1, 2).astype(np.float32)
        if len(corners) == 4 and MIN_QUAD_FILL * cv2.contourArea(corners) < cv2.contourArea(outline):
            corners = _clockwise(corners) / scale
            holds_all = all(cv2.pointPolygonTest(corners, (line.cx, line.cy), False) > 0 for line in lines)
            if holds_all and _is_in_view(corners, image.shape[:2], 3 / scale) and _has_edges(corners * scale, small):
                return np.asarray(corners, np.float64)
    return None


def even_out_light(image: Pixels) -> Pixels:
    """Returns the image with white paper all over. A page that is light on dark becomes dark on light."""
    scale = THUMBNAIL_SIDE / 2 / max(image.shape)
    if _is_negative(to_grey(image)):
        image = ~image
    reach = MIN_SHADOW_WIDTH * THUMBNAIL_SIDE / 2
    light = cv2.blur(morph(_resized(image, scale), cv2.MORPH_CLOSE, reach, reach), (5, 5)).astype(np.float32)
    brightest = np.percentile(light, 95, axis=(0, 1)).astype(np.float32).clip(1)
    share = (light / brightest).max(axis=2)
    if brightest.min() > WHITE_LEVEL and np.mean((share > MIN_PAPER_LIGHT) & (share < MIN_EVEN_LIGHT)) < 0.02:
        return image
    is_print = (share < MIN_PAPER_LIGHT) | ((light / brightest).min(axis=2) < MIN_COLOUR_BALANCE * share)
    levels = (share.clip(MIN_PAPER_LIGHT, 1.25) * 200).astype(np.uint8)
    levels = np.asarray(cv2.inpaint(levels, morph(is_print.view(np.uint8), cv2.MORPH_DILATE, 5, 5), 3, cv2.INPAINT_NS))
    paper = (levels[..., None] / 200 * brightest).clip(1, 255).astype(np.uint8)
    return cast(Pixels, cv2.divide(image, cv2.resize(paper, image.shape[1::-1]), scale=250))


def _sheet_masks(photo: Pixels) -> Iterator[Pixels]:
    """Yields masks of the sheet: by brightness, and then by lack of colour and by its edge, which work in shadow."""
    grey = morph(to_grey(photo), cv2.MORPH_CLOSE, 7, 7)
    colour = cv2.medianBlur(cv2.cvtColor(photo, cv2.COLOR_RGB2HSV)[..., 1], 7)
    for levels in (grey, cv2.bitwise_not(colour)):
        yield morph(cast(Pixels, cv2.threshold(levels, 0, 1, cv2.THRESH_OTSU)[1]), cv2.MORPH_OPEN, 7, 7)
    yield morph(cast(Pixels, cv2.Canny(grey, 20, 50)), cv2.MORPH_DILATE, 3, 3)


def _is_negative(grey: Pixels) -> bool:
    """Returns whether most of the image is dark, and its thin strokes are lighter than what is round them."""
    small = _resized(grey, min(1, 2 * THUMBNAIL_SIDE / max(grey.shape)))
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
    """Returns whether the desk differs from the paper along every side. Round a frame or a block, both are paper."""
    soft, middle = cv2.medianBlur(photo, 5).astype(np.int16), corners.mean(axis=0)
    last_pixel = np.array(photo.shape[1::-1]) - 1
    for start, end in zip(corners, np.roll(corners, 1, axis=0), strict=True):
        points = np.linspace(start, end, 30)[3:-3]
        inward = 7 * (middle - points.mean(axis=0)) / np.linalg.norm(middle - points.mean(axis=0))
        (x0, y0), (x1, y1) = ((points + step).clip(0, last_pixel).astype(int).T for step in (inward, -inward))
        if np.median(np.abs(soft[y0, x0] - soft[y1, x1]).max(axis=1)) < MIN_SHADE_CONTRAST:
            return False
    return True


def _is_in_view(corners: np.ndarray, shape: tuple[int, ...], margin: float) -> bool:
    """Returns whether all four sides are the sheet's own. The photo's edge says nothing of the perspective."""
    steps = np.abs(corners - np.roll(corners, 1, axis=0))
    middles = (corners + np.roll(corners, 1, axis=0)) / 2
    is_inside = (middles > margin).all() and (middles < np.array(shape[::-1]) - margin).all()
    return bool(is_inside and steps.min(axis=1).max() > MIN_SKEW * steps.max())
