"""From phrases to words, split and labelled by a second reading of the page."""

import unicodedata
from collections import defaultdict
from collections.abc import Iterable, Sequence
from itertools import groupby
from typing import NamedTuple

import numpy as np
import shapely

from layout.boxes import Box, hull, spans
from layout.page.ink import FAINTEST_SHADE
from layout.page.phrases import Blob, Phrase
from layout.page.sheet import Pixels, Rules, Witness, Word
from layout.page.ticks import TICKS

LEAST_INK = 0.05  # of a label's box
SOLID = 0.75  # of its box in ink: a bar or a bullet
WORD_GAP = 0.3  # of the line's height
SMALLEST_WORD = 1.3  # glyphs wide


class Label(NamedTuple):
    """A word as a text layer or OCR gives it."""

    box: Box
    text: str
    witness: Witness


def label_blobs(phrases: Sequence[Phrase], labels: Sequence[Label]) -> list[dict[Label | None, list[Blob]]]:
    """For each phrase, its blobs by the label that they lie under. A label with no ink is left out."""
    tree = shapely.STRtree([shapely.box(*label.box) for label in labels])
    found = []
    for phrase in phrases:
        near = [labels[index] for index in tree.query(shapely.box(*phrase.box)).tolist()]
        groups: dict[Label | None, list[Blob]] = defaultdict(list)
        for blob in phrase.blobs:
            over = [label for label in near if label.box.grown(2, 0).holds(blob.box)]
            groups[min(over, key=lambda label: abs(label.box.cy - blob.box.cy), default=None)].append(blob)
        found.append(dict(groups))
    return found


def overlooked(image: Pixels, phrases: Sequence[Phrase], labels: Sequence[Label], rules: Rules) -> list[Blob]:
    """Words of a text layer that show on the page, but are too pale, small or large to be found as ink."""
    found = {label for groups in label_blobs(phrases, labels) for label in groups}
    accounted = np.zeros(image.shape[:2], bool)
    for box in (*rules.horizontal, *rules.vertical, *(phrase.box for phrase in phrases)):
        accounted[box.grown(2, 2).pixels] = True
    missed = []
    for label in labels:
        rows, columns = label.box.pixels
        if label not in found and any(map(str.isalnum, label.text)) and (area := image[rows, columns]).size:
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
    labels = list(labels)
    for phrase, groups in zip(boxes, label_blobs(boxes, labels), strict=True):
        over = list(filter(None, groups))
        if not any(character.isalnum() and character not in "xX" for label in over for character in label.text):
            labels = [label for label in labels if label not in over]
            labels.append(Label(phrase.box, phrase.tick, witness))
    return labels


def make_words(phrases: Sequence[Phrase], labels: Sequence[Label], glyph: float) -> tuple[Word, ...]:
    """A label whose ink fell into several phrases becomes one word, in the longest of them."""
    phrases = sorted(phrases, key=lambda phrase: -len(phrase.blobs))
    labelled = label_blobs(phrases, labels)
    inks: dict[Label, list[Blob]] = defaultdict(list)
    home: dict[Label, int] = {}
    for number, groups in enumerate(labelled):
        for label in filter(None, groups):
            inks[label] += groups[label]
            home.setdefault(label, number)
    words = []
    for number, phrase in sorted(enumerate(phrases), key=lambda pair: (pair[1].box.cy, pair[1].box.x0)):
        line = [_labelled(number, label, inks[label]) for label in labelled[number] if label and home[label] == number]
        runs = _split_at_gaps(labelled[number].get(None, []))
        line += [_blind(number, run, glyph, phrase.legible, among_text=bool(line)) for run in runs]
        backwards = is_right_to_left("".join(word.text for word in line))
        words += sorted(line, key=lambda word: word.box.x0, reverse=backwards)
    return tuple(words)


def by_phrase(words: Iterable[Word]) -> list[list[Word]]:
    """`words`, which are in a sheet's order, grouped into their phrases."""
    return [list(group) for _, group in groupby(words, lambda word: word.phrase)]


def is_right_to_left(text: str) -> bool:
    directions = [unicodedata.bidirectional(character) for character in text]
    return directions.count("R") + directions.count("AL") > directions.count("L")


def _split_at_gaps(found: list[Blob]) -> list[list[Blob]]:
    if not found:
        return []
    gap = WORD_GAP * hull(blob.box for blob in found).height
    runs = spans(((blob.box.x0, blob.box.x1) for blob in found), gap)
    return [[blob for blob in found if start <= blob.box.x0 < end] for start, end in runs]


def _labelled(phrase: int, label: Label, found: list[Blob]) -> Word:
    box, ink = hull(blob.box for blob in found), sum(blob.ink for blob in found)
    return Word(
        box, ink, phrase, label.text, label.witness, mark=not any(c.isalnum() or c in TICKS for c in label.text)
    )


def _blind(phrase: int, found: list[Blob], glyph: float, legible: bool, among_text: bool) -> Word:
    """Ink with no second reading. It is writing, unless flat, solid, or a small sign that is no digit or tick."""
    box, ink = hull(blob.box for blob in found), sum(blob.ink for blob in found)
    flat = max(blob.box.height for blob in found) < 0.6 * glyph
    digit = not among_text and box.height >= 0.8 * glyph and 0.3 < box.width / box.height < 0.8
    tick = box.height >= 1.1 * glyph and 0.8 <= box.width / box.height < 1.25 and not found[0].hollow
    sign = box.width < max(SMALLEST_WORD * glyph, 1.2 * box.height) and len(found) <= 2 and not (digit or tick)
    return Word(box, ink, phrase, mark=flat or sign or ink > SOLID * box.area or not legible)
