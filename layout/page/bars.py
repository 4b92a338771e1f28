"""Turns the bars that a typed table has between its columns into rules. Lengths are in glyph heights."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import replace
from operator import itemgetter

from layout.boxes import bounding_box, nearby_groups
from layout.page.rendered import Rules, Word

MAX_BAR_GAP = 3.0  # from a bar to the next one under it
MIN_BARS, MIN_MONOSPACED_BARS = 3, 2  # one under another
_BAR = re.compile("[|¦│║]")


def bars_as_rules(words: Sequence[Word], rules: Rules, glyph: float) -> tuple[list[Word], Rules]:
    """Adds a vertical rule for each column of bars that has another beside it, and cuts the words at those bars.

    Such a bar stays as a mark with no text, so that its ink is accounted for.
    """
    bars = [(word, found.start()) for word in words if not word.angle for found in _BAR.finditer(word.text)]
    boxes = [_part(word, at, at + 1).box for word, at in bars]
    strokes = [box._replace(x0=box.cx - 1, x1=box.cx + 1) for box in boxes]
    groups = nearby_groups(strokes, glyph / 4, MAX_BAR_GAP * glyph)
    columns = {bounding_box(strokes[n] for n in own): own for own in groups if _is_column([bars[n][0] for n in own])}
    found = [box for box in columns if any(other is not box and other.y_overlap(box) > 0 for other in columns)]
    cuts: dict[Word, list[int]] = {}
    for word, at in sorted((bars[n] for box in found for n in columns[box]), key=itemgetter(1)):
        cuts.setdefault(word, []).append(at)
    parts = [part for word in words for part in (_cut(word, cuts[word]) if word in cuts else [word])]
    return parts, Rules(rules.horizontal, (*rules.vertical, *found))


def _is_column(words: Sequence[Word]) -> bool:
    """Returns whether the bars of some words are a table's. Those of a formula, as in |x|, touch its letters."""
    if all(word.style.mono for word in words):
        return len(set(words)) >= MIN_MONOSPACED_BARS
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
