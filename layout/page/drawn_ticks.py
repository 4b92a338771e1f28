"""Recognises the ticks and crosses that a digital page draws as shapes or icons, bare or in a circle."""

from collections.abc import Sequence
from dataclasses import replace

import numpy as np
from numpy.typing import NDArray

from layout.boxes import Box, bounding_box, nearby_groups
from layout.page.blobs import Blobs
from layout.page.rendered import Pixels, Word
from layout.page.ticks import TICKED

MIN_SIDE, MAX_SIDE = 0.6, 3.5  # glyph heights, of the longer side
MIN_CLEARANCE = 1.0  # likewise, from other ink: a V or an X among letters is a letter
MAX_FILL = 0.72  # of a cross's box in ink
MIN_FIT = 0.9  # the share of the pixels or columns that must be as the shape has them

Shape = NDArray[np.bool_]


def find_drawn_ticks(mask: Pixels, ink: Pixels, words: Sequence[Word], glyph: float) -> list[Word]:
    """Returns a word for each tick or cross in `mask` that stands alone, on a line with one of the `words`.

    `ink` is the same mask with the page's rules still in it.
    """
    blobs, found = Blobs(mask), []
    for group in nearby_groups(blobs.boxes, MIN_CLEARANCE * glyph, 0.2 * glyph):
        box = bounding_box(blobs.boxes[index] for index in group)
        is_sized = MIN_SIDE < max(box.width, box.height) / glyph < MAX_SIDE
        is_one = max(blobs.boxes[index].area for index in group) > 0.6 * box.area  # a thin tip may break off
        if is_sized and is_one and (sign := _sign(mask[box.pixels] > 0)):
            found.append(Word(box, sum(blobs.areas[index] for index in group), sign, "text_layer"))
    found = [tick for tick in found if _has_label(tick.box, words, found)]
    if any(tick.text == "✓" for tick in found):
        return found  # beside ticks a cross says no, and otherwise one in a box says yes
    return [replace(cross, text=TICKED) if _is_boxed(cross.box, ink) else cross for cross in found]


def _is_boxed(box: Box, ink: Pixels) -> bool:
    """Returns whether lines stand close on all four sides, as where a form's tick boxes are part of its grid."""
    x0, y0, x1, y1 = box.grown(box.width, box.height)
    across = (box._replace(x0=x0, x1=box.x0), box._replace(x0=box.x1, x1=x1))
    down = (box.between(y0, box.y0), box.between(box.y1, y1))
    return all(ink[side.pixels].all(axis=axis).any() for axis, sides in enumerate((across, down)) for side in sides)


def _has_label(box: Box, words: Sequence[Word], ticks: Sequence[Word]) -> bool:
    """Returns whether a word is on the box's line. A figure will do in a column of ticks, but not in a chart."""
    beside = "".join(word.text for word in words if word.box.y0 < box.cy < word.box.y1)
    in_column = sum(abs(tick.box.cx - box.cx) < box.width / 2 for tick in ticks)
    return sum(map(str.isalpha, beside)) > 1 or (bool(beside) and in_column > 1)


def _sign(shape: Shape) -> str:
    """Returns ✓ or ✗ if that is the shape, and otherwise nothing."""
    ys, xs = np.nonzero(shape := _inside_circle(shape))
    if not len(xs) or min(np.ptp(xs), np.ptp(ys)) < 4 or not 0.55 < np.ptp(xs) / np.ptp(ys) < 1.8:
        return ""
    shape = shape[ys.min() : ys.max() + 1, xs.min() : xs.max() + 1]
    return "✗" if _is_cross(shape) else "✓" if _is_tick(shape) else ""


def _coordinates(shape: Shape) -> list[NDArray[np.float64]]:
    """Returns the x and the y of each pixel, from -1 to 1."""
    return list(np.meshgrid(np.linspace(-1, 1, shape.shape[1]), np.linspace(-1, 1, shape.shape[0])))


def _inside_circle(shape: Shape) -> Shape:
    """Returns what is drawn in a ring, or left blank in a disc. Any other shape is returned as it is."""
    x, y = _coordinates(shape)
    radius, sectors = np.hypot(x, y), np.floor(np.arctan2(y, x) / np.pi * 8) % 16
    inside = radius < 0.75
    if not inside.any() or len(np.unique(sectors[shape & (radius > 0.85)])) < 16 or shape[radius > 1.15].any():
        return shape
    return (~shape if shape[inside].mean() > 0.5 else shape) & inside


def _is_cross(shape: Shape) -> bool:
    """Returns whether the ink lies along both diagonals, from end to end, and leaves a notch in each side."""
    x, y = map(np.abs, _coordinates(shape))
    off, fill = np.abs(x - y), shape.mean()
    diagonals = (off < 1.1 / min(shape.shape) + 0.02) & (x + y < 1.5)
    notches = off > 0.8
    is_on_diagonals = (off[shape] < 0.15 + 0.6 * fill).mean() > MIN_FIT and shape[diagonals].mean() > MIN_FIT
    return bool(fill < MAX_FILL and is_on_diagonals and notches.any() and shape[notches].mean() < 1 - MIN_FIT)


def _is_tick(shape: Shape) -> bool:
    """Returns whether the ink is one stroke, which falls a short way from the left and then rises to the top right."""
    height, width = (shape := shape[:, shape.any(axis=0)]).shape
    tops, bottoms, counts = shape.argmax(axis=0), height - shape[::-1].argmax(axis=0), shape.sum(axis=0)
    if (bottoms - tops == counts).mean() < MIN_FIT:
        return False
    corner = round(float(np.flatnonzero(bottoms == height).mean()))
    if not 0.15 * width < corner + 0.5 < 0.48 * width:
        return False
    is_lopsided = 0.22 * height < tops[:corner].min() < 0.8 * height and tops[-1] < 0.25 * height
    has_notch = tops[corner - 1 : corner + 2].max() > tops[:corner].min() + 0.04 * height
    rise = np.interp(np.arange(corner, width), [corner, width - 1], [height, bottoms[-1]])
    is_straight = np.abs(bottoms[corner:] - rise).max() < 0.25 * height and bottoms[-1] < 0.4 * height
    return bool(is_lopsided and has_notch and is_straight and shape.mean() < 0.55)
