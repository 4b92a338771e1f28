"""Reads ink that the detector missed, such as a lone digit or a dash. It counts only if OCR is sure of it."""

from collections.abc import Iterator, Sequence

import numpy as np

from layout.boxes import containing_boxes
from layout.page.line_ink import is_lone_dash
from layout.page.phrases import Phrase, find_phrases
from layout.page.pictures import is_bar, looks_written
from layout.page.rendered import SURE_CONFIDENCE, Style, Word
from layout.page.scripts import MAX_ILLEGIBLE_IN_PAGE, clear_unsupported_scripts
from layout.page.text_lines import TextLine
from layout.page.ticks import TICKED
from workers.render.ocr.networks import recognise
from workers.render.ocr.surface import Surface
from workers.render.ocr.words import CAP_HEIGHT

DASH_CONFIDENCE = 0.95  # for a dash that is recognised by its shape
MIN_CROWD, CROWD_REACH = 5, 6  # missed phrases, within that many glyph heights
SAMPLES, MIN_LEGIBLE_SHARE = 16, 0.25  # of a page's crowded phrases


def missed_words(surface: Surface, words: Sequence[Word]) -> Iterator[Word]:
    """Yields words for the ink that no legible word covers, read phrase by phrase."""
    glyph, legible = surface.glyph, [word for word in words if word.text]
    rest = surface.writing.outside([word.box.grown(2, 2) for word in legible])
    phrases = find_phrases(rest, surface.rules, glyph)
    illegible = [word for word in words if not word.text]
    darkest = np.median([surface.grey[word.box.pixels].min(initial=255) for word in legible] or [0])
    is_foreign = sum(not word.mark for word in illegible) > MAX_ILLEGIBLE_IN_PAGE * len(legible) + 2
    known = containing_boxes([word.box.grown(2, 2) for word in illegible], [phrase.box for phrase in phrases])
    hatching = _hatching(phrases, surface)
    for index, (phrase, covering) in enumerate(zip(phrases, known, strict=True)):
        box, ink = phrase.box, sum(blob.ink for blob in phrase.blobs)
        if found := [] if index in hatching or (covering and is_foreign) else _sure_words(phrase, surface):
            yield from found
        elif is_lone_dash(box, ink, glyph) and surface.grey[box.pixels].min() < (darkest + 255) / 2:
            yield Word(box, ink, "-", "ocr", confidence=DASH_CONFIDENCE)  # a minus, or a dash for no amount
        elif not covering:
            yield Word(box, ink, mark=not looks_written(phrase, rest.mask, glyph))


def _hatching(phrases: Sequence[Phrase], surface: Surface) -> set[int]:
    """Returns the indexes of the specks of a photo or an engraving: those of a crowd whose sample is not legible."""
    reach, boxes = CROWD_REACH * surface.glyph, [phrase.box for phrase in phrases]
    near = containing_boxes([box.grown(reach, reach) for box in boxes], boxes) if len(boxes) > 2 * SAMPLES else []
    crowded = [n for n, own in enumerate(near) if len(own) > MIN_CROWD and _may_be_read(phrases[n], surface.glyph)]
    if len(crowded) <= 2 * SAMPLES:
        return set()
    sample = crowded[:: len(crowded) // SAMPLES]
    legible = sum(bool(_sure_words(phrases[n], surface)) for n in sample)
    return set(crowded) if legible < MIN_LEGIBLE_SHARE * len(sample) else set()


def _may_be_read(phrase: Phrase, glyph: float) -> bool:
    has_size = 0.45 * glyph < phrase.box.height < 6 * glyph
    return bool(phrase.legible) and has_size and not all(is_bar(*blob) for blob in phrase.blobs)


def _sure_words(phrase: Phrase, surface: Surface) -> list[Word]:
    """Returns a phrase's words if OCR is sure of nearly all of them, and otherwise none."""
    if not _may_be_read(phrase, surface.glyph):
        return []
    words = clear_unsupported_scripts([surface.read(TextLine.around(phrase.box))])[0]
    sure = sum(word.is_sure for word in words)
    return words if sure == len(words) or sure >= max(3, 0.7 * len(words)) else []


def boxed_words(surface: Surface) -> Iterator[Word]:
    """Yields the digits and letters in frames that were taken for ticked boxes."""
    for frame in (frame for frame, state in surface.writing.ticks.items() if state == TICKED):
        box = frame.grown(-0.16 * frame.width, -0.16 * frame.height)
        inside = surface.grey[box.pixels]
        padded = np.pad(inside, len(inside) // 5, constant_values=int(inside.max()))
        chars = [char for char in recognise(padded) if char.text != " "]
        text = "".join(char.text for char in chars)
        confidence = min((char.confidence for char in chars), default=0)
        if text.isascii() and text.isalnum() and text not in "xXvVyY" and confidence > SURE_CONFIDENCE:
            yield Word(box, int(box.width), text, "ocr", Style(surface.glyph / CAP_HEIGHT), confidence)
