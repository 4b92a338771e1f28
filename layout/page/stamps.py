"""Separates a coloured stamp from the black print under it. Lengths are in glyph heights."""

from collections.abc import Iterator
from typing import NamedTuple, cast

import cv2
import numpy as np

from layout.boxes import Box, cluster_boxes
from layout.page.blobs import Blobs
from layout.page.ink import DARK_LEVEL, morph
from layout.page.rendered import Pixels

MIN_CHROMA = 50  # levels between a pixel's strongest channel and its weakest
MIN_LENGTH = 4.0  # of a stamp's longer side
MAX_FILL = 0.4  # of its box: more is a coloured panel
MAX_STRAIGHT_SHARE = 0.75  # of its large strokes
MIN_PRINT_TOUCHED = 0.1  # square glyphs of black print that its strokes touch


class Stamp(NamedTuple):
    box: Box
    alone: Pixels  # the stamp without the print, in grey, cropped to its box


def remove_stamps(image: Pixels, grey: Pixels, glyph: float) -> tuple[Pixels, list[Stamp]]:
    """Returns `grey` without the stamps of `image`, and the stamps. In its own channel a stamp is as white as paper."""
    stamps: list[Stamp] = []
    for box in _coloured_patches(image, glyph):
        area = image[box.pixels]
        colour = _chroma(area)
        channel = int(area[colour > MIN_CHROMA].mean(axis=0).argmax())
        under = area[:, :, channel]
        is_print = (under < DARK_LEVEL - 40) & (colour < 2 * MIN_CHROMA)
        ink = float(np.median(under[colour > MIN_CHROMA]))
        is_touched = morph((colour > MIN_CHROMA).view(np.uint8), cv2.MORPH_DILATE, 5, 5) > 0
        if (is_print & is_touched).sum() < MIN_PRINT_TOUCHED * glyph**2 or ink < DARK_LEVEL:
            continue
        is_stamped = morph((colour > MIN_CHROMA // 3).view(np.uint8), cv2.MORPH_DILATE, 3, 3) > 0
        grey = grey.copy() if not stamps else grey
        cleared = (under * (255 / (ink - 15))).clip(0, np.percentile(grey[box.pixels], 80)).astype(np.uint8)
        grey[box.pixels] = np.where(is_stamped, cleared, grey[box.pixels])
        stamps.append(Stamp(box, ~colour))
    return grey, stamps


def _chroma(image: Pixels) -> Pixels:
    red, green, blue = cv2.split(image)
    return cast(Pixels, cv2.subtract(cv2.max(cv2.max(red, green), blue), cv2.min(cv2.min(red, green), blue)))


def _coloured_patches(image: Pixels, glyph: float) -> Iterator[Box]:
    """Yields boxes round coloured strokes that are larger than letters, and not straight as a table's rules are."""
    if _chroma(image[:: int(glyph)]).max() <= MIN_CHROMA:  # a stroke that is large enough crosses one of these rows
        return
    mask = (_chroma(image) > MIN_CHROMA).view(np.uint8)
    blobs = Blobs(mask)
    large = [n for n, box in enumerate(blobs.boxes) if min(box.width, box.height) > 1.8 * glyph]
    for box in cluster_boxes([blobs.boxes[n] for n in large], 2 * glyph, 2 * glyph):
        own = mask[box.pixels]
        strokes = np.zeros_like(mask)
        blobs.paint(strokes, (n for n in large if box.contains_centre(blobs.boxes[n])), 1)
        thick = morph(strokes[box.pixels], cv2.MORPH_DILATE, 5, 5)
        straight = morph(thick, cv2.MORPH_OPEN, 4 * glyph, 1) | morph(thick, cv2.MORPH_OPEN, 1, 4 * glyph)
        is_curved = straight.sum() < MAX_STRAIGHT_SHARE * thick.sum()
        if max(box.width, box.height) > MIN_LENGTH * glyph and own.mean() < MAX_FILL and is_curved:
            yield box.grown(3, 3).clipped(Box(0, 0, *mask.shape[::-1]))
