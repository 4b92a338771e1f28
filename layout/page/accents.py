"""Detects Vietnamese. PP-OCR lacks most of its accented vowels, and drops them with full confidence."""

import re
import unicodedata
from collections import Counter
from collections.abc import Sequence

import cv2

from layout.page.blobs import Blobs
from layout.page.rendered import Pixels, Word

MIN_VIETNAMESE_WORDS = 2
MIN_VIETNAMESE_SHARE = 0.15  # of the words, unless they share a line: broken type gives a few here and there
MIN_LETTER_HEIGHT, MAX_ACCENT_HEIGHT, MIN_ACCENT_SIDE = 0.42, 0.3, 0.06  # of the type's size
_ONLY_VIETNAMESE = re.compile("[ơưƠƯ\u1ea0-\u1ef9]")
_ATTACHED = re.compile("[\u031b\u0327\u0328]")  # a horn, a cedilla and an ogonek touch their letters
# What is left of a Vietnamese syllable without one of its vowels.
_SYLLABLE = re.compile(r"(?i)\W?((?:ngh?|[cgknpt]h|qu|tr|[bcdđghklmnprstvx])?[aeiouy]{0,2}(?:ng|nh|ch|[cmnpt])?)\W?")


def is_vietnamese(words: Sequence[Word], grey: Pixels) -> bool:
    """Returns whether the words have letters that only Vietnamese has, or several have lost an accented vowel."""
    if any(word.is_sure and len(word.text) > 2 and _ONLY_VIETNAMESE.search(word.text) for word in words):
        return True
    signs = [word for word in words if _ONLY_VIETNAMESE.search(word.text) or _lacks_a_vowel(word, grey)]
    in_one_line = max(Counter(word.line for word in signs if word.line >= 0).values(), default=0)
    is_common = len(signs) >= MIN_VIETNAMESE_SHARE * sum(word.text.isalpha() for word in words)
    return (len(signs) if is_common else in_one_line) >= MIN_VIETNAMESE_WORDS


def lacks_accents(word: Word, grey: Pixels) -> bool:
    """Returns whether a word with no digits has more accents in its ink than in its text."""
    is_word = any(map(str.isalpha, word.text)) and not any(map(str.isdecimal, word.text))
    return is_word and _count_ink(word, grey)[1] > _count_accents(word.text)


def _lacks_a_vowel(word: Word, grey: Pixels) -> bool:
    if not (word.is_sure and (syllable := _SYLLABLE.fullmatch(word.text)) and syllable[1]):
        return False
    letters, accents = _count_ink(word, grey)
    return letters > len(syllable[1]) and word.text[0].isalpha() and accents > _count_accents(word.text)


def _count_accents(text: str) -> int:
    letters = _ATTACHED.sub("", unicodedata.normalize("NFD", text))
    dots = len(re.findall("[ij](?![\u0300-\u030f])|[!?\u0308]", letters))  # a diaeresis has a second dot
    return dots + sum(map(bool, map(unicodedata.combining, letters)))


def _count_ink(word: Word, grey: Pixels) -> tuple[int, int]:
    """Counts the letters in a word's ink, and the small marks that stand clear above or below them."""
    crop, size = grey[word.box.pixels], word.style.size
    if word.angle or not crop.size:
        return 0, 0
    blobs = Blobs(cv2.threshold(crop, 0, 1, cv2.THRESH_BINARY_INV | cv2.THRESH_OTSU)[1].view("uint8")).boxes
    letters = [blob for blob in blobs if blob.height > MIN_LETTER_HEIGHT * size]
    small = [blob for blob in blobs if MIN_ACCENT_SIDE * size <= blob.height < MAX_ACCENT_HEIGHT * size]
    accents = [
        mark
        for mark in small
        if any(letter.x0 <= mark.cx <= letter.x1 and not letter.y0 < mark.cy < letter.y1 for letter in letters)
    ]
    return len(letters), len(accents)
