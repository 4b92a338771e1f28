"""Telling writing from icons, logos, barcodes, signatures and ornaments, where OCR reads neither."""

from collections.abc import Sequence

import numpy as np

from layout.boxes import Box, clusters, holders
from layout.page.line_ink import LineInk
from layout.page.phrases import Blob, Phrase
from layout.page.sheet import Word

# Lengths are in glyph heights.
SMALLEST_PICTURE = 2.0
FLAT = 0.33  # the height of dots and dashes
ICON, SIGNATURE = 1.5, 1.7  # their least heights
LARGE_TYPE = 2.5
THIN = 0.14  # of its box in ink: a pen's line. Print has 0.2 to 0.4.
SOLID = 0.7


def looks_written(phrase: Phrase, glyph: float) -> bool:
    """For ink in which the detector saw nothing: a row of several unlike shapes, each of a letter's size."""
    letters = [blob for blob in phrase.blobs if 0.48 * glyph < blob.box.height < LARGE_TYPE * glyph]
    is_row = phrase.box.height < LARGE_TYPE * glyph and phrase.box.width > 2 * phrase.box.height
    return is_row and len(letters) >= 4 and not _is_pattern(letters)


def is_drawing(ink: LineInk, box: Box, glyph: float) -> bool:
    """For ink that the detector took for text, and that gave none. `box` is in the line's crop."""
    blobs = [Blob(blob, int(ink.mask[blob.pixels].sum())) for blob in ink.within(box.x0, box.x1)]
    letters, height = [blob for blob in blobs if blob.box.height > 0.3 * box.height], box.height / glyph
    filled = sum(blob.ink for blob in blobs) / max(box.area, 1)
    is_sign = box.width < 1.3 * box.height and len(letters) < 2
    is_icon = height > ICON and (box.width < 2.2 * box.height or height > LARGE_TYPE)
    is_signature = height > SIGNATURE and filled < THIN
    is_flat = height < FLAT or max((blob.box.height for blob in blobs), default=0) < FLAT * glyph
    return is_flat or is_sign or is_icon or is_signature or filled > SOLID or (len(letters) > 2 and _is_pattern(letters))


def pictures_in(drawn: Sequence[Box], words: Sequence[Word], glyph: float) -> list[Box]:
    """One box for each patch of drawing. One with more than a word or two in it is a frame or a banner."""
    boxes = [box for box in clusters(drawn, glyph, glyph) if min(box.width, box.height) >= SMALLEST_PICTURE * glyph]
    written = np.zeros(len(boxes))
    for word, over in zip(words, holders(boxes, [word.box for word in words]), strict=True):
        written[over] += not word.mark
    return [box for box, count in zip(boxes, written, strict=True) if count <= 2]


def _is_pattern(blobs: Sequence[Blob]) -> bool:
    """Bars, dots, or one ornament over and over."""
    solid = sum(blob.ink > SOLID * blob.box.area for blob in blobs)
    sizes = np.array([(blob.box.width, blob.box.height, blob.ink) for blob in blobs], np.float64)
    return 2 * solid > len(blobs) or bool((sizes.std(axis=0) < 0.06 * sizes.mean(axis=0)).all())
