"""Turns the bars that a typed table has between its columns into rules. Lengths are in glyph heights."""

import re
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import replace
from operator import itemgetter

from layout.boxes import Box, bounding_box, nearby_groups
from layout.page.rendered import Rules, Word

MAX_BAR_GAP = 3.0  # from a bar to the next one under it
MIN_CELL_WIDTH = 3.0  # the two bars of || or of |x| are closer
MIN_BARS = 3  # one under another, in the tallest column of a page
_BAR = re.compile("[|¦│║]")


def bars_as_rules(words: Sequence[Word], rules: Rules, glyph: float) -> tuple[list[Word], Rules]:
    """Adds a vertical rule for each column of bars that has another beside it, and cuts the words at those bars.

    Such a bar stays as a mark with no text, so that its ink is accounted for.
    """
    bars = [(word, found.start()) for word in words if not word.angle for found in _BAR.finditer(word.text)]
    strokes = [_stroke(word, at) for word, at in bars]
    groups = nearby_groups(strokes, glyph / 4, MAX_BAR_GAP * glyph)
    columns = {bounding_box(strokes[n] for n in own): own for own in groups if _is_column([bars[n][0] for n in own])}
    found = [box for box in columns if _has_cell_beside(box, columns, glyph)]
    if all(len(columns[box]) < MIN_BARS for box in found):  # two lines of a program may have their pipes in line
        return list(words), rules
    cuts: dict[Word, list[int]] = {}
    for word, at in sorted((bars[n] for box in found for n in columns[box]), key=itemgetter(1)):
        cuts.setdefault(word, []).append(at)
    parts = [part for word in words for part in (_cut(word, cuts[word]) if word in cuts else [word])]
    return parts, Rules(rules.horizontal, (*rules.vertical, *found))


def _stroke(word: Word, at: int) -> Box:
    """Returns the line of one of a word's bars. The word's box is round its ink, so a bar at an end is on its edge."""
    x = {0: word.box.x0 + 1, len(word.text) - 1: word.box.x1 - 1}.get(at, _part(word, at, at + 1).box.cx)
    return word.box._replace(x0=x - 1, x1=x + 1)


def _has_cell_beside(box: Box, columns: Iterable[Box], glyph: float) -> bool:
    """Returns whether there are other columns of bars beside one, and the nearest leaves room for a cell."""
    gaps = (abs(other.cx - box.cx) for other in columns if other is not box and other.y_overlap(box) > 0)
    return min(gaps, default=0) > MIN_CELL_WIDTH * glyph


def _is_column(words: Sequence[Word]) -> bool:
    """Returns whether the bars of some words are a table's. Those of a formula, as in |x|, touch its letters."""
    if all(word.style.mono for word in words):
        return len(set(words)) > 1
    return sum(len(word.text) == 1 for word in words) >= MIN_BARS


def _cut(word: Word, bars: Sequence[int]) -> Iterator[Word]:
    for start, stop in zip([0, *(at + 1 for at in bars)], [*bars, len(word.text)], strict=True):
        if start < stop:
            yield _part(word, start, stop)
    yield from (_part(word, at, at + 1).without_text(mark=True) for at in bars)


def _part(word: Word, start: int, stop: int) -> Word:
    """Returns some of a word's characters, which are taken to be equally wide."""
    left, right = (word.box.x0 + word.box.width * at / len(word.text) for at in (start, stop))
    ink = word.ink * (stop - start) // len(word.text)
    return replace(word, text=word.text[start:stop], box=word.box._replace(x0=left, x1=right), ink=ink)
