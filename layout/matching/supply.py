"""Writing that no model has read, taken from the text layer or OCR, and grouped as the page's zones say."""

from collections import defaultdict
from collections.abc import Collection, Iterator, Sequence

import numpy as np

from layout.boxes import holders, hull, spans, touching
from layout.dialects.answer import Entry
from layout.matching.readings import Fragment, Passage, Reading, in_reading_order
from layout.page.sheet import Word
from layout.page.words import by_phrase
from layout.page.zones import Zone

PARAGRAPH_GAP, LINE_GAP = 2.5, 0.8  # times the height of its words
LINE_WORDS = 5  # in a line of prose


def passages(words: Sequence[Word], zones: Sequence[Zone], answer: int) -> Iterator[Passage]:
    """As paragraphs, from which the tables later take their words. Words in no zone of text go by their lines."""
    zones = sorted((zone for zone in zones if zone.kind not in ("table", "picture")), key=lambda zone: zone.box.area)
    shares: dict[Zone | None, list[Word]] = defaultdict(list)
    for word, over in zip(words, holders([zone.box for zone in zones], [word.box for word in words]), strict=True):
        shares[zones[over[0]] if over else None].append(word)
    for zone, inside in shares.items():
        for part in _paragraphs(inside) if zone else _loose_paragraphs(inside):
            yield Passage(zone.kind if zone else "text", None, answer, False, [], [fragment_of(part, Entry())], True)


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


def _loose_paragraphs(words: Sequence[Word]) -> list[list[Word]]:
    """Each phrase is one, but long ones that stand close under one another are the lines of one."""
    phrases = by_phrase(words)
    long = [phrase for phrase in phrases if len(phrase) >= LINE_WORDS]
    gap = LINE_GAP * float(np.median([word.box.height for word in words]))
    groups = touching([hull(word.box for word in phrase) for phrase in long], 0, gap)
    return [[word for n in group for word in long[n]] for group in groups] + [p for p in phrases if len(p) < LINE_WORDS]


def _letters(text: str) -> str:
    return "".join(filter(str.isalnum, text)).casefold()


def fragment_of(words: Sequence[Word], entry: Entry) -> Fragment:
    ordered = in_reading_order(words, lambda word: word)
    return Fragment(entry, [Reading((word,), f"{word.text} ", source=word.source or "ocr") for word in ordered])
