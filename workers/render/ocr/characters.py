"""Choosing among characters that look alike, by their neighbours and by where their ink stands."""

import re
import unicodedata

import numpy as np

from layout.boxes import Box
from layout.page.ink import FAINTEST_INK
from layout.page.line_ink import LineInk
from layout.page.superscripts import raised
from layout.text.numbers import CURRENCY_SIGN, CURRENCY_SIGNS
from workers.render.ocr.networks import Character

DIGITS = {"O": "0", "o": "0", "l": "1", "I": "1"}
TAIL = 0.1  # of a digit's height
_SQUARE_DIGITS = re.compile(r"[-$\d,日口目曰]*[\d日口目曰][.,][\d日口目曰]{2}")  # a till's 0 and 8
CURRENCIES = {"S": "$", "s": "$", "W": "₩", "P": "₽", "Y": "¥", "E": "€", "天": "₹"}  # what each may be read as
_BEFORE_AMOUNT = re.compile(rf"[-(]?([{''.join(CURRENCIES)}])([\d,.]*\d\)?)?")
_NOUGHT = re.compile(rf"{CURRENCY_SIGN}[Oo]([.,][Oo0]{{2}})?")
_SEPARATOR = re.compile(r"(?<=\d)[.,](?=\d)")
DASHES = "-−–—一"
# With look-alikes for some of its digits: a number, a date or a time, and perhaps a unit.
_NUMBER = re.compile(rf"[-({CURRENCY_SIGNS}#]*([\dOolI.,:/-]*\d[\dOo.,:/-]*)(?:[AaPp][Mm]|[^\w.,].*)?")


def in_context(characters: list[Character], ink: LineInk, box: Box) -> list[Character]:
    """`characters` are one word's, and `box` is its own in the line's crop."""
    characters = _in_own_script(characters)
    text = "".join(one.text[0] for one in characters)
    characters = list(characters)
    if found := _BEFORE_AMOUNT.fullmatch(text):
        letter, sign = characters[found.start(1)], CURRENCIES[found[1]]
        if letter.rivals.get(sign, 0) > (0.1 if found[2] else 0):
            characters[found.start(1)] = _as(letter, sign)
    if _NOUGHT.fullmatch(text):
        characters = [_as(one, "0") if one.text in "Oo" else one for one in characters]
    if number := _NUMBER.fullmatch(text):
        characters = [_as_digit(one) if n < number.end(1) else one for n, one in enumerate(characters)]
    blobs = ink.within(box.x0, box.x1)
    for n in (found.start() for found in _SEPARATOR.finditer(text)):
        characters[n] = _by_its_tail(characters[n], blobs, ink)
    return _with_raised(characters, blobs, ink)


def _in_own_script(characters: list[Character]) -> list[Character]:
    """With no ideograph among digits, and no full-width sign among narrow letters."""
    if _SQUARE_DIGITS.fullmatch("".join(one.text for one in characters)):
        characters = [_likeliest_digit(one) if one.text.isalpha() else one for one in characters]
    if not any(one.text.isalpha() and unicodedata.east_asian_width(one.text) == "W" for one in characters):
        characters = [_as(one, _narrow(one.text)) for one in characters]
    return characters


def _by_its_tail(separator: Character, blobs: list[Box], ink: LineInk) -> Character:
    """A comma hangs below the digits, and a point does not. A rule under them may have taken the tail."""
    tallest = max((blob.height for blob in blobs), default=0)
    small = [blob for blob in blobs if blob.height < 0.55 * tallest and abs(blob.cx - separator.x) < 0.45 * tallest]
    if len(small) != 1:
        return separator
    beside = sorted((blob for blob in blobs if blob.height > 0.7 * tallest), key=lambda b: abs(b.cx - separator.x))[:2]
    drop = (small[0].y1 - np.mean([blob.y1 for blob in beside])) / tallest
    under = small[0]._replace(y1=small[0].y1 + 0.3 * tallest).pixels
    is_clear = int((ink.cleaned[under].astype(int) - ink.image[under]).max()) < 2 * FAINTEST_INK
    shown = "," if drop > TAIL else "." if drop < TAIL / 3 and is_clear and small[0].height < 0.28 * tallest else ""
    if shown == separator.text:
        return _as(separator, shown, ".,")
    if shown and separator.rivals.get(shown, 0) > 0.05:
        return _as(separator, shown, ".,")
    return separator._replace(confidence=min(separator.confidence, 0.9)) if shown else separator


def _likeliest_digit(character: Character) -> Character:
    chance, digit = max(((p, c) for c, p in character.rivals.items() if c in "08"), default=(0, ""))
    return character._replace(text=digit, confidence=chance) if digit else character


def _narrow(character: str) -> str:
    """The recogniser mixes the full-width forms of Chinese punctuation into Latin text."""
    return unicodedata.normalize("NFKC", character) if "\uff00" < character < "\uff5f" else character


def _as(character: Character, text: str, alike: str = "") -> Character:
    """As `text`, with the chances of all the forms that mean the same."""
    alike += DASHES if text in DASHES else ""
    same = sum(chance for rival, chance in character.rivals.items() if _narrow(rival) == text or rival in alike)
    return character._replace(text=text, confidence=min(1.0, character.confidence + same))


def _as_digit(character: Character) -> Character:
    digit = DIGITS.get(character.text, character.text)
    if digit != character.text and digit not in character.rivals:
        return character
    return _as(character, digit, "".join(letter for letter in DIGITS if DIGITS[letter] == digit))


def _with_raised(characters: list[Character], blobs: list[Box], ink: LineInk) -> list[Character]:
    """Digits at either end that are smaller than the line's letters, and clear of its baseline, are a footnote mark."""
    full = [blob.y1 for blob in ink.blobs if blob.height > 0.6 * ink.height]
    if len(ink.blobs) < 2 or not full or not blobs:
        return characters
    base, result = float(np.percentile(full, 60)), list(characters)
    for order in (1, -1):
        for n, blob in zip(range(len(result))[::order], blobs[::order], strict=False):
            is_small = 0.4 < blob.height / ink.height < 0.85 and blob.y1 < base - 0.3 * ink.height
            below = ink.mask[round(blob.y1) + 1 :, round(blob.x0) : round(blob.x1)]
            is_small &= not below.any()  # or it is half a digit
            is_small &= order < 0 or any(one.text.isalpha() for one in result) or len(result) < 3
            if not (is_small and result[n].text.isdecimal() and abs(blob.cx - result[n].x) < 0.6 * ink.height):
                break
            result[n] = _as(result[n], raised(result[n].text))
    return result
