"""Writing that no model has read, taken from the text layer or OCR, and grouped as the page's zones say."""

from collections import defaultdict
from collections.abc import Collection, Iterator, Sequence

import numpy as np

from layout.answers.dialects.answer import Entry
from layout.answers.matching.ledger import Ledger
from layout.answers.matching.omissions import are_strays, furniture
from layout.answers.matching.pictures import is_picture
from layout.answers.matching.readings import Fragment, Passage, Reading, in_reading_order
from layout.boxes import Box, holders, hull, spans, touching
from layout.page.rendered import Word
from layout.page.ticks import EMPTY
from layout.page.words import by_phrase
from layout.page.zones import Zone

PARAGRAPH_GAP, LINE_GAP = 2.5, 0.8  # times the height of its words
LOOSE_PHRASES = 4  # unread outside ruled tables: with fewer, the layout model is not asked
LINE_WORDS = 5  # in a line of prose


def lacks_only_strays(ledger: Ledger) -> bool:
    """Whether the text layer or OCR can supply all that is wanted, so that another request would gain nothing."""
    return (
        ledger.corrects and len(unread := ledger.unread) == len(ledger.wanted) and are_strays(ledger.rendered, unread)
    )


def can_supply_the_rest(ledger: Ledger) -> bool:
    """Returns whether the text layer or a confident OCR has every word that is unread or in dispute."""
    return ledger.corrects and all(word.source == "text_layer" or word.is_sure for word in ledger.wanted)


def has_loose_writing(ledger: Ledger) -> bool:
    """Whether enough is unread, outside ruled tables, to be worth finding its tables and paragraphs."""
    loose = (word for word in ledger.unread if not any(grid.box.holds(word.box) for grid in ledger.grids))
    return len({word.phrase for word in loose if word.text}) >= LOOSE_PHRASES


def take_the_rest(ledger: Ledger, zones: Sequence[Zone]) -> None:
    """Take what is still unread from the text layer or OCR, the labels in pictures too."""
    is_all, ledger.answers = not ledger.passages, ledger.answers + 1
    ledger.had_only_strays = lacks_only_strays(ledger)
    ledger.said.update(_already_said(ledger.unread, set(ledger.readings.values()), ledger.rendered.glyph))
    ledger.excused = {word for word in ledger.excused if word.mark or not word.text}
    ledger.excused |= ledger.said
    ledger.zones = zones
    _take_words(ledger, _open_words(ledger, is_all))
    _take_pictures(ledger, _pictures_among(zones, ledger) if is_all else [])


def _open_words(ledger: Ledger, is_all: bool) -> list[Word]:
    """After a model, a mark is taken only with its phrase."""
    unread = [word for word in ledger.open if word.text and not word.overlay and word not in ledger.readings]
    phrases = {word.phrase for word in unread if not word.mark}
    return [w for w in unread if w.phrase in phrases or w.text == EMPTY or (is_all and w.text.strip("._"))]


def _take_words(ledger: Ledger, words: Sequence[Word]) -> None:
    margins = furniture(ledger.rendered, set(ledger.unread))
    for passage in _passages(words, ledger.zones, ledger.answers):
        if all(word in margins or word.mark for word in passage.fragments[0].words) and margins:
            passage.kind = "furniture"
        ledger.passages.append(passage)
        ledger.readings.update((r.words[0], r) for fragment in passage.fragments for r in fragment.readings)


def _pictures_among(zones: Sequence[Zone], ledger: Ledger) -> list[Box]:
    tables = [zone.box for zone in zones if zone.kind == "table"]
    boxes = [zone.box for zone in zones if zone.kind == "picture" and not any(one.holds(zone.box) for one in tables)]
    return [box for box in boxes if is_picture(box, ledger.rendered, (), ledger.readings)]


def _take_pictures(ledger: Ledger, boxes: Sequence[Box]) -> None:
    """These, and the page's drawings that were not read as handwriting."""
    written = [one.box for p in ledger.passages for one in p.fragments if any(r.stands for r in one.readings)]
    for box in (*boxes, *(box for box in ledger.rendered.pictures if not any(one.holds(box) for one in written))):
        if not any(p.kind == "picture" and p.box and p.box.holds(box) for p in ledger.passages):
            ledger.passages.append(Passage("picture", box, ledger.answers, False, [], supplied=True))


def _passages(words: Sequence[Word], zones: Sequence[Zone], answer: int) -> Iterator[Passage]:
    """As paragraphs, from which the tables later take their words. Words in no zone of text go by their lines."""
    zones = sorted((zone for zone in zones if zone.kind not in ("table", "picture")), key=lambda zone: zone.box.area)
    shares: dict[Zone | None, list[Word]] = defaultdict(list)
    for word, over in zip(words, holders([zone.box for zone in zones], [word.box for word in words]), strict=True):
        shares[zones[over[0]] if over else None].append(word)
    for zone, inside in shares.items():
        for part in _paragraphs(inside) if zone else _loose_paragraphs(inside):
            yield Passage(zone.kind if zone else "text", None, answer, False, [], [fragment_of(part, Entry())], True)


def _already_said(words: Sequence[Word], readings: Collection[Reading], glyph: float) -> Iterator[Word]:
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
