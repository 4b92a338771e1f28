"""Reads exactly a figure that OCR has only drafted, and that no model's answer has confirmed."""

import re
from dataclasses import replace

from layout.answers.matching.normalization import numbers_differ
from layout.page.line_ink import crop_line_ink
from layout.page.rendered import Pixels, Word
from layout.page.text_lines import TextLine
from workers.render.ocr.characters import DASHES
from workers.render.ocr.words import read_line

_SEPARATOR = re.compile(r"(?<=\d)[.,](?=\d)")
_DASH = re.compile(f"[{DASHES}]")


def check_draft(word: Word, grey: Pixels, glyph: float) -> Word:
    """Returns the word, marked unsure if an exact reading contradicts it."""
    parts = read_line(crop_line_ink(TextLine.around(word.box), grey), glyph)
    if not _contradicts(exact := " ".join(part.text for part in parts if part.text), word.text):
        return replace(word, is_draft=False)
    return replace(word, is_draft=False, unsure=True, other_text=exact or None)


def _contradicts(exact: str, draft: str) -> bool:
    """Returns whether the exact reading has other digits, or a sign or a separator that the draft lacks.

    One that only the draft has does not count, since a faint point is often lost when a word is read alone.
    """
    exact, draft = (_DASH.sub("-", text.replace(" ", "")) for text in (exact, draft))
    if len(_SEPARATOR.findall(exact)) < len(_SEPARATOR.findall(draft)):
        exact, draft = _SEPARATOR.sub("", exact), _SEPARATOR.sub("", draft)
    return numbers_differ(draft, exact)
