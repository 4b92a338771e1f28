"""Merges two readings of a line: Tesseract's for words in its own script, and PP-OCR's for figures and Latin words."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import replace
from itertools import pairwise

import numpy as np

from layout.boxes import Box, bounding_box
from layout.page.line_ink import LineInk
from layout.page.pictures import is_drawing
from layout.page.rendered import SURE_CONFIDENCE, Style, Word
from layout.page.scripts import is_plainly_latin
from workers.config.ocr_languages import VIETNAMESE, script_of
from workers.render.ocr.networks import recognise
from workers.render.ocr.tesseract import TesseractWord
from workers.render.ocr.words import CAP_HEIGHT, SPACE, read_line

MIN_CONFIDENCE = 0.5  # Tesseract's, in a word
MIN_SHARED_WIDTH = 0.8  # for two readings to be of the same ink
_FIGURE = re.compile(r"(\d+(?:[.,:/-]\d+)*)")
_MINUS = re.compile(r"^\W*[-−–—]\W?\d")
_STRAY_SIGN = re.compile(r"[!?\u0964].*\w|[$|\\\[\]{}&@<>=©®\u0301]")  # as in a misread or a Latin word
_LIKE_ARABIC_DIGITS = re.compile(r"\W*[0179][0179.,]*\W*")  # what PP-OCR makes of the digits of Arabic script


def is_native(word: TesseractWord) -> bool:
    """Returns whether Tesseract read a well-formed word that has letters or digits beyond ASCII."""
    has_own_letters = any(letter.isalnum() and not letter.isascii() for letter in word.text)
    return has_own_letters and word.confidence >= MIN_CONFIDENCE and not _STRAY_SIGN.search(word.text)


def merge_readings(
    ink: LineInk, first: Sequence[Word], second: Sequence[TesseractWord], language: str, glyph: float
) -> Iterator[Word]:
    """Yields a line's words, given PP-OCR's `first` reading and Tesseract's `second`. The illegible have no text."""
    before = ""
    for start, end, word in _split_line(ink, _with_whole_figures(second, first, ink)):
        box, pixels = ink.extent(start, end)
        blank = Word(ink.line.place(box), pixels, style=Style(ink.height / CAP_HEIGHT))
        known = _words_in(blank.box, first)
        if _is_beyond_doubt(word) and not any(_has_digit(other.text) or is_plainly_latin(other) for other in known):
            chosen = [_as_word(blank, word)]
        else:
            is_read = known and all(other.is_sure for other in known)
            own = known if is_read else read_line(_cut_out(ink, start, end), glyph)
            chosen = _choose(blank, own, word, language, follows_figure=before[-1:].isdecimal())
            if chosen and chosen[0].text == word.text and is_native(word) and _has_digit(word.text):
                chosen = [_check_figures(chosen[0], ink, box)]
        if (lost := _sure_figure_in(blank.box, first)) and not any(_has_digit(other.text) for other in chosen):
            chosen = [replace(other, unsure=bool(other.text), other_text=lost) for other in chosen]
        yield from chosen or [replace(blank, mark=not is_native(word) and _is_mark(ink, box, word, glyph))]
        before = word.text


def _with_whole_figures(words: Sequence[TesseractWord], first: Sequence[Word], ink: LineInk) -> list[TesseractWord]:
    """Returns Tesseract's words from the left, joining those that may be pieces of one figure."""
    left = ink.line.box.x0
    figures = [(word.box.x0 - left, word.box.x1 - left) for word in first if word.is_sure and _has_digit(word.text)]
    result: list[TesseractWord] = []
    for word in sorted(words, key=lambda word: word.x0 + word.x1):
        last = result[-1] if result else None
        if last and not (_is_beyond_doubt(last) or _is_beyond_doubt(word)):
            is_inside = any(x0 < (last.x1 + word.x0) / 2 < x1 for x0, x1 in figures)
            are_digits = _has_digit(last.text) and _has_digit(word.text) and not (is_native(last) or is_native(word))
            if is_inside or are_digits:
                word = result.pop().joined(word)
        result.append(word)
    return result


def _split_line(ink: LineInk, words: Sequence[TesseractWord]) -> Iterator[tuple[float, float, TesseractWord]]:
    """Yields the first and last column of each word's ink. Ink that Tesseract skipped comes with an empty word."""
    skipped = [
        TesseractWord("", x0, x1, 0)
        for x0, x1 in ink.runs(SPACE * ink.height)
        if not any(word.x0 < x1 and x0 < word.x1 for word in words)
    ]
    words = sorted([*words, *skipped], key=lambda word: word.x0 + word.x1)
    gaps = [(b - a, (a + b) / 2) for (_, a), (b, _) in pairwise(ink.runs(0))]
    cuts = [0.0]
    for left, right in pairwise(words):
        guess = (left.x1 + right.x0) / 2
        near = [(width - 0.2 * abs(x - guess), x) for width, x in gaps if max(cuts[-1], left.x0) < x < right.x1]
        cuts.append(max(near, default=(0, max(guess, cuts[-1])))[1])
    for (start, end), word in zip(pairwise([*cuts, ink.line.length]), words, strict=False):
        if ink.mask[:, round(start) : round(end)].any():
            yield start, end, word


def _words_in(box: Box, words: Sequence[Word]) -> list[Word]:
    """Returns the words that fill a box from end to end, or none if they fall short of it or run on beyond it."""
    inside = [word for word in words if box.x0 <= word.box.cx <= box.x1]
    whole = bounding_box([box, *(word.box for word in inside)])
    shared = sum(word.box.x_overlap(box) for word in inside)
    return inside if shared >= max(MIN_SHARED_WIDTH * whole.width, whole.width - 0.4 * box.height) else []


def _sure_figure_in(box: Box, words: Sequence[Word]) -> str | None:
    inside = (word.text for word in words if word.is_sure and box.x0 <= word.box.cx <= box.x1)
    return next((text for text in inside if _FIGURE.fullmatch(text) and text != "000"), None)


def _cut_out(ink: LineInk, start: float, end: float) -> LineInk:
    """Returns part of a line. PP-OCR skips figures among letters that it lacks, but reads them alone."""
    left, right = round(start), round(end)
    image, cleaned, mask = (np.ascontiguousarray(part[:, left:right]) for part in (ink.image, ink.cleaned, ink.mask))
    blobs = [blob._replace(x0=max(0, blob.x0 - left), x1=blob.x1 - left) for blob in ink.within(start, end)]
    return LineInk(ink.line.part(left, right), image, cleaned, mask, blobs)


def _choose(blank: Word, own: list[Word], word: TesseractWord, language: str, follows_figure: bool) -> list[Word]:
    """Returns PP-OCR's `own` words or Tesseract's word, whichever is to be believed, or none."""
    text, is_sure = "".join(other.text for other in own), all(other.is_sure for other in own)
    is_figure = _has_digit(text) and not any(map(str.isalpha, text))
    if is_native(word):
        if is_sure and language != VIETNAMESE and any(map(is_plainly_latin, own)):
            return own
        is_letter_o = text.strip(".,:") == "000" and not follows_figure  # as in the name of a Russian company
        is_believed = is_sure or (len(text) > 3 and not _is_beyond_doubt(word))
        if is_figure and is_believed and not (_has_digit(word.text) or is_letter_o):
            return [_in_doubt(other, word.text) if _is_beyond_doubt(word) else other for other in own]
        has_other_figures = len(_figures(word.text)) > len(_figures(text)) and not _has_native_digits(word.text)
        return own if is_figure and has_other_figures else [_as_word(blank, word)]
    may_be_arabic = script_of(language) == "Arab" and _LIKE_ARABIC_DIGITS.fullmatch(text)
    if is_figure and (_has_native_digits(word.text) or (may_be_arabic and _figures(text) != _figures(word.text))):
        return [replace(other, unsure=bool(other.text)) for other in own]
    if text and (text == word.text or (is_figure and _has_digit(word.text))):
        return own
    if any(map(_is_trusted, own)):
        return [other if _is_trusted(other) or _has_digit(other.text) else other.without_text() for other in own]
    if _has_digit(text) and _figures(text) == _figures(word.text):
        return own
    is_legible = word.confidence > SURE_CONFIDENCE and not (_has_digit(word.text) or _STRAY_SIGN.search(word.text))
    return [_as_word(blank, word)] if is_legible else []


def _check_figures(word: Word, ink: LineInk, box: Box) -> Word:
    """Holds the digits in a word of Tesseract's, such as a sum with its unit, to those that PP-OCR reads there."""
    if _has_native_digits(word.text):  # PP-OCR lacks these, so nothing confirms them
        return replace(word, unsure=True)
    crop = np.pad(ink.cleaned[box.grown(1, 2).pixels], round(0.3 * ink.height) + 1, constant_values=ink.cleaned.max())
    seen = "".join(char.text for char in recognise(crop, 1.3)).replace(" ", "")
    if bool(_MINUS.search(seen)) != bool(_MINUS.search(word.text)):
        return replace(word, unsure=True)
    parts = _FIGURE.split(word.text)  # letters and figures by turns
    pattern = "".join(part and (re.escape(part) if n % 2 else r"(?:\d?\D+\d?)?") for n, part in enumerate(parts))
    if re.fullmatch(pattern, seen):
        return word
    if len(figures := _figures(seen)) != len(parts[1::2]):
        return replace(word, unsure=True)
    parts[1::2] = figures
    return word if "".join(parts) == word.text else _in_doubt(replace(word, text="".join(parts)), word.text)


def _is_mark(ink: LineInk, box: Box, word: TesseractWord, glyph: float) -> bool:
    """Returns whether illegible ink is a sign or a drawing, and not a short word."""
    return not any(map(str.isalnum, word.text)) and is_drawing(ink, box, glyph)


def _is_beyond_doubt(word: TesseractWord) -> bool:
    return is_native(word) and word.confidence > SURE_CONFIDENCE and not _has_digit(word.text)


def _is_trusted(word: Word) -> bool:
    return is_plainly_latin(word) or (word.is_sure and not any(map(str.isalpha, word.text)))


def _as_word(blank: Word, word: TesseractWord) -> Word:
    return replace(blank, text=word.text, source="ocr", confidence=word.confidence)


def _in_doubt(word: Word, other_text: str) -> Word:
    return replace(word, unsure=True, other_text=other_text)


def _figures(text: str) -> list[str]:
    return _FIGURE.findall(text)


def _has_digit(text: str) -> bool:
    return any(map(str.isdecimal, text))


def _has_native_digits(text: str) -> bool:
    """Returns whether most of a word's digits are those of another script, such as Arabic or Devanagari."""
    digits = [letter.isascii() for letter in text if letter.isdecimal()]
    return digits.count(False) > digits.count(True)
