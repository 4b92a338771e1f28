"""Finding a drawn page's words and rules: its own text first, then its rules, then OCR for the writing that is left."""

import re
from collections.abc import Sequence

import cv2
import numpy as np

from layout.boxes import Box, holders
from layout.page import marks, stamps
from layout.page.drop_capitals import with_drop_capitals
from layout.page.ink import Ink, contrast, find_ink, glyph_height, grey_of, morph
from layout.page.overlays import together
from layout.page.phrases import sort_blobs
from layout.page.pictures import pictures_in
from layout.page.rendered import Pixels, Raster, RenderedPage, Word
from layout.page.rules import find_rules
from layout.page.words import in_phrases
from workers.render.fonts import sound_words
from workers.render.ocr.page import read_pixels, read_stamp
from workers.render.ocr.surface import surface_of
from workers.render.upright import is_scan, make_upright

_FILLER = re.compile(r"[.·…_]+|[-–—=─]{3,}")  # may be part of a leader or a rule, which the pixels decide

cv2.setNumThreads(1)  # pages are rendered side by side


def segment(page: Raster) -> RenderedPage:
    is_scanned = is_scan(page)
    page = make_upright(page, is_scanned)
    glyph = glyph_height(grey_of(page.image))
    sound = sound_words(page.words, page.image, page.bare) if page.bare is not None else []
    is_scanned |= 2 * len(sound) < len(page.words)
    fillers = [word for word in sound if _FILLER.fullmatch(word.text)]
    typed = [word for word in sound if not _FILLER.fullmatch(word.text)]

    rest = _without(page, typed)
    grey, lifted = stamps.lifted(rest, grey_of(rest), glyph)
    ink = find_ink(grey, glyph)
    rules, leaders, mask = find_rules(ink, [word.box for word in typed])
    typed += _outside(fillers, [*rules.horizontal, *(leader.box for leader in leaders)])
    for word in fillers:
        mask[word.box.grown(1, 1).pixels] = 0
    writing = sort_blobs(mask, glyph)
    read, drawn = read_pixels(surface_of(grey, ink, writing, rules), typed, is_scanned)

    words = together(typed, read) + [word for stamp in lifted for word in read_stamp(stamp, glyph)]
    words, rules = marks.with_strikes(marks.with_footnote_marks(words), ink.mask, rules, glyph)
    words = marks.with_ticks(words, writing.ticks, "ocr" if is_scanned else "text_layer")
    words, rules = marks.with_combs(words, rules, glyph)
    words = with_drop_capitals(words)
    pictures = tuple(pictures_in([*drawn, *(stamp.box for stamp in lifted)], words, glyph))
    plain = _writing_alone(page, typed, ink, mask)
    return RenderedPage(
        page.image, plain, page.frame, glyph, in_phrases(words, rules, glyph), rules, tuple(leaders), pictures
    )


def _without(page: Raster, typed: Sequence[Word]) -> Pixels:
    """The page's image, less these words of its own text."""
    if page.bare is None:
        return page.image
    rest, gone = page.image.copy(), set(typed)
    for word in typed:
        area = word.box.grown(0.2 * word.style.size + 2, 0.3 * word.style.size + 2).pixels  # with accents and tails
        rest[area] = page.bare[area]
    for word in page.words:
        if word not in gone:
            area = word.box.grown(1, 1).pixels
            rest[area] = page.image[area]
    return rest


def _outside(words: Sequence[Word], boxes: Sequence[Box]) -> list[Word]:
    holding = holders([box.grown(2, 2) for box in boxes], [word.box for word in words])
    return [word for word, over in zip(words, holding, strict=True) if not over]


def _writing_alone(page: Raster, typed: Sequence[Word], ink: Ink, mask: Pixels) -> Pixels:
    plain = ink.plain | (morph(mask, cv2.MORPH_DILATE, 5, 5) - np.uint8(1))  # white, but on and beside writing
    if page.bare is not None:
        for area in (word.box.grown(1, 1).pixels for word in typed):
            plain[area] = ~contrast(page.image[area], page.bare[area])
    return plain
