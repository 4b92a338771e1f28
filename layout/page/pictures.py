"""Telling writing from icons, logos, barcodes, signatures and ornaments, where OCR reads neither."""

from collections.abc import Sequence
from dataclasses import replace

import numpy as np

from layout.boxes import Box, clusters, holders, sides
from layout.page.line_ink import LineInk
from layout.page.phrases import SMALLEST_LETTER, Blob, Phrase, Writing
from layout.page.rendered import Pixels, Word

# Lengths are in glyph heights.
SMALLEST_PICTURE = 2.0
FLAT = 0.33  # the height of dots and dashes
ICON, SIGNATURE = 1.5, 1.7  # their least heights
LARGE_TYPE = 2.5
THIN = 0.14  # of its box in ink: a pen's line. Print has 0.2 to 0.4.
SPARSE = 0.06
SOLID = 0.7
PERIODIC = 0.55  # the correlation; typewritten text reaches 0.35
MANY = 10


def looks_written(phrase: Phrase, ink: Pixels, glyph: float) -> bool:
    """For ink in which the detector saw nothing: a row of several unlike shapes, each of a letter's size."""
    box, letters = phrase.box, [blob for blob in phrase.blobs if 0.48 < blob.box.height / glyph < LARGE_TYPE]
    if sum(blob.ink for blob in letters if blob.box.width < 3 * blob.box.height) < 0.6 * ink[box.pixels].sum():
        return False  # streaks, as in the grain of a desk
    if _is_periodic(ink[box.pixels]):
        return False
    is_row = box.height < LARGE_TYPE * glyph and box.width > 2 * box.height and len(letters) >= 4
    return (is_row and not _is_pattern(letters)) or _is_print(box, letters, glyph)


def is_drawing(ink: LineInk, box: Box, glyph: float) -> bool:
    """For ink that the detector took for text, and that gave none. `box` is in the line's crop."""
    blobs = [Blob(blob, int(ink.mask[blob.pixels].sum())) for blob in ink.within(box.x0, box.x1)]
    letters = [blob for blob in blobs if blob.box.height > FLAT * glyph]
    if not letters or _is_periodic(ink.mask[box.pixels]):
        return True
    height = float(
        np.quantile([b.box.height for b in letters], 0.5, weights=[b.ink for b in letters], method="inverted_cdf")
    )
    filled = sum(blob.ink for blob in blobs) / max(box.area, 1)
    is_sign = box.width < 1.5 * box.height
    is_icon = height > ICON * glyph and (box.width < 2.2 * box.height or height > LARGE_TYPE * glyph)
    is_signature = height > SIGNATURE * glyph and filled < THIN
    is_ornament = filled > SOLID or (len(letters) > 2 and _is_pattern(letters))
    return (is_sign or is_icon or is_signature or is_ornament) and not _is_print(box, letters, glyph)


def without_drawings(words: Sequence[Word], writing: Writing, glyph: float) -> list[Word]:
    """An illegible word becomes a mark if it is a lone sign, a sliver, or a piece of a chart or the like."""
    blobs = [*writing.letters, *writing.marks, *writing.art]
    corners, inks = sides(blob.box for blob in blobs), np.array([blob.ink for blob in blobs])

    dense = [b.box for b in blobs if b.ink > THIN * b.box.area and min(b.box.width, b.box.height) > 4 * glyph]

    def is_drawn(word: Word) -> bool:
        box = word.box
        if any(other.overlaps(box) and other.area > box.area for other in dense):
            return True
        height, length = (box.width, box.height) if word.angle % 180 == 90 else (box.height, box.width)
        if height < SMALLEST_LETTER * glyph and length < 2 * glyph:
            return True
        near = box.grown(0.3 * height, 0.3 * height)
        own = inks[(corners[:, :2] >= near[:2]).all(axis=1) & (corners[:, 2:] <= near[2:]).all(axis=1)].sum()
        return length < 1.5 * height or word.ink < SPARSE * box.area or own < 0.6 * writing.mask[box.pixels].sum()

    return [replace(word, mark=True) if not (word.text or word.mark) and is_drawn(word) else word for word in words]


def pictures_in(drawn: Sequence[Box], words: Sequence[Word], glyph: float) -> list[Box]:
    """One box for each patch of drawing. One with more than a word or two in it is a frame or a banner."""
    boxes = [box for box in clusters(drawn, glyph, glyph) if min(box.width, box.height) >= SMALLEST_PICTURE * glyph]
    written = np.zeros(len(boxes))
    for word, over in zip(words, holders(boxes, [word.box for word in words]), strict=True):
        written[over] += not word.mark
    return [box for box, count in zip(boxes, written, strict=True) if count <= 2]


def is_bar(box: Box, ink: int) -> bool:
    """A 1 has a flag, and so is not solid."""
    return ink > SOLID * box.area or box.width < 0.15 * box.height


def _is_print(box: Box, blobs: Sequence[Blob], glyph: float) -> bool:
    """Whether many are of the size of the page's letters, as where lines are printed over one another."""
    letters = [blob for blob in blobs if 0.5 < blob.box.height / glyph < 1.3 and blob.box.width > 0.3 * glyph]
    return box.width > 3 * box.height and len(letters) >= max(MANY, len(blobs) / 2) and not _is_pattern(letters)


def _is_periodic(ink: Pixels) -> bool:
    """Whether it matches itself when moved along by one character, as a row of stars does."""
    height, width = ink.shape
    if width < 6 * height or not 0 < ink.mean() < 1:
        return False
    levels = ink - ink.mean(axis=1, keepdims=True)
    lags = range(max(2, height // 2), 3 * height)
    return any(np.mean(levels[:, lag:] * levels[:, :-lag]) > PERIODIC * np.mean(levels**2) for lag in lags)


def _is_pattern(blobs: Sequence[Blob]) -> bool:
    """Bars, dots, or one ornament over and over."""
    solid = sum(blob.ink > SOLID * blob.box.area for blob in blobs)
    sizes = np.array([(blob.box.width, blob.box.height, blob.ink) for blob in blobs], np.float64)
    return 2 * solid > len(blobs) or bool((sizes.std(axis=0) < 0.06 * sizes.mean(axis=0)).all())
