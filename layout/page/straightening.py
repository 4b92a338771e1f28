"""Makes a page's lines run level, by correcting perspective, rotation and curled paper."""

import math
from collections.abc import Sequence
from dataclasses import replace
from typing import cast

import cv2
import numpy as np
from numpy.polynomial.polynomial import polygrid2d

from layout.boxes import Box
from layout.page.frame import Matrix, transform_box
from layout.page.ink import MIN_INK_CONTRAST, morph, threshold, to_grey
from layout.page.rendered import Pixels, Raster
from layout.page.text_lines import TextLine

MAX_SKEW_SEARCH = 2.0  # degrees either way from the angle of the detector's lines
MIN_SKEW = 0.04  # degrees: a pixel across a page, not worth the blur of turning it
MIN_DESKEW_GAIN = 1.02  # how much better the ink must pack into rows
MAX_POINTS = 60_000
MIN_LINE_ASPECT = 2.2  # times its height: a shorter one's angle is unsure
MIN_DEWARP_LINES = 8  # to fit a bend to
MIN_DEWARP_GAIN = 1.08  # likewise for a bend, which has more freedom
STRIPS = 5  # side by side, in which a bend is checked
SLOPE_STEPS = (0.01, 0.01, 0.004, 0.0015)  # in the search for a bend
TERMS = [(1, 0), (1, 1), (1, 2), (2, 0)]  # of the bend, as powers of x and y


def perspective_matrix(corners: Matrix) -> Matrix:
    """Returns the homography that takes a sheet's corners to a rectangle of about its size."""
    top, right, bottom, left = np.hypot(*(np.roll(corners, -1, axis=0) - corners).T)
    width, height = (top + bottom) / 2, (left + right) / 2
    square = np.array([[0, 0], [width, 0], [width, height], [0, height]], np.float32)
    return np.asarray(cv2.getPerspectiveTransform(corners.astype(np.float32), square), np.float64)


def rotation_matrix(degrees: float) -> Matrix:
    """Returns an anticlockwise rotation, which is exact for quarter turns."""
    cos, sin = (round(side(math.radians(degrees)), 12) for side in (math.cos, math.sin))
    return np.array([[cos, sin, 0], [-sin, cos, 0], [0, 0, 1]], np.float64)


def warp_page(page: Raster, matrix: Matrix, keep: Box | None = None) -> Raster:
    """Applies a homography to a page, and returns the part that lands in `keep`, or else all of it."""
    height, width = page.image.shape[:2]
    keep = keep or transform_box(Box(0, 0, width, height), matrix)
    matrix = np.array([[1, 0, -keep.x0], [0, 1, -keep.y0], [0, 0, 1]]) @ matrix
    size = max(1, math.ceil(keep.width - 0.01)), max(1, math.ceil(keep.height - 0.01))
    if np.allclose(matrix, np.eye(3)) and size == (width, height):
        return page
    half = np.array([[1, 0, 0.5], [0, 1, 0.5], [0, 0, 1]])  # OpenCV counts from a pixel's middle, and a box its corner
    paper = np.median(page.image[::16, ::16].reshape(-1, 3), axis=0).tolist()

    def warp(image: Pixels) -> Pixels:
        centred = np.linalg.inv(half) @ matrix @ half
        return cast(Pixels, cv2.warpPerspective(image, centred, size, flags=cv2.INTER_CUBIC, borderValue=paper))

    turn = round(math.degrees(math.atan2(matrix[1, 0], matrix[0, 0])) / 90) * 90
    words = tuple(replace(w, box=transform_box(w.box, matrix), angle=(w.angle + turn) % 360) for w in page.words)
    frame = replace(page.frame, from_pixels=page.frame.from_pixels @ np.linalg.inv(matrix))
    textless = None if page.textless is None else warp(page.textless)
    return replace(page, image=warp(page.image), frame=frame, words=words, textless=textless)


def warp_lines(lines: Sequence[TextLine], matrix: Matrix) -> list[TextLine]:
    """Applies a homography to lines. Their angles come out within 45° of upright."""
    result = []
    for line in lines:
        points = [[0, line.height / 2], [line.length, line.height / 2], [line.length / 2, 0]]
        start, end, top = cv2.perspectiveTransform(np.array([points], np.float64), matrix @ line.to_page)[0]
        (dx, dy), middle = end - start, (start + end) / 2
        angle, height = math.degrees(math.atan2(dy, dx)), 2 * math.hypot(*(top - middle))
        result.append(TextLine(middle[0], middle[1], math.hypot(dx, dy), height, angle).turned(-round(angle / 90)))
    return result


def median_angle(lines: Sequence[TextLine]) -> float:
    """Returns the median angle of lines that run across or down, weighted by their length."""
    angles = np.array([line.angle for line in lines])
    lengths = np.array([abs(line.length - line.height) for line in lines]) + 1
    return float(np.quantile(angles, 0.5, weights=lengths, method="inverted_cdf")) if len(lines) else 0.0


def skew_angle(grey: Pixels, near: float) -> float:
    """Returns the rotation, in degrees anticlockwise, that packs the ink into the sharpest rows."""
    x, y = _ink_points(grey)
    if not len(x):
        return 0.0

    def sharpness(degrees: float) -> float:
        return _sharpness(y * math.cos(math.radians(degrees)) - x * math.sin(math.radians(degrees)))

    best = near
    for reach, step in ((MAX_SKEW_SEARCH, 0.2), (0.2, 0.02)):
        best = max((best + np.arange(-reach, reach + step / 2, step)).tolist(), key=sharpness)
    return best if abs(best) >= MIN_SKEW and sharpness(best) > MIN_DESKEW_GAIN * sharpness(0) else 0.0


def _ink_points(grey: Pixels) -> tuple[Matrix, Matrix]:
    """Returns the x and y of a sample of the pixels of thin, dark marks. An all but blank page gives none."""
    ink = threshold(morph(grey, cv2.MORPH_BLACKHAT, 15, 15), 2 * MIN_INK_CONTRAST)
    ys, xs = np.divmod(np.flatnonzero(ink.view(bool)), ink.shape[1])
    rng = np.random.default_rng(0)
    chosen = rng.integers(max(1, len(ys)), size=MAX_POINTS * (len(ys) >= 500))
    # The jitter keeps the pixel grid itself from favouring an angle of zero.
    return xs[chosen].astype(np.float64), ys[chosen] + rng.random(len(chosen))


def _sharpness(rows: Matrix) -> float:
    counts = np.bincount((rows - rows.min()).astype(np.int64))
    return float(counts @ counts)


def dewarp(page: Raster, lines: Sequence[TextLine]) -> Raster:
    """Levels lines whose slope changes smoothly over the page, by sliding each column of pixels.

    That undoes a curl, and the perspective of a sheet whose edges are out of view.
    """
    height, width = page.image.shape[:2]
    x, y = _ink_points(to_grey(page.image))
    if page.words or len(lines) < MIN_DEWARP_LINES or not len(x):
        return page
    shifts = np.stack([(x / width - 0.5) ** i * (y / height - 0.5) ** j * width for i, j in TERMS], axis=1)

    def sharpness(fit: Matrix) -> float:
        return _sharpness(y - shifts @ fit)

    flat = np.zeros(len(TERMS))
    fit = max(flat, _fit_bend(lines, width, height), key=sharpness)  # the lines give it roughly, and the ink exactly
    for step in SLOPE_STEPS:
        for term in np.eye(len(TERMS)):
            fit = max((fit + n * step * term for n in (0, -1, 1, -2, 2)), key=sharpness)
    # On a flat page too, a bend may bring far rules into one row. Only on a curled one does it sharpen each part.
    parts = [part for n in range(STRIPS) if (part := x * STRIPS // width == n).any()]
    bent, level = (sum(_sharpness(rows[part]) for part in parts) for rows in (y - shifts @ fit, y))
    if sharpness(fit) < MIN_DEWARP_GAIN * sharpness(flat) or bent <= level:
        return page
    centred = np.zeros((4, 4))
    centred[tuple(zip(*TERMS, strict=True))] = fit * width
    steps = np.linspace(-0.5, 0.5, 9)
    reach = math.ceil(np.abs(polygrid2d(steps, steps, centred)).max())  # so that nothing slides off
    bend = _powers(1 / width, -0.5).T @ centred @ _powers(1 / height, -0.5 - reach / height)
    bend[0, 0] -= reach
    xs, ys = np.arange(width), np.arange(height + 2 * reach)
    rows = (ys + polygrid2d(xs, ys, bend)).T.astype(np.float32)
    columns = np.broadcast_to(xs.astype(np.float32), rows.shape)
    image = cv2.remap(page.image, columns, rows, cv2.INTER_CUBIC, borderMode=cv2.BORDER_REPLICATE)
    return Raster(cast(Pixels, image), replace(page.frame, bend=bend))


def _fit_bend(lines: Sequence[TextLine], width: int, height: int) -> Matrix:
    """Fits the bend's coefficients to the slopes of the longer lines, by least squares."""
    lines = [line for line in lines if line.length > MIN_LINE_ASPECT * line.height and abs(line.angle) < 15]
    x, y = np.array([(line.cx / width - 0.5, line.cy / height - 0.5) for line in lines]).reshape(-1, 2).T
    slopes, weights = np.tan(np.radians([line.angle for line in lines])), np.array([line.length for line in lines])
    weights = weights / np.sqrt(np.sum(weights**2))
    terms = np.stack([i * x ** (i - 1) * y**j for i, j in TERMS], axis=1) * weights[:, None]
    damping = 0.02 * np.eye(len(TERMS))  # keeps it flat where there is no writing
    fit = np.linalg.lstsq(np.vstack([terms, damping]), np.r_[slopes * weights, np.zeros(len(TERMS))])[0]
    return np.asarray(fit, np.float64)


def _powers(scale: float, shift: float) -> Matrix:
    """Returns a matrix whose row n has the coefficients of (scale t + shift) to the power n."""
    return np.array([[math.comb(n, k) * scale**k * shift ** (n - k) for k in range(4)] for n in range(4)])
