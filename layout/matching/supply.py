"""Writing that no model has read, taken from the text layer or OCR, and grouped as the page's zones say."""

from collections import defaultdict
from collections.abc import Collection, Iterator, Sequence

import numpy as np

from layout.boxes import holders, spans
from layout.dialects.answer import Entry
from layout.matching.readings import Fragment, Passage, Reading, in_reading_order
from layout.page.sheet import Word
from layout.page.words import by_phrase
from layout.page.zones import Zone

PARAGRAPH_GAP = 2.5  # times the height of its words


def passages(words: Sequence[Word], zones: Sequence[Zone], answer: int) -> Iterator[Passage]:
    """As paragraphs, from which the tables later take their words. A word in no zone of text goes with its phrase."""
    zones = sorted((zone for zone in zones if zone.kind not in ("table", "picture")), key=lambda zone: zone.box.area)
    shares: dict[Zone | None, list[Word]] = defaultdict(list)
    for word, over in zip(words, holders([zone.box for zone in zones], [word.box for word in words]), strict=True):
        shares[zones[over[0]] if over else None].append(word)
    for zone, inside in shares.items():
        for part in _paragraphs(inside) if zone else by_phrase(inside):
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


def _letters(text: str) -> str:
    return "".join(filter(str.isalnum, text)).casefold()


def fragment_of(words: Sequence[Word], entry: Entry) -> Fragment:
    ordered = in_reading_order(words, lambda word: word)
    return Fragment(entry, [Reading((word,), f"{word.text} ", source=word.source or "ocr") for word in ordered])
