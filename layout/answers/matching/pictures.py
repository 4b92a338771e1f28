"""Checks a model's claim that a region is a picture, which would excuse it from reading the writing there."""

from collections import Counter
from collections.abc import Container, Sequence

import cv2
import numpy as np

from layout.boxes import Box, bounding_box, group_into_lines, nearby_groups
from layout.page.blobs import Blobs
from layout.page.grids import Grid
from layout.page.ink import MIN_INK_CONTRAST, morph
from layout.page.rendered import RenderedPage, Word
from layout.page.words import by_phrase

MAX_LOGO_WORDS = 12
MAX_LOGO_AREA = 0.03  # of the page
LETTERHEAD = 0.12  # of the page's height, at the top and at the foot
MAX_TEXT_SHARE = 0.22  # the share of a picture that words may cover: more is prose or a table
MIN_DRAWN_SHARE = 0.25  # the share of a picture that its drawing must stretch over
MIN_SENTENCE_WORDS = 8  # on one line
MIN_LINE_LENGTH = 15.0  # glyph heights: illegible ink this long and low is a line in another script, or by hand
MAX_SENTENCES = 3  # a chart has a title and a source
MIN_TABLE_ROWS = 3


def is_picture(box: Box, rendered: RenderedPage, grids: Sequence[Grid], read: Container[Word] = ()) -> bool:
    """Returns whether `box` holds a picture, and not prose or a table. Words in `read` are in the result anyway."""
    inside = [word for word in rendered.words if box.contains_centre(word.box)]
    words = [word for word in inside if word.text and not word.mark]
    drawn = _drawn_area(box, rendered) > MIN_DRAWN_SHARE * box.area
    if box.area < MAX_LOGO_AREA * rendered.box.area:
        unread = [word for word in words if word not in read]
        return (drawn or bool(inside)) and _holds_only_a_logo(box, unread, drawn, rendered)
    return drawn and _is_sparse(box, inside, words, rendered.glyph) and not _is_table(words, grids, rendered.glyph)


def _is_sparse(box: Box, inside: list[Word], legible: list[Word], glyph: float) -> bool:
    sentences = sum(count >= MIN_SENTENCE_WORDS for count in Counter(word.phrase for word in legible).values())
    sentences += _illegible_lines(inside, glyph)
    return sum(word.box.area for word in legible) < MAX_TEXT_SHARE * box.area and sentences <= MAX_SENTENCES


def _illegible_lines(words: list[Word], glyph: float) -> int:
    illegible = [word.box for word in words if not word.text and not word.mark]
    groups = nearby_groups([Box(b.x0, b.cy, b.x1, b.cy) for b in illegible], 3 * glyph, glyph / 2)
    line_boxes = (bounding_box(illegible[index] for index in group) for group in groups if len(group) >= 4)
    return sum(line.height < 3 * glyph and line.width > MIN_LINE_LENGTH * glyph for line in line_boxes)


def _is_table(words: list[Word], grids: Sequence[Grid], glyph: float) -> bool:
    ruled = sum(any(grid.is_regular and grid.box.contains_centre(word.box) for grid in grids) for word in words)
    return 2 * ruled > len(words) or _has_rows(words, glyph)


def _has_rows(words: list[Word], glyph: float) -> bool:
    """Returns whether several lines each have a label and then a number, with the numbers in one column."""
    numbers = [
        box
        for line in group_into_lines(by_phrase(words), lambda phrase: phrase[0].box)
        for box in _labelled_numbers(line)
    ]
    return any(
        sum(abs(other[side] - number[side]) < glyph / 4 for other in numbers) >= MIN_TABLE_ROWS
        for number in numbers
        for side in (0, 2)
    )


def _labelled_numbers(line: list[list[Word]]) -> list[Box]:
    boxes = [bounding_box(word.box for word in phrase) for phrase in line]
    letters = [sum(c.isalpha() for word in phrase for c in word.text) for phrase in line]
    labels = [box for box, count in zip(boxes, letters, strict=True) if count > 1 and box.width > box.height]
    return [box for box, count in zip(boxes, letters, strict=True) if not count and labels and labels[0] < box]


def _holds_only_a_logo(box: Box, words: list[Word], drawn: bool, rendered: RenderedPage) -> bool:
    """Returns whether a small picture has no words but a name in a letterhead: no number, and nothing in the body."""
    in_margin = min(box.cy, rendered.box.height - box.cy) < LETTERHEAD * rendered.box.height
    has_real_text = any(word.source == "text_layer" or any(map(str.isdigit, word.text)) for word in words)
    return not words or (drawn and in_margin and not has_real_text and len(words) <= MAX_LOGO_WORDS)


def _drawn_area(box: Box, rendered: RenderedPage) -> float:
    """Returns the area of the bounding box of all in `box` that is not paper, legible writing or a rule."""
    paper = np.percentile(rendered.image[::16, ::16], 80)
    red, green, blue = np.moveaxis(rendered.image[box.pixels], 2, 0)
    marked = np.zeros(rendered.writing.shape, np.uint8)
    marked[box.pixels] = np.minimum(np.minimum(red, green), blue) < paper - MIN_INK_CONTRAST
    near = box.grown(5, 5)  # with blank paper all round, so that closing gives what it would on the whole page
    words = (word.box for word in rendered.words if word.text)
    for other in (*words, *rendered.rules.horizontal, *rendered.rules.vertical):
        if other.y0 < near.y1 and near.y0 < other.y1:
            marked[other.grown(3, 3).pixels] = 0
    closed = morph(marked[near.pixels], cv2.MORPH_CLOSE, 3, 3) if red.size else marked
    parts = [part for part in Blobs(closed).boxes if part.area > rendered.glyph**2 / 4]
    return bounding_box(parts).area if parts else 0
