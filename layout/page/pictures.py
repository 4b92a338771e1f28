"""Tells illegible writing from icons, logos, barcodes, signatures and ornaments."""

from collections.abc import Sequence
from dataclasses import replace

import numpy as np

from layout.boxes import Box, box_array, cluster_boxes, containing_boxes
from layout.page.line_ink import LineInk
from layout.page.phrases import MIN_LETTER_HEIGHT, Blob, Phrase, Writing
from layout.page.rendered import Pixels, Word

# Lengths are in glyph heights.
MIN_PICTURE_SIDE = 2.0
MAX_DOT_HEIGHT = 0.33  # of dashes too
MIN_ICON_HEIGHT, MIN_SIGNATURE_HEIGHT = 1.5, 1.7
MAX_TEXT_HEIGHT = 2.5
MAX_PEN_FILL = 0.14  # of its box in ink: a pen's line
MAX_PRINT_FILL = 0.4
MIN_STROKES = 3.5  # that a row of pixels meets, on average, in a word of two or three letters
MIN_WORD_FILL = 0.06
MIN_SOLID_FILL = 0.7
MIN_AUTOCORRELATION = 0.55  # of a repeated ornament; typewritten text reaches 0.35
MIN_PRINT_LETTERS = 10


def looks_written(phrase: Phrase, ink: Pixels, glyph: float) -> bool:
    """Returns whether ink that the detector missed looks like writing: a row of unlike shapes of a letter's size."""
    box, letters = phrase.box, [blob for blob in phrase.blobs if 0.48 < blob.box.height / glyph < MAX_TEXT_HEIGHT]
    if sum(blob.ink for blob in letters if blob.box.width < 3 * blob.box.height) < 0.6 * ink[box.pixels].sum():
        return False  # streaks, as in the grain of a desk
    if _is_periodic(ink[box.pixels]):
        return False
    is_row = box.height < MAX_TEXT_HEIGHT * glyph and box.width > 2 * box.height and len(letters) >= 4
    return (is_row and not _is_pattern(letters)) or _is_print(box, letters, glyph)


def is_drawing(ink: LineInk, box: Box, glyph: float) -> bool:
    """Returns whether ink that was detected as text, and gave none, is a drawing. `box` is in the line's crop."""
    blobs = [Blob(blob, int(ink.mask[blob.pixels].sum())) for blob in ink.within(box.x0, box.x1)]
    letters = [blob for blob in blobs if blob.box.height > MAX_DOT_HEIGHT * glyph]
    if not letters or _is_periodic(ink.mask[box.pixels]):
        return True
    heights, weights = [blob.box.height for blob in letters], [blob.ink for blob in letters]
    height = float(np.quantile(heights, 0.5, weights=weights, method="inverted_cdf"))
    filled = sum(blob.ink for blob in blobs) / max(box.area, 1)
    is_sign = box.width < 1.5 * box.height
    is_icon = height > MIN_ICON_HEIGHT * glyph and (box.width < 2.2 * box.height or height > MAX_TEXT_HEIGHT * glyph)
    is_icon &= not is_lettering(ink, box)
    is_signature = height > MIN_SIGNATURE_HEIGHT * glyph and filled < MAX_PEN_FILL
    is_tick = len(letters) == 1 and max(_strokes(ink.mask[box.pixels]), _strokes(ink.mask[box.pixels].T)) < 1.2
    is_ornament = is_tick or filled > MIN_SOLID_FILL or (len(letters) > 2 and _is_pattern(letters))
    return (is_sign or is_icon or is_signature or is_ornament) and not _is_print(box, letters, glyph)


def is_lettering(ink: LineInk, box: Box) -> bool:
    """Returns whether ink is a row of strokes, as a heading in any script is. `box` is in the line's crop."""
    mask = ink.mask[box.pixels]
    is_row = box.width > 1.7 * box.height and _strokes(mask) >= MIN_STROKES
    return is_row and bool(MAX_PEN_FILL < mask.mean() < MAX_PRINT_FILL)


def _strokes(mask: Pixels) -> float:
    """Returns how many strokes a row of pixels meets, on average."""
    return int(np.count_nonzero(np.diff(mask, axis=1, prepend=0) == 1)) / max(1, len(mask))


def mark_drawings(words: Sequence[Word], writing: Writing, glyph: float) -> list[Word]:
    """Turns an illegible word into a mark if it is a lone sign, a sliver, or a piece of a chart or the like."""
    blobs = [*writing.letters, *writing.marks, *writing.art]
    corners, inks = box_array(blob.box for blob in blobs), np.array([blob.ink for blob in blobs])
    dense = [b.box for b in blobs if b.ink > MAX_PEN_FILL * b.box.area and min(b.box.width, b.box.height) > 4 * glyph]

    def is_drawn(word: Word) -> bool:
        box = word.box
        if any(other.overlaps(box) and other.area > box.area for other in dense):
            return True
        height, length = (box.width, box.height) if word.angle % 180 == 90 else (box.height, box.width)
        if height < MIN_LETTER_HEIGHT * glyph and length < 2 * glyph:
            return True
        near = box.grown(0.3 * height, 0.3 * height)
        own = inks[(corners[:, :2] >= near[:2]).all(axis=1) & (corners[:, 2:] <= near[2:]).all(axis=1)].sum()
        is_sparse = word.ink < MIN_WORD_FILL * box.area
        return length < 1.5 * height or is_sparse or own < 0.6 * writing.mask[box.pixels].sum()

    return [replace(word, mark=True) if not (word.text or word.mark) and is_drawn(word) else word for word in words]


def find_pictures(drawn: Sequence[Box], words: Sequence[Word], glyph: float) -> list[Box]:
    """Returns a box for each patch of drawing. A patch with over two words in it is a frame or a banner instead."""
    boxes = [
        box for box in cluster_boxes(drawn, glyph, glyph) if min(box.width, box.height) >= MIN_PICTURE_SIDE * glyph
    ]
    word_counts = np.zeros(len(boxes))
    for word, indexes in zip(words, containing_boxes(boxes, [word.box for word in words]), strict=True):
        word_counts[indexes] += not word.mark
    return [box for box, count in zip(boxes, word_counts, strict=True) if count <= 2]


def is_bar(box: Box, ink: int) -> bool:
    """Returns whether a blob is a plain bar. A 1 has a flag, and so is not solid."""
    return ink > MIN_SOLID_FILL * box.area or box.width < 0.15 * box.height


def _is_print(box: Box, blobs: Sequence[Blob], glyph: float) -> bool:
    """Returns whether many blobs are of the size of the page's letters, as where lines are overprinted."""
    letters = [blob for blob in blobs if 0.5 < blob.box.height / glyph < 1.3 and blob.box.width > 0.3 * glyph]
    are_many = len(letters) >= max(MIN_PRINT_LETTERS, len(blobs) / 2)
    return box.width > 3 * box.height and are_many and not _is_pattern(letters)


def _is_periodic(ink: Pixels) -> bool:
    """Returns whether the ink matches itself when moved along by one character, as a row of stars does."""
    height, width = ink.shape
    if width < 6 * height or not 0 < ink.mean() < 1:
        return False
    levels = ink - ink.mean(axis=1, keepdims=True)
    lags = range(max(2, height // 2), 3 * height)
    return any(np.mean(levels[:, lag:] * levels[:, :-lag]) > MIN_AUTOCORRELATION * np.mean(levels**2) for lag in lags)


def _is_pattern(blobs: Sequence[Blob]) -> bool:
    """Returns whether the blobs are bars, dots, or one ornament over and over."""
    solid = sum(blob.ink > MIN_SOLID_FILL * blob.box.area for blob in blobs)
    sizes = np.array([(blob.box.width, blob.box.height, blob.ink) for blob in blobs], np.float64)
    return 2 * solid > len(blobs) or bool((sizes.std(axis=0) < 0.06 * sizes.mean(axis=0)).all())
