"""Splits one line of text into words. The recogniser gives the characters, and the ink gives their boxes."""

import math
import re
from bisect import bisect_right
from collections.abc import Iterator
from dataclasses import replace
from itertools import pairwise

import numpy as np

from layout.boxes import Box
from layout.page.ink import MIN_INK_CONTRAST
from layout.page.line_ink import LineInk, is_lone_dash
from layout.page.pictures import is_drawing, is_lettering
from layout.page.rendered import SURE_CONFIDENCE, Style, Word
from workers.render.ocr import figures
from workers.render.ocr.cascade import read_characters
from workers.render.ocr.characters import DASHES, resolve_look_alikes
from workers.render.ocr.networks import Character

# In the height of the line's letters.
COLUMN_GAP = 1.1  # separates words, whether or not the recogniser gave a space
SPACE = 0.4  # separates ink that has no characters from the word beside it
CAP_HEIGHT = 0.72  # of the type's size
CROP_HEIGHT = 1.8  # the usual height of a line's crop
POSSIBLE_SPACE, LIKELY_SPACE = 0.1, 0.45  # probabilities
MAX_LINE_ASPECT = 22  # times the height of its crop
MIN_CONFIDENCE = 0.7  # a word's mean confidence, in which ink that was skipped counts as 0
_AMOUNT = re.compile(r"\d[.,]\d\d")


def _is_legible(chars: list[Character], ink: LineInk, box: Box) -> bool:
    skipped = figures.count_skipped(ink, box, chars)
    is_foreign = skipped and sum(char.text.isalpha() for char in chars) > 1 and figures.is_skipped_again(ink, box)
    is_confident = sum(char.confidence for char in chars) >= MIN_CONFIDENCE * (len(chars) + skipped)
    return bool(chars) and is_confident and not is_foreign


def read_line(ink: LineInk, glyph: float, drafts_figures: bool = False) -> list[Word]:
    """Returns a line's words. Illegible ink is a word with no text, and is a mark if it does not look like writing."""
    characters = _without_rule_ends(_recognise_in_parts(ink, drafts_figures), ink)
    words = []
    for start, end, chars in _split_into_words(ink, characters):
        box, pixels = ink.extent(start, end)
        word = Word(ink.line.place(box), pixels, style=Style(ink.height / CAP_HEIGHT), angle=_angle(ink))
        if len(chars) < 2 and is_lone_dash(box, pixels, glyph) and not (chars and chars[0].text in DASHES + "_"):
            chars = [Character("-", box.cx, figures.CERTAIN_CONFIDENCE, {})]  # alone, it may be read as a 1
        chars = resolve_look_alikes(chars, ink, box)
        if _is_legible(chars, ink, box):
            text, confidence = "".join(char.text for char in chars), min(char.confidence for char in chars)
            is_draft = any(char.is_draft and char.text.isdecimal() for char in chars)
            word = replace(word, source="ocr", text=text, confidence=confidence, is_draft=is_draft)
        if 2 * sum(char.text.isdecimal() for char in chars) > sum(char.text.isalpha() for char in chars):
            word = figures.verify_figure(word, ink, box, chars)
        words.append(word if word.text else replace(word, mark=is_drawing(ink, box, glyph)))
    if len(words) > 1 and all(word.mark for word in words):  # letters that stand apart, each of which passes for a sign
        box, pixels = ink.extent(0, ink.line.length)
        if is_lettering(ink, box) and not is_drawing(ink, box, glyph):
            return [replace(words[0], box=ink.line.place(box), ink=pixels, mark=False)]
    return words


def _recognise_in_parts(ink: LineInk, drafts_figures: bool) -> list[Character]:
    """Recognises a line's characters. A long line is cut between words, since the recogniser loses its way in one."""
    longest, length = MAX_LINE_ASPECT * len(ink.image), ink.image.shape[1]
    gaps = [(b - a, round((a + b) / 2)) for (_, a), (b, _) in pairwise(ink.runs(0))]
    stretch = min(max(1, round(len(ink.image) / ink.height / CROP_HEIGHT, 1)), 1.5)  # or it merges doubled letters
    start, chars = 0, list[Character]()
    while start < length:
        step = (length - start) / math.ceil((length - start) / longest)
        near = [gap for gap in gaps if 0.7 * step < gap[1] - start < 1.2 * step and length - start > longest]
        _, end = max(near, default=(0, length))
        chars += read_characters(ink, start, end, stretch, drafts_figures)
        chars += [Character(" ", end, 0.3, {})] * (end < length)
        start = end
    return chars


def _without_rule_ends(characters: list[Character], ink: LineInk) -> list[Character]:
    """Drops the dashes that a rule gives at either end of a line. Beside a figure one may be a minus, and is unsure."""
    own = [char for char in characters if char.text not in DASHES + "_ "]
    if not (own and ink.blobs):
        return characters
    left, right = ink.blobs[0].x0, max(blob.x1 for blob in ink.blobs)
    rule = (ink.cleaned.astype(int) - ink.image)[len(ink.image) // 4 : -len(ink.image) // 4].max(axis=0, initial=0)
    kept = []
    for char in characters:
        under = rule[max(0, round(char.x - ink.height / 4)) : round(char.x + ink.height / 4)]
        if char.text not in DASHES + "_" or left < char.x < right or under.max(initial=0) < MIN_INK_CONTRAST:
            kept.append(char)
        elif char.text != "_" and own[0 if char.x <= left else -1].text.isdecimal():
            kept.append(char._replace(confidence=min(char.confidence, SURE_CONFIDENCE), rivals={}))
    return kept


def _angle(ink: LineInk) -> float:
    """Returns the line's angle, rounded to a quarter turn if its slope is slight enough to be the paper's."""
    quarter = 90 * round(ink.line.angle / 90)
    return (quarter if abs(ink.line.angle - quarter) < 20 else ink.line.angle) % 360


def _word_breaks(ink: LineInk, characters: list[Character]) -> Iterator[float]:
    """Yields the columns between words. The less sure the recogniser is of a space, the wider the gap must be."""
    gaps = [(a, b) for (_, a), (b, _) in pairwise(ink.runs(0))]
    usual = float(np.median([b - a for a, b in gaps])) if gaps else 0
    yield from ((a + b) / 2 for a, b in gaps if b - a > COLUMN_GAP * ink.height)
    text, last, chance = "", 0.0, 0.0
    for char in characters:
        if char.text.isspace():
            chance = max(chance, char.confidence)
            continue
        is_unit = char.text.isalpha() and _AMOUNT.search(text[-4:])
        if text and (chance or is_unit):
            between = [(b - a, (a + b) / 2) for a, b in gaps if last < (a + b) / 2 < char.x]
            width, middle = max(between, default=(0, (last + char.x) / 2))
            # A 1 or a point is narrow, and has as much room as any digit.
            is_in_figure = set(text[-1] + char.text) <= set("0123456789.,")
            is_unlikely = chance < POSSIBLE_SPACE or is_in_figure
            min_gap = max(SPACE * ink.height, 2.5 * usual) if is_unlikely else 0.3 * ink.height
            is_wide = width > (0.2 * ink.height if is_unit else min_gap)
            if chance > LIKELY_SPACE or (is_wide and (chance > POSSIBLE_SPACE or not is_in_figure)):
                yield middle
        text, last, chance = text + char.text, char.x, 0


def _split_into_words(ink: LineInk, characters: list[Character]) -> Iterator[tuple[float, float, list[Character]]]:
    """Yields each word's first and last column, and its characters."""
    written, cuts = [char for char in characters if not char.text.isspace()], set(_word_breaks(ink, characters))
    xs = [char.x for char in written]
    for start, end in ink.runs(SPACE * ink.height):
        reach = 0.3 * ink.height
        if bisect_right(xs, start - reach) == bisect_right(xs, end + reach) and end - start > 0.6 * ink.height:
            cuts |= {start - 0.5, end + 0.5}
    for start, end in pairwise([-math.inf, *sorted(cuts), math.inf]):
        chars = written[bisect_right(xs, start) : bisect_right(xs, end)]
        start, end = max(start, 0), min(end, ink.line.length)
        has_ink = chars and ink.mask[:, round(start) : round(end)].any()
        if ink.within(start, end) or (len(chars) > 1 and not ink.blobs) or has_ink:
            yield start, end, chars
