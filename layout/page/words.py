"""A page's words in phrases: runs that stand close together on one line. Lengths are in glyph heights."""

import math
from collections import defaultdict
from collections.abc import Iterable, Sequence
from dataclasses import replace
from itertools import groupby

import numpy as np
import shapely

from layout.boxes import Box, components, hull, shapes, sides
from layout.page.direction import as_read
from layout.page.rendered import Rules, Word
from layout.page.ticks import EMPTY, TICKED, TICKS

LETTER = 0.62  # of the type's size
REACH = 0.6  # of a letter's height, each side of a word: two reaches span a space, and not a gap between columns
PITCH = 0.75  # of a letter's width, likewise: a typewriter's space is as wide as its letters
LEVEL = 0.45  # of the taller word's height, which the two must share


def is_sign(text: str) -> bool:
    return bool(text) and not any(character.isalnum() or character in TICKS for character in text)


def in_phrases(words: Sequence[Word], rules: Rules, glyph: float) -> tuple[Word, ...]:
    """Phrase by phrase from the top, each in the order that it is read."""
    words = [replace(word, mark=True) if word.overlay or is_sign(word.text) else word for word in _whole_lines(words)]
    groups = [[words[n] for n in group] for group in components(len(words), *_neighbours(words, rules, glyph))]
    groups.sort(key=lambda group: ((box := hull(word.box for word in group)).cy, box.x0))
    return tuple(
        replace(word, phrase=number)
        for number, group in enumerate(groups)
        for word in as_read(sorted(group, key=lambda word: word.box.x0), lambda word: word.text)
    )


def by_phrase(words: Iterable[Word]) -> list[list[Word]]:
    """`words`, which are in the page's order, grouped into their phrases."""
    return [list(group) for _, group in groupby(words, lambda word: word.phrase)]


def as_one(words: Sequence[Word], between: str) -> Word:
    confidence = min((word.confidence for word in words if word.confidence is not None), default=None)
    return replace(
        words[0], box=hull(word.box for word in words), ink=sum(word.ink for word in words), confidence=confidence,
        text=between.join(word.text for word in words), unsure=any(word.unsure for word in words), other_text=None,
    )  # fmt: skip


def _whole_lines(words: Sequence[Word]) -> list[Word]:
    """A line that is not upright becomes one word, so that it keeps its order."""
    turned, result = defaultdict(list), []
    for word in words:
        if (word.angle or word.overlay) and word.text and word.line >= 0:
            turned[word.source, word.line].append(word)
        else:
            result.append(word)
    return result + [as_one(as_read(sorted(line, key=_along), lambda word: word.text), " ") for line in turned.values()]


def _along(word: Word) -> float:
    return word.box.cx * math.cos(math.radians(word.angle)) + word.box.cy * math.sin(math.radians(word.angle))


def _neighbours(words: Sequence[Word], rules: Rules, glyph: float) -> tuple[np.ndarray, np.ndarray]:
    """The pairs of words that are a space apart, with no rule between them."""
    able = np.flatnonzero([not (word.angle or word.overlay or word.text in (EMPTY, TICKED)) for word in words])
    words = [words[n] for n in able.tolist()]
    x0, y0, x1, y1 = sides(word.box for word in words).T
    sizes = np.array([LETTER * word.style.size for word in words])
    sizes = np.clip(np.where((sizes > 0.3 * (y1 - y0)), sizes, y1 - y0), 0.9 * glyph, 2.5 * glyph)
    pitches = (x1 - x0) / np.array([len(word.text) or np.inf for word in words])
    reach = np.maximum(REACH * sizes, np.minimum(PITCH * pitches, sizes))
    reaches = shapely.box(x0 - reach, y0 - 0.1 * glyph, x1 + reach, y1 + 0.1 * glyph)
    a, b = shapely.STRtree(reaches).query(reaches)
    a, b = a[x0[a] < x0[b]], b[x0[a] < x0[b]]
    shared, heights = np.minimum(y1[a], y1[b]) - np.maximum(y0[a], y0[b]), np.stack([(y1 - y0)[a], (y1 - y0)[b]])
    is_small = heights.min(axis=0) < 0.5 * heights.max(axis=0)
    is_mark = np.array([word.mark or len(word.text) < 3 for word in words], np.bool_)
    is_level = np.where(
        is_small & np.where(heights[0] < heights[1], is_mark[a], is_mark[b]),
        shared > 0.3 * heights.min(axis=0) - 1,
        shared > LEVEL * heights.max(axis=0),
    )
    a, b = a[is_level], b[is_level]
    middles = (np.maximum(y0[a], y0[b]) + np.minimum(y1[a], y1[b])) / 2
    gaps = shapely.box(np.minimum(x1[a], x0[b]) - 1, middles, x0[b] + 1, middles + 0.1)
    uprights = shapes(sides(Box(rule.cx, rule.y0, rule.cx + 0.1, rule.y1) for rule in rules.vertical))
    is_open = ~np.isin(np.arange(len(a)), shapely.STRtree(uprights).query(gaps)[0])
    return able[a[is_open]], able[b[is_open]]
