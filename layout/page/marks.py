"""Applies strikes, footnote marks, tick boxes and comb fields to a page's words. Lengths are in glyph heights."""

import re
from collections.abc import Sequence
from dataclasses import replace
from itertools import pairwise

import cv2
import numpy as np

from layout.boxes import Box, bounding_box, box_array, containing_boxes, group_into_lines
from layout.page.rendered import Pixels, Rules, Word, WordSource
from layout.page.superscripts import to_superscript
from layout.page.ticks import TICKED, TICKS
from layout.page.words import merge_words

MAX_OVERSHOOT = 1.5  # by which a strike may run past its words; a longer line is a rule that the text has slipped onto
MIN_COMB_CHARACTERS, MAX_COMB_PITCH = 4, 3.2  # a comb field has a box of that width for each character
_JOINING_BARS = "4AHeft"  # side by side on a scan, their bars run together
_BARRED_SCRIPTS = re.compile("[\u0590-\u1cff\u2e80-\ud7ff]")  # scripts whose letters have a bar of their own


def mark_struck_words(words: Sequence[Word], ink: Pixels, rules: Rules, glyph: float) -> tuple[list[Word], Rules]:
    """Marks struck-out words, and takes their strikes out of the rules. `ink` must lack the text layer's letters."""
    crossed = [word for word in words if _is_crossed(word, ink)]
    struck, strikes = _find_strikes(crossed, rules, glyph)
    words = [replace(word, style=replace(word.style, struck=True)) if word in struck else word for word in words]
    return words, replace(rules, horizontal=tuple(rule for rule in rules.horizontal if rule not in strikes))


def _find_strikes(crossed: list[Word], rules: Rules, glyph: float) -> tuple[set[Word], set[Box]]:
    """Returns the words whose crossing line ends with them, as a table's rule does not, and those lines."""
    struck, strikes = set[Word](), set[Box]()
    ruling = _table_rules(crossed, rules, glyph)
    for line in group_into_lines(crossed, lambda word: word.box):
        for word in line:
            through = [rule for rule in rules.horizontal if word.box.grown(0, -word.box.height / 4).overlaps(rule)]
            reach = bounding_box(other.box for other in line).grown(MAX_OVERSHOOT * glyph, 0)
            if all(reach.x0 < rule.x0 and rule.x1 < reach.x1 and rule not in ruling for rule in through):
                struck.add(word)
                strikes.update(through)
    return struck, strikes


def _table_rules(crossed: list[Word], rules: Rules, glyph: float) -> set[Box]:
    """Returns the lines through words that start and end where two or more lines that cross no word do."""
    through = {rule for word in crossed for rule in rules.horizontal if word.box.overlaps(rule)}
    ends = box_array(rule for rule in rules.horizontal if rule not in through)[:, ::2]
    return {rule for rule in through if (np.abs(ends - rule[::2]).max(axis=1) < 0.15 * glyph).sum() >= 2}


def _is_crossed(word: Word, ink: Pixels) -> bool:
    """Returns whether a thin line of ink runs through the middle of a word, from end to end."""
    box = word.box
    if word.angle or _BARRED_SCRIPTS.search(word.text) or box.height < 6:
        return False
    if sum(map(str.isalnum, word.text)) < (1 if word.source == "text_layer" else 2):
        return False
    area = ink[box.pixels]
    if not area.any() or (word.source == "ocr" and not word.text.strip(_JOINING_BARS)):
        return False
    filled = cv2.dilate(area, np.ones((2, 1), np.uint8)).mean(axis=1)
    rows = np.flatnonzero(filled == 1)
    if not (0 < len(rows) < 0.25 * len(area) + 2 and rows[0] > 0.22 * len(area) and rows[-1] < 0.78 * len(area)):
        return False
    if word.source == "ocr" and not _halves_letters(area, rows, len(word.text)):
        return False
    return bool(filled[[max(0, rows[0] - 2), min(len(area) - 1, rows[-1] + 2)]].max() < 0.75)  # or it is heavy type


def _halves_letters(area: Pixels, rows: np.ndarray, length: int) -> bool:
    """Returns whether the full `rows` have much of a word's ink on each side. Blurred letters join at their tops."""
    above, below = int(area[: max(0, rows[0] - 1)].sum()), int(area[rows[-1] + 1 :].sum())
    return min(above, below) > 0.25 * (above + below) and (length > 2 or bool(area.all(axis=1).any()))


def raise_footnote_marks(words: Sequence[Word]) -> list[Word]:
    """Makes superscripts of small digits that stand a little apart after a word, and above its baseline."""
    small = [word for word in words if len(word.text) < 3 and word.text.isdecimal() and not word.angle]
    holding = containing_boxes([_area_after(word) for word in words], [word.box for word in small])
    hosts = {word: [words[n] for n in indexes] for word, indexes in zip(small, holding, strict=True)}
    marks = {word for word in small if any(_is_raised_after(word, host) for host in hosts[word])}
    return [replace(word, text=to_superscript(word.text)) if word in marks else word for word in words]


def _area_after(word: Word) -> Box:
    return word.box._replace(x0=word.box.x1, x1=word.box.x1 + 1.5 * word.style.size).grown(0, 0.2 * word.box.height)


def _is_raised_after(word: Word, host: Word) -> bool:
    is_smaller = word.box.height < 0.8 * host.box.height and word.style.size < 0.85 * host.style.size
    is_higher = word.box.y1 < host.box.y1 - 0.25 * host.box.height
    return is_smaller and is_higher and any(map(str.isalnum, host.text))


def add_tick_boxes(words: Sequence[Word], ticks: dict[Box, str], source: WordSource) -> list[Word]:
    """Makes each drawn tick box a word, in place of the X in it. A box with other writing in it is only a frame."""
    boxes, states = list(ticks), dict(ticks)
    holding = containing_boxes(boxes, [word.box for word in words])
    for word, indexes in zip(words, holding, strict=True):
        for box in (boxes[n] for n in indexes if boxes[n] in states):
            if word.text in ("x", "X") or word.text in TICKS:
                states[box] = TICKED
            elif any(map(str.isalnum, word.text)):
                del states[box]
            elif word.text == "☐":
                states[box] = word.text
    kept = [word for word, indexes in zip(words, holding, strict=True) if all(boxes[n] not in states for n in indexes)]
    return kept + [Word(box, int(box.width + box.height), state, source) for box, state in states.items()]


def join_comb_fields(words: Sequence[Word], rules: Rules, glyph: float) -> tuple[list[Word], Rules]:
    """Joins characters in a row of small, equal boxes into one word. A table's rules, which are longer, do not."""
    dividers = [rule for rule in rules.vertical if rule.height < (MAX_COMB_PITCH + 1) * glyph]
    combs = _find_combs(words, dividers, glyph) if dividers else []
    taken, joined = {word for comb in combs for word in comb}, [merge_words(comb, "") for comb in combs]
    words = [word for word in words if word not in taken] + joined
    inner = _dividers_inside_words(words, dividers, glyph)
    return words, replace(rules, vertical=tuple(rule for rule in rules.vertical if rule not in inner))


def _dividers_inside_words(words: Sequence[Word], dividers: list[Box], glyph: float) -> set[Box]:
    """Returns the comb dividers that run through one word, whether it was joined here or came from a widget."""
    holding = containing_boxes([word.box.grown(0, glyph) for word in words], dividers)
    counts = np.bincount([n for indexes in holding for n in indexes], minlength=len(words))
    is_comb = counts >= MIN_COMB_CHARACTERS - 1
    return {rule for rule, indexes in zip(dividers, holding, strict=True) if any(is_comb[indexes])}


def _find_combs(words: Sequence[Word], dividers: Sequence[Box], glyph: float) -> list[list[Word]]:
    singles = [word for word in words if len(word.text) == 1 and word.text.isalnum() and not word.angle]
    combs: list[list[Word]] = []
    for line in group_into_lines(singles, lambda word: word.box):
        combs.append(line[:1])
        for a, b in pairwise(line):
            between = Box(a.box.x1, a.box.y0, b.box.x0, a.box.y1 + glyph / 2)
            pitch = b.box.cx - a.box.cx
            is_even = len(combs[-1]) < 2 or abs(pitch / (a.box.cx - combs[-1][-2].box.cx) - 1) < 0.25
            if pitch < MAX_COMB_PITCH * glyph and is_even and any(map(between.overlaps, dividers)):
                combs[-1].append(b)
            else:
                combs.append([b])
    return [comb for comb in combs if len(comb) >= MIN_COMB_CHARACTERS]
