"""Reads the writing that the first pass left, with its contrast restored, or reports it as illegible."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import replace

import numpy as np

from layout.boxes import Box
from layout.page.leftovers import Leftover, dark_runs, enhanced, find_large_type, find_leftovers
from layout.page.line_ink import LineInk, crop_line_ink
from layout.page.rendered import SURE_CONFIDENCE, Pixels, Word
from layout.page.scripts import clear_unsupported_scripts
from layout.page.text_lines import TextLine
from workers.render.ocr.detection import DETECTOR_GLYPH, detect_lines
from workers.render.ocr.networks import recognise
from workers.render.ocr.surface import Surface
from workers.render.ocr.words import read_line

MIN_CHARACTERS = 3  # that OCR is sure of, in a line that is not grain; one more if none is a digit
MIN_WORD_ASPECT = 1.8
MIN_HEIGHT = 0.75  # glyphs, of a word that OCR is not sure of
_AMOUNT = re.compile(r"(0|[1-9]\d*)[.,]\d\d")  # 1.80 is as legible in a mirror, but is no amount there


def overlooked_words(surface: Surface, words: Sequence[Word], first: int) -> list[Word]:
    """Returns words for the faint, shaded, blurred and very large writing that `words` do not cover.

    Their lines are numbered from `first`, which is past those that the first pass detected, even the empty ones.
    """
    grey, glyph, mask = surface.grey, surface.glyph, surface.writing.mask
    written = [word for word in words if word.text or not word.mark]
    # A word that is too faint to be ink may be only the start of its line, which is then read again.
    inked = [word.box for word in written if 2 * mask[word.box.pixels].sum() > word.ink]
    leftovers = find_leftovers(grey, inked, surface.rules, glyph)
    lines = [_read_large_type(surface, box) for box in find_large_type(grey, [w.box for w in written], glyph)]
    lines += [line for leftover in leftovers for line in _read_leftover(leftover, grey, glyph)]
    found = [replace(word, line=n) for n, line in enumerate(clear_unsupported_scripts(lines), first) for word in line]
    bands = [leftover.box for leftover in leftovers if leftover.is_shaded]
    marks, blurs = [word for word in words if word.mark and not word.text], _blurred_words(leftovers)
    found += [mark.without_text() for mark in marks if mark.line >= 0 and _is_line_on(mark.box, bands)]
    found += [mark.without_text() for mark in marks if _is_beside(mark.box, blurs)]
    found += [Word(box, int(box.area / 4)) for box in blurs]
    # What fails to be read across words that were read is only their ground.
    return [word for word in found if word.is_sure or not any(word.box.grown(0, -glyph / 3).overlaps(b) for b in inked)]


def _is_line_on(box: Box, bands: Sequence[Box]) -> bool:
    """Returns whether a box is long, and lies on a band that is much longer, unlike a barcode, which fills its own."""
    is_long = box.width > 2 * MIN_WORD_ASPECT * box.height
    return is_long and any(band.contains_centre(box) and band.width > 1.5 * box.width for band in bands)


def _is_beside(box: Box, blurs: Sequence[Box]) -> bool:
    """Returns whether a box is in the row of a blur and of about its height, and is no part of one."""
    is_in_row = any(box.level_with(blur) and 0.5 < box.height / blur.height < 1.5 for blur in blurs)
    return is_in_row and not any(map(box.overlaps, blurs))


def _read_large_type(surface: Surface, box: Box) -> list[Word]:
    words = surface.read(TextLine.around(box))
    is_type = all(word.is_sure for word in words) and len({c for word in words for c in word.text if c.isalnum()}) > 1
    return words if is_type else []


def _read_leftover(leftover: Leftover, grey: Pixels, glyph: float) -> Iterator[list[Word]]:
    """Yields the lines of a patch. On dark shading an illegible line counts, and elsewhere it may be a stain."""
    if leftover.is_blurred or leftover.box.width < MIN_WORD_ASPECT * glyph:
        return
    rows, columns = leftover.box.grown(2 * glyph, 0.5 * glyph).pixels
    patch, corner = enhanced(grey[rows, columns], glyph), (columns.start, rows.start) * 2
    lines = [line for line in detect_lines(patch, min(1, DETECTOR_GLYPH / glyph)) if line.length > line.height]
    if lines and leftover.is_shaded:  # the band has writing, and the detector may have missed some of it
        missed = [box for box in dark_runs(patch, glyph) if not any(line.box.overlaps(box) for line in lines)]
        lines += [TextLine.around(box.grown(0.2 * glyph, 0.1 * glyph)) for box in missed]
    for ink in (crop_line_ink(line, patch) for line in lines):
        if leftover.is_shaded or _faces_forward(ink):
            words = [replace(word, box=Box(*np.add(word.box, corner).tolist())) for word in read_line(ink, glyph)]
            words = [word for word in words if not word.mark and leftover.box.overlaps(word.box)]
            words = [word for word in words if word.is_sure or word.box.height > MIN_HEIGHT * glyph]  # or a band's edge
            yield [word.without_text() if leftover.is_shaded and word.is_illegible else word for word in words]


def _faces_forward(ink: LineInk) -> bool:
    """Returns whether a line is legible, and more so than its mirror image. Print from the paper's back is not."""

    def sure_text(image: Pixels) -> str:
        return "".join(char.text for char in recognise(image) if char.confidence > SURE_CONFIDENCE).replace(" ", "")

    forward = sure_text(ink.image)
    if sum(map(str.isalnum, forward)) < MIN_CHARACTERS + forward.isalpha():
        return False
    return bool(_AMOUNT.fullmatch(forward)) or len(forward) > len(sure_text(np.ascontiguousarray(ink.image[:, ::-1])))


def _blurred_words(leftovers: Sequence[Leftover]) -> list[Box]:
    """Returns the blurs that are as long as a word, and the shorter ones that are in line with those."""
    blurs = [leftover.box for leftover in leftovers if leftover.is_blurred]
    long = [box for box in blurs if box.width > MIN_WORD_ASPECT * box.height]
    return [box for box in blurs if any(map(box.level_with, long))]
