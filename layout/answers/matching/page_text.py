"""Fills in the writing that no model has read from the text layer or OCR, grouped by the page's zones."""

from collections import defaultdict
from collections.abc import Collection, Iterator, Sequence
from itertools import pairwise

import numpy as np

from layout.answers.dialects.answer import AnswerEntry
from layout.answers.matching.ledger import Ledger
from layout.answers.matching.omissions import are_minor_omissions, header_footer_words
from layout.answers.matching.pictures import is_picture
from layout.answers.matching.readings import Fragment, Passage, WordReading, in_reading_order
from layout.boxes import Box, bounding_box, containing_boxes, merge_intervals, nearby_groups
from layout.page.rendered import Word
from layout.page.ticks import EMPTY
from layout.page.words import by_phrase
from layout.page.zones import Zone

PARAGRAPH_GAP, LINE_GAP = 2.5, 0.8  # times the height of its words
COLUMN_GAP = 1.5  # between the vertical columns of a paragraph, in the size of their type
MIN_LOOSE_PHRASES = 4  # unread outside ruled tables: with fewer, the layout model is not asked
MIN_LINE_WORDS = 5  # in a line of prose


def has_only_minor_omissions(ledger: Ledger) -> bool:
    """Returns whether the text layer or OCR can supply all that is missing, so that a retry would gain nothing."""
    unread = ledger.unread
    return ledger.corrects and len(unread) == len(ledger.to_retry) and are_minor_omissions(ledger.rendered, unread)


def can_fill_from_page(ledger: Ledger) -> bool:
    """Returns whether the text layer or a confident OCR has every word that is unread or in dispute."""
    return ledger.corrects and all(word.source == "text_layer" or word.is_sure for word in ledger.to_retry)


def needs_layout_model(ledger: Ledger) -> bool:
    """Returns whether enough is unread, outside ruled tables, to be worth finding its tables and paragraphs."""
    loose = (word for word in ledger.unread if not any(grid.box.contains_centre(word.box) for grid in ledger.grids))
    return len({word.phrase for word in loose if word.text}) >= MIN_LOOSE_PHRASES


def fill_from_page(ledger: Ledger, zones: Sequence[Zone]) -> None:
    """Takes what is still unread from the text layer or OCR, including the labels in pictures."""
    had_no_answer, ledger.answers = not ledger.passages, ledger.answers + 1
    ledger.had_minor_omissions = has_only_minor_omissions(ledger)
    ledger.in_model_text.update(
        _parts_of_read_words(ledger.unread, set(ledger.readings.values()), ledger.rendered.glyph)
    )
    ledger.excused = {word for word in ledger.excused if word.mark or not word.text}
    ledger.excused |= ledger.in_model_text
    ledger.zones = zones
    _add_words(ledger, _words_to_add(ledger, had_no_answer))
    _add_pictures(ledger, _picture_zones(zones, ledger) if had_no_answer else [])


def _words_to_add(ledger: Ledger, had_no_answer: bool) -> list[Word]:
    """Returns the unread words that have text. After a model's answer, a mark is taken only with its phrase."""
    unread = [word for word in ledger.open if word.text and not word.overlay and word not in ledger.readings]
    phrases = {word.phrase for word in unread if not word.mark}
    return [w for w in unread if w.phrase in phrases or w.text == EMPTY or (had_no_answer and w.text.strip("._"))]


def _add_words(ledger: Ledger, words: Sequence[Word]) -> None:
    margins = header_footer_words(ledger.rendered, set(ledger.unread))
    for passage in _passages(words, ledger.zones, ledger.answers):
        if all(word in margins or word.mark for word in passage.fragments[0].words) and margins:
            passage.kind = "furniture"
        ledger.passages.append(passage)
        ledger.readings.update((r.words[0], r) for fragment in passage.fragments for r in fragment.readings)


def _picture_zones(zones: Sequence[Zone], ledger: Ledger) -> list[Box]:
    tables = [zone.box for zone in zones if zone.kind == "table"]
    boxes = [
        zone.box
        for zone in zones
        if zone.kind == "picture" and not any(box.contains_centre(zone.box) for box in tables)
    ]
    return [box for box in boxes if is_picture(box, ledger.rendered, (), ledger.readings)]


def _add_pictures(ledger: Ledger, boxes: Sequence[Box]) -> None:
    """Adds a picture for each box, and for each of the page's drawings that was not read as handwriting."""
    fragments = [fragment for passage in ledger.passages for fragment in passage.fragments]
    written = [fragment.box for fragment in fragments if any(reading.is_unverifiable for reading in fragment.readings)]
    for box in (
        *boxes,
        *(box for box in ledger.rendered.pictures if not any(area.contains_centre(box) for area in written)),
    ):
        if not ledger.has_picture_at(box):
            ledger.passages.append(Passage("picture", box, ledger.answers, False, [], from_page=True))


def _passages(words: Sequence[Word], zones: Sequence[Zone], answer: int) -> Iterator[Passage]:
    """Yields the words as paragraphs, from which tables later take theirs. Those in no zone are grouped by line."""
    zones = sorted((zone for zone in zones if zone.kind not in ("table", "picture")), key=lambda zone: zone.box.area)
    for part in _vertical_paragraphs([word for word in words if word.style.vertical]):
        yield Passage("text", None, answer, False, [], [fragment_from_words(part, AnswerEntry())], from_page=True)
    words = [word for word in words if not word.style.vertical]
    shares: dict[Zone | None, list[Word]] = defaultdict(list)
    for word, over in zip(
        words, containing_boxes([zone.box for zone in zones], [word.box for word in words]), strict=True
    ):
        shares[zones[over[0]] if over else None].append(word)
    for zone, inside in shares.items():
        for part in _split_at_gaps(inside) if zone else _loose_paragraphs(inside):
            fragment = fragment_from_words(part, AnswerEntry())
            yield Passage(zone.kind if zone else "text", None, answer, False, [], [fragment], from_page=True)


def _parts_of_read_words(words: Sequence[Word], readings: Collection[WordReading], glyph: float) -> Iterator[Word]:
    """Yields the pieces that OCR broke off words which the model read in full. Adding one would repeat it."""
    on_page = {reading: "".join(_letters(word.text) for word in reading.words) for reading in readings}
    longer = [(reading, letters) for reading, letters in on_page.items() if len(_letters(reading.text)) > len(letters)]
    for word in words:
        for reading, letters in longer if word.text else ():
            joined = _letters(word.text) + letters if word.box.x0 < reading.box.x0 else letters + _letters(word.text)
            if joined == _letters(reading.text) and word.box.grown(2 * glyph, 0).overlaps(reading.box):
                yield word


def _split_at_gaps(words: Sequence[Word]) -> list[list[Word]]:
    """Splits a zone's words at large vertical gaps: a layout model may take a column of labels for a paragraph."""
    gap = PARAGRAPH_GAP * float(np.median([word.box.height for word in words]))
    found = merge_intervals((word.box[1::2] for word in words), gap)
    return [[word for word in words if top <= word.box.y0 <= bottom] for top, bottom in found]


def _loose_paragraphs(words: Sequence[Word]) -> list[list[Word]]:
    """Makes each phrase a paragraph, but joins long phrases that stand close under one another."""
    phrases = by_phrase(words)
    long = [phrase for phrase in phrases if len(phrase) >= MIN_LINE_WORDS]
    gap = LINE_GAP * float(np.median([word.box.height for word in words]))
    groups = nearby_groups([bounding_box(word.box for word in phrase) for phrase in long], 0, gap)
    short = [phrase for phrase in phrases if len(phrase) < MIN_LINE_WORDS]
    return [[word for n in group for word in long[n]] for group in groups] + short


def _vertical_paragraphs(columns: Sequence[Word]) -> Iterator[list[Word]]:
    """Groups vertical columns of one size that stand side by side. One that is indented begins a paragraph."""
    for size in sorted({round(word.style.size) for word in columns}):
        own = [word for word in columns if round(word.style.size) == size]
        for group in nearby_groups([word.box for word in own], COLUMN_GAP * size, size / 2):
            block = sorted((own[n] for n in group), key=lambda word: -word.box.cx)
            top = min(word.box.y0 for word in block)
            starts = [n for n, word in enumerate(block) if not n or word.box.y0 > top + 0.8 * size]
            yield from (block[a:b] for a, b in pairwise([*starts, len(block)]))


def _letters(text: str) -> str:
    return "".join(filter(str.isalnum, text)).casefold()


def fragment_from_words(words: Sequence[Word], entry: AnswerEntry) -> Fragment:
    ordered = in_reading_order(words, lambda word: word)
    return Fragment(entry, [WordReading((word,), f"{word.text} ", source=word.source or "ocr") for word in ordered])
