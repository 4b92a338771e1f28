"""Lifting a coloured stamp off the black print under it. Lengths are in glyph heights."""

from collections.abc import Iterator
from typing import NamedTuple, cast

import cv2
import numpy as np

from layout.boxes import Box, clusters
from layout.page.blobs import Blobs
from layout.page.ink import DARK, morph
from layout.page.rendered import Pixels

COLOURED = 50  # levels between its strongest channel and its weakest
SMALLEST = 4.0  # either way
DENSEST = 0.4  # of its box: more is a coloured panel
STRAIGHT = 0.75  # of its large strokes
LEAST_UNDER = 0.1  # square glyphs of black print that its strokes touch


class Stamp(NamedTuple):
    box: Box
    alone: Pixels  # grey, of its box


def lifted(image: Pixels, grey: Pixels, glyph: float) -> tuple[Pixels, list[Stamp]]:
    """`grey` without the stamps of `image`. Seen in its own colour a stamp is as white as paper, and print is not."""
    stamps: list[Stamp] = []
    for box in _coloured_patches(image, glyph):
        area = image[box.pixels]
        colour = _colourfulness(area)
        channel = int(area[colour > COLOURED].mean(axis=0).argmax())
        under = area[:, :, channel]
        is_print = (under < DARK - 40) & (colour < 2 * COLOURED)
        ink = float(np.median(under[colour > COLOURED]))
        is_touched = morph((colour > COLOURED).view(np.uint8), cv2.MORPH_DILATE, 5, 5) > 0
        if (is_print & is_touched).sum() < LEAST_UNDER * glyph**2 or ink < DARK:
            continue
        is_stamped = morph((colour > COLOURED // 3).view(np.uint8), cv2.MORPH_DILATE, 3, 3) > 0
        grey = grey.copy() if not stamps else grey
        cleared = (under * (255 / (ink - 15))).clip(0, np.percentile(grey[box.pixels], 80)).astype(np.uint8)
        grey[box.pixels] = np.where(is_stamped, cleared, grey[box.pixels])
        stamps.append(Stamp(box, ~colour))
    return grey, stamps


def _colourfulness(image: Pixels) -> Pixels:
    red, green, blue = cv2.split(image)
    return cast(Pixels, cv2.subtract(cv2.max(cv2.max(red, green), blue), cv2.min(cv2.min(red, green), blue)))


def _coloured_patches(image: Pixels, glyph: float) -> Iterator[Box]:
    """Round coloured strokes that are larger than letters and are not level or upright, as a table's rules are."""
    mask = (_colourfulness(image) > COLOURED).view(np.uint8)
    if not mask.any():
        return
    found = Blobs(mask)
    large = [n for n, box in enumerate(found.boxes) if min(box.width, box.height) > 1.8 * glyph]
    for box in clusters([found.boxes[n] for n in large], 2 * glyph, 2 * glyph):
        own = mask[box.pixels]
        strokes = np.zeros_like(mask)
        found.paint(strokes, (n for n in large if box.holds(found.boxes[n])), 1)
        thick = morph(strokes[box.pixels], cv2.MORPH_DILATE, 5, 5)
        straight = morph(thick, cv2.MORPH_OPEN, 4 * glyph, 1) | morph(thick, cv2.MORPH_OPEN, 1, 4 * glyph)
        is_curved = straight.sum() < STRAIGHT * thick.sum()
        if max(box.width, box.height) > SMALLEST * glyph and own.mean() < DENSEST and is_curved:
            yield box.grown(3, 3).clipped(Box(0, 0, *mask.shape[::-1]))
