"""A comma, a point or neither, where OCR is unsure of an amount: the page's other amounts decide."""

import re
from collections import Counter
from collections.abc import Sequence
from dataclasses import replace

import numpy as np

from layout.page.rendered import Word
from layout.page.words import as_one
from layout.text.numbers import CURRENCY_SIGNS

LEAST_AMOUNTS, USUAL = 3, 0.8  # that the page must have, and the share of them that must agree
_AMOUNTS = {
    ".": re.compile(r"\D*(\d{1,3}(,\d{3})+|\d+)\.\d\d\D*"),
    ",": re.compile(r"\D*(\d{1,3}(\.\d{3})+|\d+),\d\d\D*"),
}


def with_usual_separators(words: Sequence[Word]) -> list[Word]:
    sure = [word.text for word in words if not word.unsure]
    counts = Counter(mark for text in sure for mark, amount in _AMOUNTS.items() if amount.fullmatch(text))
    mark, count = max(counts.items(), key=lambda item: item[1], default=(".", 0))
    if count < max(LEAST_AMOUNTS, USUAL * counts.total()):
        return list(words)
    return _with_lost_points([_settled(word, mark) if word.unsure else word for word in words], mark)


def _settled(word: Word, mark: str) -> Word:
    readings = (word.text, word.other_text or "")
    usual = [text for text in readings if _AMOUNTS[mark].fullmatch(text)]
    if len(usual) == 1 and len({text.replace(",", ".") for text in readings}) == 1:
        return replace(word, text=usual[0], unsure=False, other_text=None)
    grouped = word.text.replace(mark, "," if mark == "." else ".", word.text.count(mark) - 1)
    if not usual and _AMOUNTS[mark].fullmatch(grouped):  # likely, but no reading has it
        return replace(word, text=grouped, other_text=word.text)
    return word


def _with_lost_points(words: list[Word], mark: str) -> list[Word]:
    """In a column of amounts, 100 00 has lost a faint point."""
    ends = np.array([word.box.x1 for word in words if _AMOUNTS[mark].fullmatch(word.text)])
    result: list[Word] = []
    for word in sorted(words, key=lambda word: (word.line, word.box.x0)):
        size, before = word.box.height, result[-1] if result else word
        is_cents = re.fullmatch(r"\d\d", word.text) and (np.abs(ends - word.box.x1) < size / 2).sum() >= 2
        is_next = before is not word and before.line == word.line >= 0 and word.box.x0 - before.box.x1 < 0.7 * size
        if is_cents and is_next and re.fullmatch(rf"[-{CURRENCY_SIGNS}]*(\d{{1,3}}([.,]\d{{3}})*|\d+)", before.text):
            result[-1] = replace(as_one([before, word], mark), unsure=True, other_text=f"{before.text} {word.text}")
        else:
            result.append(word)
    return result
