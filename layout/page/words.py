"""Groups a page's words into phrases, which are runs close together on one line. Lengths are in glyph heights."""

import math
from collections import defaultdict
from collections.abc import Iterable, Sequence
from dataclasses import replace
from itertools import groupby

import numpy as np
import shapely

from layout.boxes import Box, bounding_box, box_array, box_polygons, connected_components
from layout.page.direction import in_logical_order
from layout.page.rendered import Rules, Word
from layout.page.ticks import EMPTY, TICKED, TICKS

LETTER_HEIGHT = 0.62  # of the type's size
REACH = 0.6  # of a letter's height, each side of a word: two reaches span a space, and not a gap between columns
PITCH_REACH = 0.75  # of a letter's width, likewise: a typewriter's space is as wide as its letters
MIN_SHARED_HEIGHT = 0.45  # of the taller word's height, which the two must share


def is_sign(text: str) -> bool:
    return bool(text) and not any(character.isalnum() or character in TICKS for character in text)


def assign_phrases(words: Sequence[Word], rules: Rules, glyph: float) -> tuple[Word, ...]:
    """Numbers each word's phrase, and returns the words phrase by phrase from the top, each in reading order."""
    words = _merge_turned_lines(words)
    words = [replace(word, mark=True) if word.overlay or is_sign(word.text) else word for word in words]
    groups = [
        [words[n] for n in group] for group in connected_components(len(words), *_neighbours(words, rules, glyph))
    ]
    groups.sort(key=lambda group: ((box := bounding_box(word.box for word in group)).cy, box.x0))
    return tuple(
        replace(word, phrase=number)
        for number, group in enumerate(groups)
        for word in in_logical_order(sorted(group, key=lambda word: word.box.x0), lambda word: word.text)
    )


def by_phrase(words: Iterable[Word]) -> list[list[Word]]:
    """Splits words that are in the page's order into their phrases."""
    return [list(group) for _, group in groupby(words, lambda word: word.phrase)]


def merge_words(words: Sequence[Word], between: str) -> Word:
    confidence = min((word.confidence for word in words if word.confidence is not None), default=None)
    box, ink = bounding_box(word.box for word in words), sum(word.ink for word in words)
    text, unsure = between.join(word.text for word in words), any(word.unsure for word in words)
    first = replace(words[0], is_draft=any(word.is_draft for word in words))
    return replace(first, box=box, ink=ink, confidence=confidence, text=text, unsure=unsure, other_text=None)


def _merge_turned_lines(words: Sequence[Word]) -> list[Word]:
    """Merges each line that is turned or is an overlay into one word, so that it keeps its order."""
    turned, result = defaultdict(list), []
    for word in words:
        if (word.angle or word.overlay) and word.text and word.line >= 0:
            turned[word.source, word.line].append(word)
        else:
            result.append(word)
    lines = (in_logical_order(sorted(line, key=_position_in_line), lambda word: word.text) for line in turned.values())
    return result + [merge_words(line, " ") for line in lines]


def _position_in_line(word: Word) -> float:
    return word.box.cx * math.cos(math.radians(word.angle)) + word.box.cy * math.sin(math.radians(word.angle))


def _neighbours(words: Sequence[Word], rules: Rules, glyph: float) -> tuple[np.ndarray, np.ndarray]:
    """Returns the indexes of the pairs of words that are a space apart, with no rule between them."""
    joinable = np.flatnonzero([not (word.angle or word.overlay or word.text in (EMPTY, TICKED)) for word in words])
    words = [words[n] for n in joinable.tolist()]
    x0, y0, x1, y1 = box_array(word.box for word in words).T
    sizes = np.array([LETTER_HEIGHT * word.style.size for word in words])
    sizes = np.clip(np.where((sizes > 0.3 * (y1 - y0)), sizes, y1 - y0), 0.9 * glyph, 2.5 * glyph)
    pitches = (x1 - x0) / np.array([len(word.text) or np.inf for word in words])
    reach = np.maximum(REACH * sizes, np.minimum(PITCH_REACH * pitches, sizes))
    reaches = shapely.box(x0 - reach, y0 - 0.1 * glyph, x1 + reach, y1 + 0.1 * glyph)
    a, b = shapely.STRtree(reaches).query(reaches)
    a, b = a[x0[a] < x0[b]], b[x0[a] < x0[b]]
    shared, heights = np.minimum(y1[a], y1[b]) - np.maximum(y0[a], y0[b]), np.stack([(y1 - y0)[a], (y1 - y0)[b]])
    is_small = heights.min(axis=0) < 0.5 * heights.max(axis=0)
    is_mark = np.array([word.mark or len(word.text) < 3 for word in words], np.bool_)
    is_level = np.where(
        is_small & np.where(heights[0] < heights[1], is_mark[a], is_mark[b]),
        shared > 0.3 * heights.min(axis=0) - 1,
        shared > MIN_SHARED_HEIGHT * heights.max(axis=0),
    )
    a, b = a[is_level], b[is_level]
    middles = (np.maximum(y0[a], y0[b]) + np.minimum(y1[a], y1[b])) / 2
    gaps = shapely.box(np.minimum(x1[a], x0[b]) - 1, middles, x0[b] + 1, middles + 0.1)
    vertical = box_polygons(box_array(Box(rule.cx, rule.y0, rule.cx + 0.1, rule.y1) for rule in rules.vertical))
    is_open = ~np.isin(np.arange(len(a)), shapely.STRtree(vertical).query(gaps)[0])
    return joinable[a[is_open]], joinable[b[is_open]]
