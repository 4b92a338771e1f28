"""Ink that the detector passed over, such as a lone digit or a dash. It counts only if it reads surely."""

from collections.abc import Iterator, Sequence

import numpy as np

from layout.boxes import holders
from layout.page.line_ink import is_lone_dash
from layout.page.phrases import Phrase, find_phrases
from layout.page.pictures import is_bar, looks_written
from layout.page.rendered import SURE, Style, Word
from layout.page.scripts import FOREIGN_PAGE, without_debris
from layout.page.text_lines import TextLine
from layout.page.ticks import TICKED
from workers.render.ocr.networks import recognise
from workers.render.ocr.surface import Surface
from workers.render.ocr.words import CAPITAL

DASH = 0.95  # the confidence of one that is told by its shape


def missed_words(surface: Surface, words: Sequence[Word]) -> Iterator[Word]:
    """The ink that no legible word covers, read phrase by phrase."""
    glyph, legible = surface.glyph, [word for word in words if word.text]
    rest = surface.writing.outside([word.box.grown(2, 2) for word in legible])
    phrases = find_phrases(rest, surface.rules, glyph)
    illegible = [word for word in words if not word.text]
    darkest = np.median([surface.grey[word.box.pixels].min(initial=255) for word in legible] or [0])
    is_foreign = sum(not word.mark for word in illegible) > FOREIGN_PAGE * len(legible) + 2
    known = holders([word.box.grown(2, 2) for word in illegible], [phrase.box for phrase in phrases])
    for phrase, over in zip(phrases, known, strict=True):
        box, ink = phrase.box, sum(blob.ink for blob in phrase.blobs)
        if found := [] if over and is_foreign else _sure_words(phrase, surface):
            yield from found
        elif is_lone_dash(box, ink, glyph) and surface.grey[box.pixels].min() < (darkest + 255) / 2:
            yield Word(box, ink, "-", "ocr", confidence=DASH)  # a minus, or a dash for no amount
        elif not over:
            yield Word(box, ink, mark=not looks_written(phrase, rest.mask, glyph))


def _sure_words(phrase: Phrase, surface: Surface) -> list[Word]:
    """Its words, if nearly all read surely."""
    has_size = 0.45 * surface.glyph < phrase.box.height < 6 * surface.glyph
    if not (phrase.legible and has_size) or all(is_bar(*blob) for blob in phrase.blobs):
        return []
    found = without_debris([surface.read(TextLine.around(phrase.box))])[0]
    sure = sum(word.is_sure for word in found)
    return found if sure == len(found) or sure >= max(3, 0.7 * len(found)) else []


def boxed_words(surface: Surface) -> Iterator[Word]:
    """What seems to be the mark in a tick box may be a digit or a letter in a frame."""
    for frame in (frame for frame, state in surface.writing.ticks.items() if state == TICKED):
        box = frame.grown(-0.16 * frame.width, -0.16 * frame.height)
        inside = surface.grey[box.pixels]
        found = recognise(np.pad(inside, len(inside) // 5, constant_values=int(inside.max())))
        found = [one for one in found if one.text != " "]
        text, confidence = "".join(one.text for one in found), min((one.confidence for one in found), default=0)
        if text.isascii() and text.isalnum() and text not in "xXvVyY" and confidence > SURE:
            yield Word(box, int(box.width), text, "ocr", Style(surface.glyph / CAPITAL), confidence)
