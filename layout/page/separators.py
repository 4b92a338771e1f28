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
    counts = Counter(decimal for text in sure for decimal in ".," if _is_amount(text, decimal))
    decimal, count = max(counts.items(), key=lambda item: item[1], default=(".", 0))
    if count < max(MIN_AMOUNTS, MIN_AGREEMENT * counts.total()):
        return list(words)
    return _restore_lost_points([_choose_reading(word, decimal) if word.unsure else word for word in words], decimal)


def _is_amount(text: str, decimal: str) -> bool:
    return bool(_AMOUNTS[decimal].fullmatch(text) or _THOUSANDS[decimal].fullmatch(text))


def _choose_reading(word: Word, decimal: str) -> Word:
    readings = (word.text, word.other_text or "")
    usual = [text for text in readings if _is_amount(text, decimal)]
    if len(usual) == 1 and len({text.replace(",", ".") for text in readings}) == 1:
        return replace(word, text=usual[0], unsure=False, other_text=None)
    grouped = word.text.replace(decimal, "," if decimal == "." else ".", word.text.count(decimal) - 1)
    if not usual and _AMOUNTS[decimal].fullmatch(grouped):  # likely, but no reading has it
        return replace(word, text=grouped, other_text=word.text)
    return word


def _restore_lost_points(words: list[Word], decimal: str) -> list[Word]:
    """Joins `100 00` into one amount if it is in a column of amounts, since it has lost a faint point."""
    ends = np.array([word.box.x1 for word in words if _AMOUNTS[decimal].fullmatch(word.text)])
    result: list[Word] = []
    for word in sorted(words, key=lambda word: (word.line, word.box.x0)):
        size, before = word.box.height, result[-1] if result else word
        is_cents = re.fullmatch(r"\d\d", word.text) and (np.abs(ends - word.box.x1) < size / 2).sum() >= 2
        is_next = before is not word and before.line == word.line >= 0 and word.box.x0 - before.box.x1 < 0.7 * size
        if is_cents and is_next and _WHOLE_UNITS.fullmatch(before.text):
            result[-1] = merge_words([before, word], decimal)
        else:
            result.append(word)
    return result
