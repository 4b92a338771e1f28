"""Detects garbled fonts and miscoded digits in a PDF's text layer, by OCR of a few words in each odd font."""

import re
from collections import defaultdict

import numpy as np
from rapidfuzz import fuzz
from rapidfuzz.distance import Levenshtein

from layout.answers.matching.normalization import match_key
from layout.page.ink import contrast
from layout.page.rendered import SURE_CONFIDENCE, Pixels, Raster, Word
from workers.render.letters import UNKNOWN
from workers.render.ocr.networks import Character, alphabet, recognise

MAX_SAMPLES = 5  # words of each font, unless the first agrees outright
MAX_DIGIT_SAMPLES = 3  # words, for each digit that does not look like itself
SAMPLE_LETTERS = 5
MAX_FONTS = 24  # the rarer ones are taken on trust
MIN_AGREEMENT = 50  # percent: valid layers score near 100, garbled ones under 30
SURE_AGREEMENT = 90  # a garbled figure can score 80 by its zeros
# What OCR takes Cyrillic and Greek letters for.
AS_LATIN = str.maketrans("абвгезикмнопрстухшьαβεζηικμνορτυχ", "a6bre3ukmhonpctyxwbabeznikmvoptux")
_DIGIT = re.compile("[0-9]")
_OTHER_DIGIT = re.compile(r"(?![0-9])\d")  # such as Arabic's, which OCR takes for Latin letters


def valid_words(page: Raster) -> list[Word]:
    """Returns the words that have no unknown glyph, and are in a font that is not garbled."""
    if (textless := page.textless) is None:
        return []
    words, image = [word for word in page.words if UNKNOWN not in word.text], page.image
    fonts = defaultdict(list)
    for word in words:
        if word.style.font and not (word.angle % 90 or word.style.vertical or _OTHER_DIGIT.search(word.text)):
            fonts[word.style.font].append(word)
    common = sorted(fonts, key=lambda font: -len(fonts[font]))[:MAX_FONTS]
    garbled = {font for font in set(common) - page.plain_fonts if not _agrees_with_ocr(fonts[font], image, textless)}
    return _without_miscoded_digits([word for word in words if word.style.font not in garbled], image, textless)


def _without_miscoded_digits(words: list[Word], image: Pixels, textless: Pixels) -> list[Word]:
    """Drops the words with a digit that shows as something else. The other figures in its font go too."""
    holders = defaultdict(list)
    for word in words:
        for glyph in word.odd_digits if not _is_too_small(word) else ():
            holders[glyph].append(word)
    miscoded = {glyph for glyph, own in holders.items() if _is_miscoded(glyph[1], own, image, textless)}
    fonts = {font for font, _ in miscoded}
    return [
        word
        for word in words
        if miscoded.isdisjoint(word.odd_digits) and not (word.style.font in fonts and _DIGIT.search(word.text))
    ]


def _is_miscoded(digit: str, words: list[Word], image: Pixels, textless: Pixels) -> bool:
    """Returns whether OCR finds something else in a digit's place in each sample word, and is sure of one."""
    distinct = {word.text: word for word in words}.values()
    samples = sorted(distinct, key=lambda word: (abs(len(word.text) - SAMPLE_LETTERS), -word.style.size))
    is_contradicted = False
    for word in samples[:MAX_DIGIT_SAMPLES]:
        chars = [char for char in _read(word, image, textless) if char.text != " "]
        shown, claimed = ([_alike(c) for c in text] for text in ([char.text for char in chars], word.text))
        edits = [edit for edit in Levenshtein.editops(claimed, shown) if edit.tag != "insert"]
        own = [edit for edit in edits if word.text[edit.src_pos] == digit]
        if not own:
            return False
        is_contradicted |= len(shown) >= len(claimed) and all(char.confidence > SURE_CONFIDENCE for char in chars)
    return is_contradicted


def _alike(character: str) -> str:
    """Returns one character for those that OCR confuses, such as O and 0."""
    return match_key(character) or character


def _read(word: Word, image: Pixels, textless: Pixels) -> list[Character]:
    area = word.box.grown(1, 1).pixels
    crop = np.rot90(~contrast(image[area], textless[area]), round(word.angle / 90))
    return recognise(np.pad(crop, round(0.22 * len(crop)) + 1, constant_values=255))


def _agrees_with_ocr(words: list[Word], image: Pixels, textless: Pixels) -> bool:
    """Returns whether OCR of a few of a font's words agrees with their text.

    A font that claims Latin letters must show them: old Hindi fonts, and barcode fonts, show other things. One that
    claims a script that OCR lacks is taken on trust, unless it plainly shows Latin.
    """
    distinct = {word.text: word for word in words if len(word.text) >= 3 and not _is_too_small(word)}.values()
    samples = sorted(distinct, key=lambda word: (abs(len(set(word.text)) - SAMPLE_LETTERS), -word.style.size))
    scores = []
    for word in samples[:MAX_SAMPLES]:
        chars = _read(word, image, textless)
        shown, claimed = "".join(char.text for char in chars), word.text.casefold().translate(AS_LATIN)
        sure = sum(char.confidence > SURE_CONFIDENCE and char.text.isalnum() for char in chars)
        if sure >= 0.7 * len(word.text) or (_can_read(word.text) and len(match_key(claimed)) >= 3):
            scores.append(fuzz.ratio(match_key(shown), match_key(claimed)))
            if min(scores) >= SURE_AGREEMENT and match_key(claimed):
                return True
    return len(scores) <= len(samples[:MAX_SAMPLES]) // 2 or float(np.median(scores)) >= MIN_AGREEMENT


def _is_too_small(word: Word) -> bool:
    return min(word.box.width, word.box.height) < 7  # pixels: a leader, or type too small for OCR to judge


def _can_read(text: str) -> bool:
    return all(char in alphabet() and not "\u0370" <= char <= "\u052f" for char in text if char.isalpha())
