"""Checks the numbers in a model's formulas against the page's words, which have them in another order."""

import re
from collections import Counter
from typing import NamedTuple
from unicodedata import normalize

from layout.answers.matching.readings import Fragment, WordReading
from layout.boxes import Box, bounding_box
from layout.text.cell_types import classify_text
from layout.text.latex import formula_spans, with_plain_formulas

_NUMBER = re.compile(r"(?:- ?)?\d+(?:[.,]\d+)*")
_MINUS = str.maketrans("−–", "--")


class NumberMismatch(NamedTuple):
    by_model: str  # a number that only the formulas have, if any
    on_page: str  # one that only the page has
    box: Box


def find_number_mismatch(fragment: Fragment) -> NumberMismatch | None:
    """Returns a number that the formulas and the page do not share, if there is one.

    A lone digit counts only where a formula is a plain figure: elsewhere it may be a neighbour's index.
    """
    if not (readings := list(filter(_can_be_checked, fragment.readings))):
        return None
    by_model = _numbers(" ".join(with_plain_formulas(reading.text) for reading in readings))
    on_page = _numbers(" ".join(word.text for reading in readings for word in reading.words))
    min_digits = 1 if all(map(_is_figure, readings)) else 2
    added, lost = (
        next((number for number in only if sum(map(str.isdecimal, number)) >= min_digits), "")
        for only in (by_model - on_page, on_page - by_model)
    )
    is_swapped = bool(added and lost) and sorted(added) == sorted(lost)
    has_other_digits = _digit_counts(by_model) != _digit_counts(on_page)  # an index may join its number
    if (added or lost) and (is_swapped or has_other_digits):
        return NumberMismatch(added, lost, bounding_box(reading.box for reading in readings))
    return None


def _can_be_checked(reading: WordReading) -> bool:
    """Returns whether a reading has a formula that the page's words can verify. OCR can verify only a plain figure."""
    if not (reading.is_unverifiable and any(formula_spans(reading.text))):
        return False
    return all(word.source == "text_layer" or (word.is_sure and _is_figure(reading)) for word in reading.words)


def _is_figure(reading: WordReading) -> bool:
    return classify_text(with_plain_formulas(reading.text).strip(" .,;")) == "number"


def _numbers(text: str) -> Counter[str]:
    return Counter(number.replace(" ", "") for number in _NUMBER.findall(normalize("NFKC", text).translate(_MINUS)))


def _digit_counts(numbers: Counter[str]) -> Counter[str]:
    return Counter("".join(numbers.elements()).replace(",", ""))
