"""Reads a line as a quick draft, and then exactly wherever the draft has a figure or is in doubt."""

import re
from collections.abc import Iterator
from itertools import groupby, pairwise
from typing import NamedTuple
from unicodedata import east_asian_width

import numpy as np

from layout.boxes import merge_intervals
from layout.page.line_ink import LineInk
from workers.render.ocr.characters import DASHES
from workers.render.ocr.figures import CERTAIN_CONFIDENCE
from workers.render.ocr.networks import Character, has_draft, recognise

MIN_CONFIDENCE = 0.95  # of each character of a drafted word
MAX_DIGIT_CHANCE = 0.01  # of each of them
DIGIT_LIKE = frozenset("OoIlSB")  # a word of no other letters may be a figure
MAX_REREAD = 0.7  # of a line's length: with more in doubt, all of it is read again
# In the height of the line's letters.
MIN_DRAFTED = 3  # the length of a line that is worth a draft
MIN_REREAD = 4  # the length of a part that can be read with no neighbour
REACH = 0.7  # from a blob's edge to a character that accounts for it
_FIGURE = re.compile(rf"[{DASHES}\d.,()]+")


class _Span(NamedTuple):
    start: int
    end: int
    is_trusted: bool


def read_characters(ink: LineInk, start: int, end: int, stretch: float, drafts_figures: bool) -> list[Character]:
    """Returns the characters between two columns of a line.

    A figure is either read exactly with the whole line, or is the same in the draft and in an exact reading.
    With `drafts_figures`, one that the draft is certain of is not read again.
    """

    def read(start: int, end: int, is_draft: bool = False) -> list[Character]:
        chars = recognise(ink.image[_draft_rows(ink) if is_draft else slice(None), start:end], stretch, is_draft)
        return [char._replace(x=char.x + start) for char in chars]

    is_short = end - start < MIN_DRAFTED * ink.height
    if not has_draft() or is_short or (not drafts_figures and _looks_like_figures(ink, start, end)):
        return read(start, end)
    chars = read(start, end, is_draft=True)
    parts = _doubtful_parts(list(_words(ink, chars, start, end, drafts_figures)), ink.height)
    if sum(right - left for left, right in parts) > MAX_REREAD * (end - start):
        return read(start, end)
    for left, right in parts:
        exact = read(left, right)
        if _figures(exact) != _figures([char for char in chars if left <= char.x < right]):
            return read(start, end)
        spaces = [Character(" ", x, 1, {}) for x in (left, right) if start < x < end]
        chars = sorted([*(c for c in chars if not left <= c.x < right), *spaces, *exact], key=lambda char: char.x)
    return chars


def _draft_rows(ink: LineInk) -> slice:
    """Returns the crop's rows without some of its blank margin, so that the letters are larger in a draft."""
    height, inked = len(ink.image), np.flatnonzero(ink.mask.any(axis=1)).tolist() or [0, len(ink.image)]
    return slice(max(0, min(height // 12, inked[0] - 1)), max(height - height // 12, inked[-1] + 2))


def _looks_like_figures(ink: LineInk, start: int, end: int) -> bool:
    """Returns whether nearly all of the ink is as tall and as narrow as digits, so that a draft would be wasted."""
    letters = [blob for blob in ink.within(start, end) if blob.height > 0.5 * ink.height]
    tall = [blob for blob in letters if blob.height > 0.88 * ink.height and blob.width < 0.8 * blob.height]
    return len(tall) >= 0.75 * len(letters)


def _words(ink: LineInk, chars: list[Character], start: int, end: int, drafts_figures: bool) -> Iterator[_Span]:
    """Cuts a draft wherever it is sure of a space and the ink has a gap."""
    gaps = [(b - a, round((a + b) / 2)) for (_, a), (b, _) in pairwise(ink.runs(0))]
    written = [char for char in chars if char.text != " "]
    spaces, cuts = [char.x for char in chars if char.text == " " and char.confidence > 0.5], [start]
    for before, after in pairwise(written):
        if any(before.x < x < after.x for x in spaces):
            width, middle = max((gap for gap in gaps if before.x < gap[1] < after.x), default=(0, 0))
            cuts += [middle] * (width > 0.2 * ink.height)
    for left, right in pairwise([*cuts, end]):
        own = [char for char in written if left <= char.x < right]
        is_sure = _is_plain_word(own) or (drafts_figures and _is_certain_figure(own))
        yield _Span(left, right, is_sure and _explains_ink(own, ink, left, right))


def _is_plain_word(chars: list[Character]) -> bool:
    """Returns whether a draft is sure of a word, and no part of it could be a figure."""
    as_digit = (sum(chance for rival, chance in char.rivals.items() if rival.isdigit()) for char in chars)
    return (
        any(char.text.isalpha() and char.text not in DIGIT_LIKE for char in chars)
        and all(char.confidence > MIN_CONFIDENCE and not char.text.isnumeric() for char in chars)
        and max(as_digit) < MAX_DIGIT_CHANCE
    )


def _is_certain_figure(chars: list[Character]) -> bool:
    return any(char.text.isdecimal() for char in chars) and all(char.confidence > CERTAIN_CONFIDENCE for char in chars)


def _explains_ink(chars: list[Character], ink: LineInk, start: int, end: int) -> bool:
    """Returns whether all of a word's ink has a character near, and there are enough. A draft may skip a letter."""
    blobs = ink.within(start, end)
    letters = merge_intervals((blob.x0, blob.x1) for blob in blobs if blob.height > 0.5 * ink.height)
    room = sum(3 if east_asian_width(char.text) == "W" else char.text not in ".,-" for char in chars)
    is_near = all(any(abs(char.x - blob.cx) < REACH * ink.height + blob.width / 2 for char in chars) for blob in blobs)
    return is_near and len(letters) <= room


def _doubtful_parts(words: list[_Span], height: float) -> list[tuple[int, int]]:
    """Returns the runs of words to read again. A short run takes in a neighbour, which tells a 1 from an l."""
    wanted = [not word.is_trusted for word in words]
    for is_trusted, run in groupby(range(len(words)), lambda n: words[n].is_trusted):
        first, last = (numbers := list(run))[0], numbers[-1]
        if not is_trusted and words[last].end - words[first].start < MIN_REREAD * height:
            beside = [n for n in (first - 1, last + 1) if 0 <= n < len(words)]
            wanted[min(beside, key=lambda n: words[n].end - words[n].start, default=first)] = True
    spans = ((word.start, word.end) for word, is_wanted in zip(words, wanted, strict=True) if is_wanted)
    return [(int(start), int(end)) for start, end in merge_intervals(spans, 1)]


def _figures(chars: list[Character]) -> str:
    """Returns the digits among the characters, with their signs and separators, and the spaces between them."""
    return "|".join(_FIGURE.findall("".join(char.text for char in chars if char.text != " " or char.confidence > 0.5)))
