"""Reads exactly a figure that OCR has only drafted, and that no model's answer has confirmed."""

import re
from dataclasses import replace

from layout.page.line_ink import crop_line_ink
from layout.page.rendered import Pixels, Word
from layout.page.text_lines import TextLine
from workers.render.ocr.words import read_line

_NO_DIGIT = re.compile(r"\D")


def check_draft(word: Word, grey: Pixels, glyph: float) -> Word:
    """Returns the word, marked unsure if its digits are read otherwise. The ink has settled its sign and its point."""
    exact = " ".join(
        part.text for part in read_line(crop_line_ink(TextLine.around(word.box), grey), glyph) if part.text
    )
    if _NO_DIGIT.sub("", exact) == _NO_DIGIT.sub("", word.text):
        return replace(word, is_draft=False)
    return replace(word, is_draft=False, unsure=True, other_text=exact or None)
