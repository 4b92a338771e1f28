"""From phrases to words, split and labelled by a second reading of the page."""

import re
from collections import defaultdict
from collections.abc import Iterable, Sequence
from itertools import groupby
from typing import NamedTuple

import numpy as np

from layout.boxes import Box, holders, hull, spans
from layout.page.direction import as_read
from layout.page.ink import FAINTEST_SHADE
from layout.page.phrases import Blob, Phrase
from layout.page.sheet import Pixels, Rules, Witness, Word
from layout.page.ticks import TICKS

LEAST_INK = 0.05  # of a label's box
SOLID = 0.75  # of its box in ink: a bar or a bullet
WORD_GAP = 0.3  # of the line's height
SMALLEST_WORD = 1.3  # glyphs wide
_SAME_SEPARATORS = re.compile(r"(\D?\d{1,3})([.,])(\d{3})\2(\d\d\D?)")


class Label(NamedTuple):
    """A word as a text layer or OCR gives it."""

    box: Box
    text: str
    witness: Witness
    font: str = ""
    turns: int = 0  # quarters clockwise from upright
    line: int = -1  # the words of one line of a text layer share this


Groups = dict[Label | None, list[Blob]]  # a phrase's blobs, by the label that they lie under


def label_blobs(phrases: Sequence[Phrase], labels: Sequence[Label]) -> list[Groups]:
    """A label with no ink is left out. Of two in one place, the later was drawn over the earlier."""
    blobs = [blob.box for phrase in phrases for blob in phrase.blobs]
    holding = iter(holders([label.box.grown(2, 0) for label in labels], blobs))
    found = []
    for phrase in phrases:
        groups: dict[int, list[Blob]] = defaultdict(list)
        for blob, over in zip(phrase.blobs, holding, strict=False):
            if len(over) > 1:
                over = [_nearest(blob.box, over, labels)]
            groups[over[0] if over else -1].append(blob)
        found.append({labels[n] if n >= 0 else None: under for n, under in groups.items()})
    return found


def overlooked(image: Pixels, phrases: Sequence[Phrase], labels: Iterable[Label], rules: Rules) -> list[Blob]:
    """Of a text layer's words that have no blobs, those that show: too pale, small or large to be found as ink."""
    if not (labels := [label for label in labels if any(map(str.isalnum, label.text))]):
        return []
    accounted = np.zeros(image.shape[:2], bool)
    for box in (*rules.horizontal, *rules.vertical, *(phrase.box for phrase in phrases)):
        accounted[box.grown(2, 2).pixels] = True
    missed = []
    for label in labels:
        rows, columns = label.box.pixels
        if (area := image[rows, columns]).size:
            differs = np.abs(area - np.median(area, axis=(0, 1))).max(axis=2) > FAINTEST_SHADE
            ys, xs = np.nonzero(differs & ~accounted[rows, columns])
            if len(ys) > LEAST_INK * differs.size:
                ys, xs = ys + rows.start, xs + columns.start
                missed.append(
                    Blob(Box(int(xs.min()), int(ys.min()), int(xs.max()) + 1, int(ys.max()) + 1), len(ys), False)
                )
    return missed


def with_ticks(phrases: Sequence[Phrase], labels: Sequence[Label]) -> list[Label]:
    """Label each tick box by its state, in place of the X in it. A box with other writing in it is only a frame."""
    boxes = [phrase for phrase in phrases if phrase.tick]
    witness: Witness = "text_layer" if labels else "ocr"  # a PDF that has its own text draws its boxes exactly
    replaced, added = set[Label](), []
    for phrase, groups in zip(boxes, label_blobs(boxes, labels) if boxes else (), strict=True):
        over = list(filter(None, groups))
        if not any(character.isalnum() and character not in "xX" for label in over for character in label.text):
            replaced.update(over)
            added.append(Label(phrase.box, phrase.tick, witness))
    return [label for label in labels if label not in replaced] + added


def make_words(phrases: Sequence[Phrase], labelled: Sequence[Groups], glyph: float) -> tuple[Word, ...]:
    """A label whose ink fell into several phrases becomes one word, in the longest of them."""
    pairs = sorted(zip(phrases, labelled, strict=True), key=lambda pair: -len(pair[0].blobs))
    inks: dict[Label, list[Blob]] = defaultdict(list)
    home: dict[Label, int] = {}
    for number, (_, groups) in enumerate(pairs):
        for label in filter(None, groups):
            inks[label] += groups[label]
            home.setdefault(label, number)
    words = []
    for number, (phrase, groups) in sorted(enumerate(pairs), key=lambda item: (item[1][0].box.cy, item[1][0].box.x0)):
        line = [_labelled(number, label, inks[label]) for label in groups if label and home[label] == number]
        runs = _split_at_gaps(groups.get(None, []))
        line += [_blind(number, run, glyph, phrase.legible, among_text=bool(line)) for run in runs]
        words += as_read(sorted(line, key=lambda word: word.box.x0), lambda word: word.text)
    return tuple(words)


def by_phrase(words: Iterable[Word]) -> list[list[Word]]:
    """`words`, which are in a sheet's order, grouped into their phrases."""
    return [list(group) for _, group in groupby(words, lambda word: word.phrase)]


def _nearest(blob: Box, over: list[int], labels: Sequence[Label]) -> int:
    def distance(index: int) -> tuple[float, bool, int]:
        box = labels[index].box
        return round(abs(box.cy - blob.cy), 1), not box.holds(blob), -index

    return min(over, key=distance)


def _split_at_gaps(found: list[Blob]) -> list[list[Blob]]:
    if not found:
        return []
    gap = WORD_GAP * hull(blob.box for blob in found).height
    runs = spans(((blob.box.x0, blob.box.x1) for blob in found), gap)
    return [[blob for blob in found if start <= blob.box.x0 < end] for start, end in runs]


def _labelled(phrase: int, label: Label, found: list[Blob]) -> Word:
    box, ink = hull(blob.box for blob in found), sum(blob.ink for blob in found)
    text = _with_true_separators(label.text, found, box) if label.witness == "ocr" else label.text
    return Word(box, ink, phrase, text, label.witness, mark=not any(c.isalnum() or c in TICKS for c in text))


def _with_true_separators(text: str, found: list[Blob], box: Box) -> str:
    """No amount is written 4.484.83. Where OCR says so, a mark that is clearly the taller of the two is a comma."""
    marks = sorted(blob.box for blob in found if blob.box.y0 > box.cy)
    if not (match := _SAME_SEPARATORS.fullmatch(text)) or len(marks) != 2:
        return text
    first, second = (mark.height for mark in marks)
    if abs(first - second) <= 0.2 * max(first, second):
        return text
    return match.expand(r"\1,\3.\4" if first > second else r"\1.\3,\4")


def _blind(phrase: int, found: list[Blob], glyph: float, legible: bool, among_text: bool) -> Word:
    """Ink with no second reading. It is writing, unless flat, solid, or a small sign that is no digit or tick."""
    box, ink = hull(blob.box for blob in found), sum(blob.ink for blob in found)
    flat = max(blob.box.height for blob in found) < 0.6 * glyph
    digit = not among_text and box.height >= 0.8 * glyph and 0.3 < box.width / box.height < 0.8
    tick = box.height >= 1.1 * glyph and 0.8 <= box.width / box.height < 1.25 and not found[0].hollow
    sign = box.width < max(SMALLEST_WORD * glyph, 1.2 * box.height) and len(found) <= 2 and not (digit or tick)
    return Word(box, ink, phrase, mark=flat or sign or ink > SOLID * box.area or not legible)
