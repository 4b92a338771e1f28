"""Chooses among characters that look alike, by their neighbours and by the position of their ink."""

import re
import unicodedata

import numpy as np

from layout.boxes import Box
from layout.page.ink import MIN_INK_CONTRAST
from layout.page.line_ink import LineInk
from layout.page.superscripts import to_superscript
from layout.text.numbers import CURRENCY_SIGN, CURRENCY_SIGNS
from workers.render.ocr.networks import Character

DIGITS = {"O": "0", "o": "0", "l": "1", "I": "1"}
SLASHED_ZEROS = "Øø∅θΘ⊘"  # what a till's 0 is taken for
MIN_COMMA_DROP = 0.1  # of a digit's height
_SQUARE_DIGITS = re.compile(r"[-$\d,日口目曰]*[\d日口目曰][.,][\d日口目曰]{2}")  # a till's 0 and 8
CURRENCIES = {"S": "$", "s": "$", "W": "₩", "P": "₽", "Y": "¥", "E": "€", "天": "₹"}  # what each may be read as
_BEFORE_AMOUNT = re.compile(rf"[-(]?([{''.join(CURRENCIES)}])([\d,.]*\d\)?)?")
_ZERO_AMOUNT = re.compile(rf"{CURRENCY_SIGN}[Oo]([.,][Oo0]{{2}})?")
_CENTS_AFTER_CODE = re.compile(r"[A-Z]{1,2}[A-MO-Z][O0][.,]\d\d")  # as RM0.20, and not the NO. of an address
_SEPARATOR = re.compile(r"(?<=\d)[.,](?=\d)")
DASHES = "-−–—一"
# With look-alikes for some of its digits: a number, a date or a time, and perhaps a unit.
_NUMBER = re.compile(rf"[-({CURRENCY_SIGNS}#]*([\dOolI.,:/-]*\d[\dOo.,:/-]*)(?:[AaPp][Mm]|[^\w.,].*)?")


def resolve_look_alikes(characters: list[Character], ink: LineInk, box: Box) -> list[Character]:
    """Corrects the look-alike characters of one word. `box` is the word's, in the line's crop."""
    characters = list(_normalise_script(characters))
    text = "".join(char.text[0] for char in characters)
    if match := _BEFORE_AMOUNT.fullmatch(text):
        letter, sign = characters[match.start(1)], CURRENCIES[match[1]]
        if letter.rivals.get(sign, 0) > (0.1 if match[2] else 0):
            characters[match.start(1)] = _read_as(letter, sign)
    if _ZERO_AMOUNT.fullmatch(text):
        characters = [_read_as(char, "0") if char.text in "Oo" else char for char in characters]
    if _CENTS_AFTER_CODE.fullmatch(text):
        characters[-4] = _as_digit(characters[-4])
    if number := _NUMBER.fullmatch(text):
        characters = [_as_digit(char) if n < number.end(1) else char for n, char in enumerate(characters)]
    blobs = ink.within(box.x0, box.x1)
    for n in (match.start() for match in _SEPARATOR.finditer(text)):
        characters[n] = _comma_or_point(characters[n], blobs, ink)
    return _raise_footnote_digits(characters, blobs, ink)


def _normalise_script(characters: list[Character]) -> list[Character]:
    """Replaces ideographs among digits with digits, and full-width signs among narrow letters with narrow ones."""
    if _SQUARE_DIGITS.fullmatch("".join(char.text for char in characters)):
        characters = [_likeliest_digit(char) if char.text.isalpha() else char for char in characters]
    if not any(char.text.isalpha() and unicodedata.east_asian_width(char.text) == "W" for char in characters):
        characters = [_read_as(char, _narrow(char.text)) for char in characters]
    return characters


def _comma_or_point(separator: Character, blobs: list[Box], ink: LineInk) -> Character:
    """Returns the separator as the comma or point that its ink shows, or with less confidence if OCR rules that out."""
    tallest = max((blob.height for blob in blobs), default=0)
    small = [blob for blob in blobs if blob.height < 0.55 * tallest and abs(blob.cx - separator.x) < 0.45 * tallest]
    if len(small) != 1:
        return separator
    beside = sorted((blob for blob in blobs if blob.height > 0.7 * tallest), key=lambda b: abs(b.cx - separator.x))[:2]
    drop = (small[0].y1 - np.mean([blob.y1 for blob in beside])) / tallest
    under = small[0]._replace(y1=small[0].y1 + 0.3 * tallest).pixels
    is_clear = int((ink.cleaned[under].astype(int) - ink.image[under]).max()) < 2 * MIN_INK_CONTRAST
    is_point = drop < MIN_COMMA_DROP / 3 and is_clear and small[0].height < 0.28 * tallest
    shown = "," if drop > MIN_COMMA_DROP else "." if is_point else ""
    if shown == separator.text or (shown and separator.rivals.get(shown, 0) > 0.05):
        return _read_as(separator, shown, ".,")
    return separator._replace(confidence=min(separator.confidence, 0.9)) if shown else separator


def _likeliest_digit(character: Character) -> Character:
    chance, digit = max(((p, c) for c, p in character.rivals.items() if c in "08"), default=(0, ""))
    return character._replace(text=digit, confidence=chance) if digit else character


def _narrow(character: str) -> str:
    """Returns the ASCII form of full-width Chinese punctuation, which the recogniser mixes into Latin text."""
    return unicodedata.normalize("NFKC", character) if "\uff00" < character < "\uff5f" else character


def _read_as(character: Character, text: str, alike: str = "") -> Character:
    """Returns the character with `text`, and with the confidence of all the alternatives that mean the same."""
    alike += DASHES if text in DASHES else ""
    same = sum(chance for rival, chance in character.rivals.items() if _narrow(rival) == text or rival in alike)
    return character._replace(text=text, confidence=min(1.0, character.confidence + same))


def _as_digit(character: Character) -> Character:
    digit = DIGITS.get(character.text, character.text)
    if digit != character.text and digit not in character.rivals:
        return character
    alike = "".join(letter for letter in DIGITS if DIGITS[letter] == digit)
    return _read_as(character, digit, alike + SLASHED_ZEROS * (digit == "0"))


def _raise_footnote_digits(characters: list[Character], blobs: list[Box], ink: LineInk) -> list[Character]:
    """Makes superscripts of digits at either end that are smaller than the line's letters, and off its baseline."""
    if not any(char.text.isdecimal() for char in characters[:1] + characters[-1:]):
        return characters
    full = [blob.y1 for blob in ink.blobs if blob.height > 0.6 * ink.height]
    if len(ink.blobs) < 2 or not full or not blobs:
        return characters
    base, result = float(np.percentile(full, 60)), list(characters)
    for order in (1, -1):
        for n, blob in zip(range(len(result))[::order], blobs[::order], strict=False):
            is_small = 0.4 < blob.height / ink.height < 0.85 and blob.y1 < base - 0.3 * ink.height
            below = ink.mask[round(blob.y1) + 1 :, round(blob.x0) : round(blob.x1)]
            is_small &= not below.any()  # or it is half a digit
            is_small &= order < 0 or any(char.text.isalpha() for char in result) or len(result) < 3
            if not (is_small and result[n].text.isdecimal() and abs(blob.cx - result[n].x) < 0.6 * ink.height):
                break
            result[n] = _read_as(result[n], to_superscript(result[n].text))
    return result
