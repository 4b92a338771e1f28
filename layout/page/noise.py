"""Removes what OCR makes of ink that is not writing: a 1 of a bar, a 0 of a ring, a dash of the grain of a desk."""

import re
from collections import Counter
from collections.abc import Sequence
from dataclasses import replace

import numpy as np

from layout.boxes import Box, bounding_box, box_array
from layout.page.leftovers import is_texture
from layout.page.pictures import is_bar
from layout.page.rendered import Pixels, Rules, Word
from layout.page.ticks import TICKS
from layout.text.numbers import CURRENCY_SIGN

MIN_LINE_CHARACTERS = 3  # a line with fewer needs the support of its neighbours
MIN_RING_ASPECT = 0.85  # the width of a ring, against its height; a 0 is narrower
BARS = frozenset("1lI|")
PLAIN_SHAPES = BARS | frozenset("0Oo")
RULE_CONTINUATION = 0.7  # glyphs above or below a bar
CORNERS = frozenset("LTJrΓ")  # as the corner of a dashed frame is read
MAX_DASH_GAP = 0.9  # glyphs between the dashes of a rule
MAX_MINUS_GAP = 0.8  # glyphs from a minus to its figure
MIN_LEGIBLE_RATIO = 5  # legible words to each illegible one, on a page that OCR can read
MIN_LOGO_HEIGHT = 1.5  # glyphs
MIN_BLOT_FILL = 0.6  # of a figure's own ink to the area: a cluster of specks has less
_AMOUNT_START = re.compile(rf"{CURRENCY_SIGN}?\d")
_NUMBER = re.compile(rf"[2-9]|\d\d|{CURRENCY_SIGN}\d")  # no plain shape is read as one of these


def clear_false_words(words: Sequence[Word], layer_words: Sequence[Word], glyph: float, is_scan: bool) -> list[Word]:
    """Turns each word that OCR made of something else into a mark with no text."""
    lengths = Counter[int]()
    for word in words:
        lengths[word.line] += sum(map(str.isalnum, word.text))

    def is_long(word: Word) -> bool:
        return (lengths[word.line] if word.line >= 0 else sum(map(str.isalnum, word.text))) >= MIN_LINE_CHARACTERS

    read = box_array(word.box for word in words if word.text and is_long(word))
    writing = np.vstack([read, box_array(word.box for word in layer_words)])
    dashes = box_array(
        word.box for word in words if not any(map(str.isalnum, word.text)) and word.box.height < glyph / 3
    )

    def is_false(word: Word) -> bool:
        box, is_detected = word.box, word.line >= 0
        if is_long(word):  # a logo's lettering, misread
            has_digits = any(map(str.isdecimal, word.text))
            return not (is_scan or word.is_sure or has_digits) and box.height > MIN_LOGO_HEIGHT * glyph
        if word.text in TICKS:
            return not word.is_sure
        if not any(map(str.isalnum, word.text)):
            gaps = _gaps(dashes, word, 0.2 * glyph)  # far below 0 to itself, and to another reading of its ink
            is_dashed = ((-box.width / 2 < gaps) & (gaps < MAX_DASH_GAP * glyph)).any() and box.height < glyph / 3
            is_in_column = (np.abs(dashes[:, [0, 2]] - box[::2]).max(axis=1) < 0.25 * glyph).sum() > 2
            is_placed = is_in_column or _is_within_text(writing, word, glyph)
            return is_dashed or not is_placed or not (is_scan or word.is_sure)
        if word.is_sure and is_detected and _NUMBER.search(word.text):
            return False
        if is_scan and is_detected and box.height < MIN_LOGO_HEIGHT * glyph * (1 + word.is_sure):
            return not word.is_sure and not _has_aligned_text(writing, word)
        is_plain = word.text in PLAIN_SHAPES and (is_bar(box, word.ink) or box.width > MIN_RING_ASPECT * box.height)
        return is_plain or CORNERS.issuperset(word.text) or not (word.is_sure and _has_aligned_text(writing, word))

    return [word.without_text(mark=True) if word.text and is_false(word) else word for word in words]


def clear_rule_pieces(words: Sequence[Word], grey: Pixels, glyph: float) -> list[Word]:
    """Clears the bars of a faint or slanted rule, which read as 1. Unlike a 1, each runs on above or below itself."""

    def runs_on(box: Box) -> bool:
        beside = np.median(grey[box.grown(glyph, glyph).pixels])
        dark = (beside + 0.5 * int(grey[box.pixels].min(initial=255))) / 1.5
        ends = (
            box.between(box.y0 - RULE_CONTINUATION * glyph, box.y0),
            box.between(box.y1, box.y1 + RULE_CONTINUATION * glyph),
        )
        strips = (grey[end.grown(1, 0).pixels] for end in ends)
        return any(len(strip) > glyph / 2 and (strip.min(axis=1) < dark).all() for strip in strips)

    def is_piece(word: Word) -> bool:
        return word.text in BARS and word.box.width < 0.5 * word.box.height and runs_on(word.box)

    return [word.without_text(mark=True) if is_piece(word) else word for word in words]


def clear_false_dashes(words: Sequence[Word], grey: Pixels, rules: Rules, glyph: float) -> list[Word]:
    """Clears a lone dash that is a piece of a rule, is in the grain of a desk, or is in the next word's text too.

    A figure that closely follows such a dash is unsure, since the dash may be its minus after all.
    """
    across, down = box_array(rules.horizontal), box_array(rules.vertical)
    opening = box_array(word.box for word in words if word.text[1:] and word.text[0] == "-")
    closing = box_array(word.box for word in words if word.text[1:] and word.text[-1] == "-")

    def is_false(dash: Word) -> bool:
        box = dash.box
        beside = np.vstack([opening[opening[:, 0] > box.x0], closing[closing[:, 2] < box.x1]])
        is_repeat = (_gaps(beside, dash, 0) < 0.5 * glyph).any()
        is_piece = (_gaps(across, dash, 0.1 * glyph) < glyph).any() or (_gaps(down, dash, 0) < 0.1 * glyph).any()
        return bool(is_repeat or is_piece) or not _stands_out(box, grey, glyph)

    false = {word for word in words if word.text == "-" and is_false(word)}
    cleared = box_array(dash.box for dash in false)

    def checked(word: Word) -> Word:
        if word.angle or not _AMOUNT_START.match(word.text):
            return word
        box = word.box
        middle = box.grown(0, -box.height / 4)
        is_level = (middle.y0 < cleared[:, 3]) & (cleared[:, 1] < middle.y1)
        is_before = (cleared[:, 0] < box.x0) & (box.x0 - cleared[:, 2] < MAX_MINUS_GAP * glyph)
        return replace(word, unsure=True, other_text=f"-{word.text}") if (is_level & is_before).any() else word

    return [word.without_text(mark=True) if word in false else checked(word) for word in words]


def _stands_out(dash: Box, grey: Pixels, glyph: float) -> bool:
    """Returns whether the paper above and below a dash is even, against the darkness of the dash."""
    near, far = 0.15 * glyph, 0.4 * glyph
    strips = dash.between(dash.y0 - far, dash.y0 - near), dash.between(dash.y1 + near, dash.y1 + far)
    paper = np.concatenate([grey[strip.pixels].ravel() for strip in strips])
    darker, lighter = np.percentile(paper, (10, 90)) if paper.size else (0, 0)
    return bool(lighter - darker < 0.35 * abs(lighter - grey[dash.pixels].mean()))


def clear_texture(words: Sequence[Word], grey: Pixels, glyph: float) -> list[Word]:
    """Turns an illegible word into a mark if it is only a patch of grain or of a halftone."""
    return [
        replace(word, mark=True) if not (word.text or word.mark) and is_texture(word.box, grey, glyph) else word
        for word in words
    ]


def clear_edge_shadows(words: Sequence[Word], page: Box, glyph: float) -> list[Word]:
    """Turns illegible ink into a mark if it is at the image's edge, and beside all the text of a legible page."""
    read = [word.box for word in words if word.is_sure and len(word.text) >= MIN_LINE_CHARACTERS]
    illegible = [word for word in words if not (word.text or word.mark)]
    if len(read) <= MIN_LEGIBLE_RATIO * len(illegible):
        return list(words)
    text, inner = bounding_box(read), page.grown(-glyph, -glyph)
    shadows = {w for w in illegible if w.box.clipped(inner) != w.box and not text.x0 < w.box.cx < text.x1}
    return [replace(word, mark=True) if word in shadows else word for word in words]


def flag_blotted_figures(words: Sequence[Word]) -> list[Word]:
    """Marks a figure as unsure if illegible ink of its own size touches it, since that may be more of its digits."""
    marks = [word for word in words if word.mark and not word.text]
    blots, fills = box_array(mark.box for mark in marks), np.array([m.ink / max(m.box.area, 1) for m in marks])

    def is_blotted(word: Word) -> bool:
        if word.angle or not word.text.rstrip(".,")[-1:].isdecimal():
            return False
        size = word.box.height
        is_dense = fills * word.box.area > MIN_BLOT_FILL * word.ink
        alike = blots[is_dense & (np.abs(blots[:, 3] - blots[:, 1] - size) < 0.4 * size)]
        return bool((_gaps(alike[alike[:, 2] - alike[:, 0] > 0.3 * size], word, 0) < 0.2 * size).any())

    return [replace(word, unsure=True) if is_blotted(word) else word for word in words]


def _gaps(boxes: np.ndarray, word: Word, slack: float) -> np.ndarray:
    """Returns the horizontal gap from a word to each of the boxes that are level with its middle."""
    level = boxes[(boxes[:, 1] - slack < word.box.cy) & (word.box.cy < boxes[:, 3] + slack)]
    return np.asarray(np.maximum(level[:, 0] - word.box.x1, word.box.x0 - level[:, 2]))


def _is_within_text(boxes: np.ndarray, word: Word, glyph: float) -> bool:
    """Returns whether a word is level with some writing, and not far outside the page's text."""
    is_level = len(_gaps(boxes, word, 0.1 * glyph)) > 0
    return is_level and bool(boxes[:, 0].min() - 3 * glyph < word.box.cx < boxes[:, 2].max() + 3 * glyph)


def _has_aligned_text(boxes: np.ndarray, word: Word) -> bool:
    """Returns whether writing of a word's size is level with it, or above or below it as in a column."""
    box = word.box
    alike = boxes[np.abs(np.log((boxes[:, 3] - boxes[:, 1]).clip(1) / max(box.height, 1))) < 0.45]
    is_level = np.abs((alike[:, 1] + alike[:, 3]) / 2 - box.cy) < box.height
    is_over = (alike[:, 0] < box.x1) & (alike[:, 2] > box.x0) & (np.abs(alike[:, 1] - box.y0) < 4 * box.height)
    return bool(is_level.any() or is_over.any())
