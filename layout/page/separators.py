"""Chooses between a comma, a point and neither where OCR is unsure of an amount, by the page's other amounts."""

import re
from collections import Counter
from collections.abc import Sequence
from dataclasses import replace

import numpy as np

from layout.page.rendered import Word
from layout.page.words import merge_words
from layout.text.numbers import CURRENCY_SIGNS

MIN_AMOUNTS, MIN_AGREEMENT = 3, 0.8  # that the page must have, and the share of them that must agree
MIN_MAJORITY = 0.6
MAX_GROUP_GAP, MAX_ROW_DISTANCE = 0.7, 4  # in a figure's height: between its groups of digits, and to the next amount
_AMOUNTS = {
    ".": re.compile(r"\D*(\d{1,3}(,\d{3})+|\d+)\.\d\d\D*"),
    ",": re.compile(r"\D*(\d{1,3}(\.\d{3})+|\d+),\d\d\D*"),
}
_THOUSANDS = {  # whole amounts, by the decimal mark that goes with their grouping
    ".": re.compile(r"[^\d.,]*[1-9]\d{0,2}(,\d{3})+\D*"),
    ",": re.compile(r"[^\d.,]*[1-9]\d{0,2}(\.\d{3})+\D*"),
}
_WHOLE_UNITS = re.compile(rf"[-{CURRENCY_SIGNS}]*(\d{{1,3}}([.,]\d{{3}})*|\d+)")


def fix_separators(words: Sequence[Word]) -> list[Word]:
    """Returns the words with each unsure separator settled, if the page's sure amounts agree on a decimal mark."""
    sure = [word.text for word in words if not word.unsure]
    words = list(words)
    if decimal := _usual_mark(sure, _THOUSANDS, MIN_AGREEMENT):
        words = _settle_thousands(words, decimal)
    if decimal := _usual_mark(sure, _THOUSANDS, MIN_MAJORITY):
        words = _doubt_stray_marks(words, decimal)
    if decimal := _usual_mark(sure, _AMOUNTS, MIN_AGREEMENT):
        words = [_regroup(_choose_reading(word, _AMOUNTS[decimal]), decimal) for word in words]
        words = _restore_lost_points(words, decimal)
    return words


def _usual_mark(texts: Sequence[str], shapes: dict[str, re.Pattern[str]], share: float) -> str | None:
    """Returns the decimal mark of at least that share of the texts that have one of these shapes."""
    counts = Counter(decimal for text in texts for decimal, shape in shapes.items() if shape.fullmatch(text))
    decimal, count = max(counts.items(), key=lambda item: item[1], default=(".", 0))
    return decimal if count >= max(MIN_AMOUNTS, share * counts.total()) else None


def _choose_reading(word: Word, shape: re.Pattern[str]) -> Word:
    """Settles a word on the one of its two readings that has the page's shape, if only commas and points differ."""
    readings = (word.text, word.other_text or "")
    usual = [text for text in readings if shape.fullmatch(text)]
    if len(usual) == 1 and len({text.replace(",", ".") for text in readings}) == 1:
        return replace(word, text=usual[0], unsure=False, other_text=None)
    return word


def _settle_thousands(words: list[Word], decimal: str) -> list[Word]:
    """Settles each unsure `18.121` as the page's thousands, unless it is a percentage or in a column of decimals."""
    with_decimals = _THOUSANDS["," if decimal == "." else "."]
    ends = np.array([word.box.x1 for word in words if with_decimals.fullmatch(word.text) and not word.unsure])

    def may_be_rate(word: Word) -> bool:
        return "%" in word.text or bool((np.abs(ends - word.box.x1) < word.box.height / 2).any())

    return [_choose_reading(w, _THOUSANDS[decimal]) if w.unsure and not may_be_rate(w) else w for w in words]


def _doubt_stray_marks(words: list[Word], decimal: str) -> list[Word]:
    """Doubts `3.545` in a column of amounts like `3,846`. In small or blurred type a comma loses its tail."""
    other = "," if decimal == "." else "."
    ends = np.array([word.box.x1 for word in words if _THOUSANDS[decimal].fullmatch(word.text)])

    def is_stray(word: Word) -> bool:
        is_other = _THOUSANDS[other].fullmatch(word.text) and not word.unsure
        return bool(is_other and (np.abs(ends - word.box.x1) < word.box.height / 2).sum() >= 2)

    return [replace(w, unsure=True, other_text=w.text.replace(decimal, other)) if is_stray(w) else w for w in words]


def _regroup(word: Word, decimal: str) -> Word:
    """Gives an unsure `4.484.83` as `4,484.83`. That is likely, but no reading has it, so it stays unsure."""
    usual = [text for text in (word.text, word.other_text or "") if _AMOUNTS[decimal].fullmatch(text)]
    grouped = word.text.replace(decimal, "," if decimal == "." else ".", word.text.count(decimal) - 1)
    if word.unsure and not usual and _AMOUNTS[decimal].fullmatch(grouped):
        return replace(word, text=grouped, other_text=word.text)
    return word


def _restore_lost_points(words: list[Word], decimal: str) -> list[Word]:
    """Joins `100 00` into one amount if it is in a column of amounts, since it has lost a faint point.

    It is unsure if it is far from them, or follows more digits, as the end of a phone or an account number does.
    """
    amounts = [word.box for word in words if _AMOUNTS[decimal].fullmatch(word.text)]
    ends, levels = np.array([box.x1 for box in amounts]), np.array([box.cy for box in amounts])
    result: list[Word] = []
    for word in sorted(words, key=lambda word: (word.line, word.box.x0)):
        size, before = word.box.height, result[-1] if result else word
        column = levels[np.abs(ends - word.box.x1) < size / 2] if re.fullmatch(r"\d\d", word.text) else levels[:0]
        if len(column) >= 2 and _is_next(before, word) and _WHOLE_UNITS.fullmatch(before.text):
            result[-1] = merge_words([before, word], decimal)
            follows_digits = any(other.text[-1:].isdecimal() and _is_next(other, before) for other in result[-2:-1])
            if follows_digits or np.abs(column - word.box.cy).min() > MAX_ROW_DISTANCE * size:
                result[-1] = replace(result[-1], unsure=True, other_text=f"{before.text} {word.text}")
        else:
            result.append(word)
    return result


def _is_next(before: Word, word: Word) -> bool:
    is_close = word.box.x0 - before.box.x1 < MAX_GROUP_GAP * word.box.height
    return before is not word and before.line == word.line >= 0 and is_close
