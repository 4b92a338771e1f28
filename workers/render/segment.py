"""Finds a drawn page's words and rules: the text layer first, then the rules, then OCR for the writing that is left."""

import re
from collections.abc import Sequence

import cv2
import numpy as np

from layout.boxes import Box, containing_boxes
from layout.page import marks, stamps
from layout.page.bars import bars_as_rules
from layout.page.drawn_ticks import find_drawn_ticks
from layout.page.drop_capitals import join_drop_capitals
from layout.page.ink import Ink, contrast, find_ink, glyph_height, morph, to_grey
from layout.page.line_numbers import set_aside_line_numbers
from layout.page.overlays import merge_layer_and_ocr
from layout.page.phrases import classify_blobs
from layout.page.pictures import find_pictures
from layout.page.rendered import Pixels, Raster, RenderedPage, Word
from layout.page.rules import find_rules
from layout.page.words import assign_phrases
from workers.render.fonts import valid_words
from workers.render.ocr.page import ocr_page, read_stamp
from workers.render.ocr.surface import build_surface
from workers.render.upright import is_scan, make_upright

_FILLER = re.compile(r"[.·…_]+|[-–—=─]{3,}")  # may be part of a leader or a rule, which the pixels decide

cv2.setNumThreads(1)  # pages are rendered side by side


def segment_page(page: Raster, ocr_languages: Sequence[str] = (), drafts_figures: bool = False) -> RenderedPage:
    """Returns a page made upright, with its words, rules, leaders and pictures."""
    is_scanned = is_scan(page)
    page = make_upright(page, is_scanned)
    glyph = glyph_height(to_grey(page.image))
    valid = valid_words(page)
    is_scanned |= 2 * len(valid) < len(page.words)
    fillers = [word for word in valid if _FILLER.fullmatch(word.text)]
    layer_words = [word for word in valid if not _FILLER.fullmatch(word.text)]

    rest = _erase_words(page, layer_words)
    grey, found_stamps = stamps.remove_stamps(rest, to_grey(rest), glyph)
    ink = find_ink(grey, glyph)
    rules, leaders, mask = find_rules(ink, [word.box for word in layer_words])
    layer_words += _words_outside(fillers, [*rules.horizontal, *(leader.box for leader in leaders)])
    ticks = [] if is_scanned else find_drawn_ticks(mask, ink.mask, layer_words, glyph)
    layer_words += ticks
    for word in (*fillers, *ticks):
        mask[word.box.grown(1, 1).pixels] = 0
    writing = classify_blobs(mask, glyph)
    surface = build_surface(grey, ink, writing, rules, drafts_figures)
    ocr_words, drawn = ocr_page(surface, layer_words, is_scanned, ocr_languages)

    words = merge_layer_and_ocr(layer_words, ocr_words)
    words += [word for stamp in found_stamps for word in read_stamp(stamp, glyph)]
    words, rules = marks.mark_struck_words(marks.raise_footnote_marks(words), ink.mask, rules, glyph)
    words = marks.add_tick_boxes(words, writing.ticks, "ocr" if is_scanned else "text_layer")
    words, rules = marks.join_comb_fields(words, rules, glyph)
    words = set_aside_line_numbers(join_drop_capitals(words), rules)
    pictures = tuple(find_pictures([*drawn, *(stamp.box for stamp in found_stamps)], words, glyph))
    words, rules = bars_as_rules(words, rules, glyph)
    plain, phrased = _writing_image(page, layer_words, ink, mask), assign_phrases(words, rules, glyph)
    return RenderedPage(page.image, plain, page.frame, glyph, phrased, rules, tuple(leaders), pictures)


def _erase_words(page: Raster, layer_words: Sequence[Word]) -> Pixels:
    """Returns the page's image with these words of its text layer erased."""
    if page.textless is None:
        return page.image
    rest, gone = page.image.copy(), set(layer_words)
    for word in layer_words:
        area = word.box.grown(0.2 * word.style.size + 2, 0.3 * word.style.size + 2).pixels  # with accents and tails
        rest[area] = page.textless[area]
    for word in page.words:
        if word not in gone:
            area = word.box.grown(1, 1).pixels
            rest[area] = page.image[area]
    return rest


def _words_outside(words: Sequence[Word], boxes: Sequence[Box]) -> list[Word]:
    holding = containing_boxes([box.grown(2, 2) for box in boxes], [word.box for word in words])
    return [word for word, indexes in zip(words, holding, strict=True) if not indexes]


def _writing_image(page: Raster, layer_words: Sequence[Word], ink: Ink, mask: Pixels) -> Pixels:
    """Returns a grey image of the writing alone, dark on white."""
    plain = ink.plain | (morph(mask, cv2.MORPH_DILATE, 5, 5) - np.uint8(1))  # white, but on and beside writing
    if page.textless is not None:
        for area in (word.box.grown(1, 1).pixels for word in layer_words):
            plain[area] = ~contrast(page.image[area], page.textless[area])
    return plain
