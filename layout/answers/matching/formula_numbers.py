"""Holding the numbers in a model's formulas against the page's words, which have them in another order."""

import re
from collections import Counter
from typing import NamedTuple
from unicodedata import normalize

from layout.answers.matching.readings import Fragment, Reading
from layout.boxes import Box, hull
from layout.text.cell_types import kind_of
from layout.text.latex import formula_spans, with_formulas_printed

_NUMBER = re.compile(r"(?:- ?)?\d+(?:[.,]\d+)*")
_MINUS = str.maketrans("−–", "--")


class Slip(NamedTuple):
    said: str  # a number that only the formulas have, if any
    seen: str  # one that only the page has
    box: Box


def changed_number(fragment: Fragment) -> Slip | None:
    """A lone digit counts only where a formula is a plain figure: elsewhere it may be a neighbour's index."""
    if not (readings := [one for one in fragment.readings if one.stands and _can_be_checked(one)]):
        return None
    said = _numbers(" ".join(with_formulas_printed(one.text) for one in readings))
    seen = _numbers(" ".join(word.text for one in readings for word in one.words))
    least = 1 if all(map(_is_figure, readings)) else 2
    added, lost = (
        next((number for number in only if sum(map(str.isdecimal, number)) >= least), "")
        for only in (said - seen, seen - said)
    )
    is_swapped = bool(added and lost) and sorted(added) == sorted(lost)
    if (added or lost) and (is_swapped or _characters(said) != _characters(seen)):  # an index may join its number
        return Slip(added, lost, hull(one.box for one in readings))
    return None


def _can_be_checked(reading: Reading) -> bool:
    """OCR is no witness to mathematics, but it is to a plain figure."""
    if not any(formula_spans(reading.text)):
        return False
    return all(word.source == "text_layer" or (word.is_sure and _is_figure(reading)) for word in reading.words)


def _is_figure(reading: Reading) -> bool:
    return kind_of(with_formulas_printed(reading.text).strip(" .,;")) == "number"


def _numbers(text: str) -> Counter[str]:
    return Counter(number.replace(" ", "") for number in _NUMBER.findall(normalize("NFKC", text).translate(_MINUS)))


def _characters(numbers: Counter[str]) -> Counter[str]:
    return Counter("".join(numbers.elements()).replace(",", ""))
