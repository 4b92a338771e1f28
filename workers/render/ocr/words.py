"""One line of text to words: the recogniser gives the characters, and the ink their boxes."""

import math
import re
from bisect import bisect_right
from collections.abc import Iterator
from dataclasses import replace
from itertools import pairwise

import numpy as np

from layout.boxes import Box
from layout.page.line_ink import LineInk, is_lone_dash
from layout.page.pictures import is_drawing
from layout.page.rendered import Style, Word
from workers.render.ocr import figures
from workers.render.ocr.characters import DASHES, in_context
from workers.render.ocr.networks import Character, recognise

# In the height of the line's letters.
COLUMN_GAP = 1.1  # parts words, whether or not the recogniser gave a space
SPACE = 0.4  # parts ink that has no characters from the word beside it
CAPITAL = 0.72  # of the type's size
CROP = 1.8  # its usual height
POSSIBLE, LIKELY = 0.1, 0.45  # chances of a space
LONGEST = 22  # times the height of its crop
LEGIBLE = 0.7  # a word's mean confidence, in which ink that was passed over counts as 0
_AMOUNT = re.compile(r"\d[.,]\d\d")


def _is_legible(own: list[Character], ink: LineInk, box: Box) -> bool:
    skipped = figures.passed_over(ink, box, own)
    is_foreign = skipped and sum(one.text.isalpha() for one in own) > 1 and figures.is_skipped_again(ink, box)
    return bool(own) and not is_foreign and sum(one.confidence for one in own) >= LEGIBLE * (len(own) + skipped)


def read_line(ink: LineInk, glyph: float) -> list[Word]:
    """Ink that gave no legible text is a word with none, and a mark if it looks like no writing."""
    characters = _recognised(ink)
    words = []
    for start, end, own in _parted(ink, characters):
        box, pixels = ink.extent(start, end)
        word = Word(ink.line.place(box), pixels, style=Style(ink.height / CAPITAL), angle=_angle(ink))
        if len(own) < 2 and is_lone_dash(box, pixels, glyph) and not (own and own[0].text in DASHES + "_"):
            own = [Character("-", box.cx, figures.CERTAIN, {})]  # with no letters beside it, it may be read as a 1
        own = in_context(own, ink, box)
        if _is_legible(own, ink, box):
            word = replace(
                word, source="ocr", text="".join(one.text for one in own), confidence=min(one.confidence for one in own)
            )
        if 2 * sum(one.text.isdecimal() for one in own) > sum(one.text.isalpha() for one in own):
            word = figures.settled(word, ink, box, own)
        words.append(word if word.text else replace(word, mark=is_drawing(ink, box, glyph)))
    return words


def _recognised(ink: LineInk) -> list[Character]:
    """A long line is read in parts, cut between words: the recogniser loses its way in one."""
    longest, length = LONGEST * len(ink.image), ink.image.shape[1]
    gaps = [(b - a, round((a + b) / 2)) for (_, a), (b, _) in pairwise(ink.runs(0))]
    stretch = min(max(1, round(len(ink.image) / ink.height / CROP, 1)), 1.5)  # or it merges doubled letters
    start, found = 0, list[Character]()
    while start < length:
        step = (length - start) / math.ceil((length - start) / longest)
        near = [gap for gap in gaps if 0.7 * step < gap[1] - start < 1.2 * step and length - start > longest]
        _, end = max(near, default=(0, length))
        found += [one._replace(x=one.x + start) for one in recognise(ink.image[:, start:end], stretch)]
        found += [Character(" ", end, 0.3, {})] * (end < length)
        start = end
    return found


def _angle(ink: LineInk) -> float:
    """A slight slope is the paper's."""
    quarter = 90 * round(ink.line.angle / 90)
    return (quarter if abs(ink.line.angle - quarter) < 20 else ink.line.angle) % 360


def _is_in_figure(pair: str) -> bool:
    """A 1 or a point is narrow, and has as much room as any digit."""
    return all(character in "0123456789.," for character in pair)


def _spaces(ink: LineInk, characters: list[Character]) -> Iterator[float]:
    """Where words part. The less sure the recogniser is of a space, the wider the gap must be."""
    gaps = [(a, b) for (_, a), (b, _) in pairwise(ink.runs(0))]
    usual = float(np.median([b - a for a, b in gaps])) if gaps else 0
    yield from ((a + b) / 2 for a, b in gaps if b - a > COLUMN_GAP * ink.height)
    text, last, chance = "", 0.0, 0.0
    for one in characters:
        if one.text.isspace():
            chance = max(chance, one.confidence)
            continue
        is_unit = one.text.isalpha() and _AMOUNT.search(text[-4:])
        if text and (chance or is_unit):
            between = [(b - a, (a + b) / 2) for a, b in gaps if last < (a + b) / 2 < one.x]
            width, middle = max(between, default=(0, (last + one.x) / 2))
            is_in_figure = _is_in_figure(text[-1] + one.text)
            least = max(SPACE * ink.height, 2.5 * usual) if chance < POSSIBLE or is_in_figure else 0.3 * ink.height
            is_wide = width > (0.2 * ink.height if is_unit else least)
            if chance > LIKELY or (is_wide and (chance > POSSIBLE or not is_in_figure)):
                yield middle
        text, last, chance = text + one.text, one.x, 0


def _parted(ink: LineInk, characters: list[Character]) -> Iterator[tuple[float, float, list[Character]]]:
    """Each word's first and last column, and its characters."""
    written, cuts = [one for one in characters if not one.text.isspace()], set(_spaces(ink, characters))
    xs = [one.x for one in written]
    for start, end in ink.runs(SPACE * ink.height):
        reach = 0.3 * ink.height
        if bisect_right(xs, start - reach) == bisect_right(xs, end + reach) and end - start > 0.6 * ink.height:
            cuts |= {start - 0.5, end + 0.5}
    for start, end in pairwise([-math.inf, *sorted(cuts), math.inf]):
        own = written[bisect_right(xs, start) : bisect_right(xs, end)]
        start, end = max(start, 0), min(end, ink.line.length)
        if (
            ink.within(start, end)
            or (len(own) > 1 and not ink.blobs)
            or (own and ink.mask[:, round(start) : round(end)].any())
        ):
            yield start, end, own
