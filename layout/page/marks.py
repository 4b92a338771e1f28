"""What a page's drawing adds to its words: strikes, tick boxes and combs. Lengths are in glyph heights."""

import re
from collections.abc import Sequence
from dataclasses import replace
from itertools import pairwise

import cv2
import numpy as np

from layout.boxes import Box, holders, hull, lines
from layout.page.rendered import Pixels, Rules, Word, WordSource
from layout.page.superscripts import raised
from layout.page.ticks import TICKED, TICKS
from layout.page.words import as_one

OVERSHOOT = 1.5  # by which a strike may run past its words; a longer line is a rule that the text has slipped onto
LEAST_COMB, WIDEST_TOOTH = 4, 3.2  # its characters, and the width of the box for each
_JOINING_BARS = "4AHeft"  # side by side on a scan, their bars run together
_BARRED = re.compile("[\u0590-\u1cff\u2e80-\ud7ff]")  # scripts whose letters have a bar of their own


def with_strikes(words: Sequence[Word], ink: Pixels, rules: Rules, glyph: float) -> tuple[list[Word], Rules]:
    """`ink` has no letters of the text layer in it. A strike is not one of the rules."""
    crossed = [word for word in words if not word.angle and not _BARRED.search(word.text) and _is_crossed(word, ink)]
    struck, strikes = _strikes(crossed, rules, glyph)
    words = [replace(word, style=replace(word.style, struck=True)) if word in struck else word for word in words]
    return words, replace(rules, horizontal=tuple(rule for rule in rules.horizontal if rule not in strikes))


def _strikes(crossed: list[Word], rules: Rules, glyph: float) -> tuple[set[Word], set[Box]]:
    """The words whose line ends with them, unlike a table's rule, and those lines."""
    struck, strikes = set[Word](), set[Box]()
    for line in lines(crossed, lambda word: word.box):
        for word in line:
            through = [rule for rule in rules.horizontal if word.box.grown(0, -word.box.height / 4).overlaps(rule)]
            reach = hull(other.box for other in line).grown(OVERSHOOT * glyph, 0)
            if all(reach.x0 < rule.x0 and rule.x1 < reach.x1 for rule in through):
                struck.add(word)
                strikes.update(through)
    return struck, strikes


def _is_crossed(word: Word, ink: Pixels) -> bool:
    box = word.box
    if sum(map(str.isalnum, word.text)) < (1 if word.source == "text_layer" else 2) or box.height < 6:
        return False
    if word.source == "ocr" and not word.text.strip(_JOINING_BARS):
        return False
    area = ink[box.pixels]
    if not area.any():
        return False
    filled = cv2.dilate(area, np.ones((2, 1), np.uint8)).mean(axis=1)
    rows = np.flatnonzero(filled == 1)
    if not (0 < len(rows) < 0.25 * len(area) + 2 and rows[0] > 0.22 * len(area) and rows[-1] < 0.78 * len(area)):
        return False
    return bool(filled[[max(0, rows[0] - 2), min(len(area) - 1, rows[-1] + 2)]].max() < 0.75)  # or it is heavy type


def with_footnote_marks(words: Sequence[Word]) -> list[Word]:
    """Small digits that stand a little apart after a word, and above its baseline, are raised too."""
    small = [word for word in words if len(word.text) < 3 and word.text.isdecimal() and not word.angle]
    after = [
        word.box._replace(x0=word.box.x1, x1=word.box.x1 + 1.5 * word.style.size).grown(0, 0.2 * word.box.height)
        for word in words
    ]
    marks = set()
    for word, over in zip(small, holders(after, [word.box for word in small]), strict=True):
        if any(_is_raised_after(word, words[n]) for n in over):
            marks.add(word)
    return [replace(word, text=raised(word.text)) if word in marks else word for word in words]


def _is_raised_after(word: Word, host: Word) -> bool:
    is_smaller = word.box.height < 0.8 * host.box.height and word.style.size < 0.85 * host.style.size
    is_higher = word.box.y1 < host.box.y1 - 0.25 * host.box.height
    return is_smaller and is_higher and any(map(str.isalnum, host.text))


def with_ticks(words: Sequence[Word], ticks: dict[Box, str], source: WordSource) -> list[Word]:
    """Each drawn tick box becomes a word, in place of the X in it. A box with other writing in it is only a frame."""
    boxes, states = list(ticks), dict(ticks)
    holding = holders(boxes, [word.box for word in words])
    for word, over in zip(words, holding, strict=True):
        for box in (boxes[n] for n in over if boxes[n] in states):
            if word.text in ("x", "X") or word.text in TICKS:
                states[box] = TICKED
            elif any(map(str.isalnum, word.text)):
                del states[box]
            elif word.text == "☐":
                states[box] = word.text
    kept = [word for word, over in zip(words, holding, strict=True) if not any(boxes[n] in states for n in over)]
    return kept + [Word(box, int(box.width + box.height), state, source) for box, state in states.items()]


def with_combs(words: Sequence[Word], rules: Rules, glyph: float) -> tuple[list[Word], Rules]:
    """Characters in a row of small, equal boxes are one word. In a table, the uprights go on to the next row."""
    teeth = [rule for rule in rules.vertical if rule.height < (WIDEST_TOOTH + 1) * glyph]
    combs = _combs(words, teeth, glyph) if teeth else []
    taken, joined = {word for comb in combs for word in comb}, [as_one(comb, "") for comb in combs]
    words = [word for word in words if word not in taken] + joined
    inner = _inner_teeth(words, teeth, glyph)
    return words, replace(rules, vertical=tuple(rule for rule in rules.vertical if rule not in inner))


def _inner_teeth(words: Sequence[Word], teeth: list[Box], glyph: float) -> set[Box]:
    """Those that run through one word, be it joined here or a comb field's, which is whole already."""
    holding = holders([word.box.grown(0, glyph) for word in words], teeth)
    counts = np.bincount([n for over in holding for n in over], minlength=len(words))
    return {tooth for tooth, over in zip(teeth, holding, strict=True) if any(counts[over] >= LEAST_COMB - 1)}


def _combs(words: Sequence[Word], teeth: Sequence[Box], glyph: float) -> list[list[Word]]:
    singles = [word for word in words if len(word.text) == 1 and word.text.isalnum() and not word.angle]
    combs: list[list[Word]] = []
    for line in lines(singles, lambda word: word.box):
        combs.append(line[:1])
        for a, b in pairwise(line):
            between = Box(a.box.x1, a.box.y0, b.box.x0, a.box.y1 + glyph / 2)
            pitch = b.box.cx - a.box.cx
            is_even = len(combs[-1]) < 2 or abs(pitch / (a.box.cx - combs[-1][-2].box.cx) - 1) < 0.25
            if pitch < WIDEST_TOOTH * glyph and is_even and any(map(between.overlaps, teeth)):
                combs[-1].append(b)
            else:
                combs.append([b])
    return [comb for comb in combs if len(comb) >= LEAST_COMB]
