"""Writing that no model has read, taken from the text layer or OCR, and grouped as the page's zones say."""

from collections import defaultdict
from collections.abc import Collection, Iterator, Sequence
from itertools import pairwise

import numpy as np
from numpy.typing import NDArray

from layout.boxes import Box, holders, sides, spans
from layout.dialects.answer import Entry
from layout.matching.readings import Fragment, Passage, Reading, in_reading_order
from layout.page.amounts import amount_tables
from layout.page.grids import Slot
from layout.page.sheet import Word
from layout.page.words import by_phrase
from layout.page.zones import Zone

SPACE = 0.8  # glyphs
PARAGRAPH_GAP = 2.5  # times the height of its words


def passages(words: Sequence[Word], zones: Sequence[Zone], answer: int, glyph: float) -> Iterator[Passage]:
    """Tables choose their words first. A word in no zone goes with its phrase."""
    left = dict.fromkeys(words)

    def take(box: Box) -> list[Word]:
        inside = [word for word in left if box.holds(word.box)]
        for word in inside:
            del left[word]
        return inside

    zones = sorted(zones, key=lambda zone: zone.box.area)
    for zone in zones:
        if zone.kind == "table" and (inside := take(zone.box)):
            yield _table(zone, inside, answer, glyph)
    pictures = [zone.box for zone in zones if zone.kind == "picture"]
    for rows in amount_tables([word for word in left if not any(box.holds(word.box) for box in pictures)], glyph):
        cells = [(Entry("", n, col), phrase) for n, row in enumerate(rows) for col, phrase in enumerate(row)]
        for word in (word for _, phrase in cells for word in phrase):
            del left[word]
        yield Passage("table", None, answer, False, [], [fragment_of(phrase, entry) for entry, phrase in cells], True)
    for zone in zones:
        if zone.kind not in ("table", "picture") and (inside := take(zone.box)):
            for part in _paragraphs(inside):
                yield Passage(zone.kind, zone.box, answer, False, [], [fragment_of(part, Entry())], True)
    for phrase in by_phrase(list(left)):
        yield Passage("text", None, answer, False, [], [fragment_of(phrase, Entry())], True)


def already_said(words: Sequence[Word], readings: Collection[Reading], glyph: float) -> Iterator[Word]:
    """Pieces that OCR broke off a word which the model read whole. Supplying one would say it twice."""
    longer = [
        (r, seen) for r in readings if len(_letters(r.text)) > len(seen := "".join(_letters(w.text) for w in r.words))
    ]
    for word in words:
        for reading, seen in longer if word.text else ():
            whole = _letters(word.text) + seen if word.box.x0 < reading.box.x0 else seen + _letters(word.text)
            if whole == _letters(reading.text) and word.box.grown(2 * glyph, 0).overlaps(reading.box):
                yield word


def _paragraphs(words: Sequence[Word]) -> list[list[Word]]:
    """An analyser may take a column of labels, far apart, for one paragraph."""
    gap = PARAGRAPH_GAP * float(np.median([word.box.height for word in words]))
    found = spans((word.box[1::2] for word in words), gap)
    return [[word for word in words if top <= word.box.y0 <= bottom] for top, bottom in found]


def _letters(text: str) -> str:
    return "".join(filter(str.isalnum, text)).casefold()


def fragment_of(words: Sequence[Word], entry: Entry) -> Fragment:
    ordered = in_reading_order(words, lambda word: word)
    return Fragment(entry, [Reading((word,), f"{word.text} ", source=word.source or "ocr") for word in ordered])


def _table(zone: Zone, words: list[Word], answer: int, glyph: float) -> Passage:
    slots = dict(zone.cells)
    shares: dict[Slot, list[Word]] = defaultdict(list)
    listed, corners = list(slots), sides(slots.values())
    holding = dict(zip(words, holders(list(slots.values()), [word.box for word in words]), strict=True))
    for run in _runs(words, glyph):
        first, last = (listed[(holding[word] or [_nearest(corners, word.box)])[0]] for word in (run[0], run[-1]))
        shares[_spanning(first, last)] += run
    for wide in sorted(
        (slot for slot in shares if len(slot.places) > 1 or slot not in slots), key=lambda s: -s.col_span
    ):
        for slot in [slot for slot in shares if wide in shares and slot != wide and slot[:2] in wide.places]:
            shares[wide] += shares.pop(slot)
    taken = {place for slot in shares for place in slot.places}
    order = sorted([*shares, *(slot for slot in slots if taken.isdisjoint(slot.places))])
    entries = {slot: Entry("", *slot, header=slot.row < zone.header_rows) for slot in order}
    fragments = [fragment_of(shares[slot], entries[slot]) for slot in sorted(shares)]
    return Passage("table", zone.box, answer, False, list(entries.values()), fragments, True)


def _runs(words: list[Word], glyph: float) -> Iterator[list[Word]]:
    """Words that are only a space apart are in one cell, wherever an analyser drew its lines. Numbers need not be."""
    for phrase in by_phrase(words):
        run = phrase[:1]
        for a, b in pairwise(phrase):
            is_prose = all(any(map(str.isalpha, word.text)) for word in (a, b)) or b.text[:1].islower()
            if not is_prose or -a.box.x_overlap(b.box) > SPACE * glyph:
                yield run
                run = []
            run.append(b)
        yield run


def _spanning(a: Slot, b: Slot) -> Slot:
    start, end = min(a.col, b.col), max(a.col + a.col_span, b.col + b.col_span)
    return a._replace(col=start, col_span=end - start)


def _nearest(cells: NDArray[np.float64], word: Box) -> int:
    middle = np.array([word.cx, word.cy])
    return int(np.maximum(cells[:, :2] - middle, middle - cells[:, 2:]).clip(0).sum(axis=1).argmin())
