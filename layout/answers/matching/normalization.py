"""Reduces text to what two correct readings of the same ink agree on, and splits it into atoms for matching."""

import re
import unicodedata
from functools import lru_cache
from itertools import pairwise
from typing import NamedTuple

from layout.text.latex import formula_spans
from layout.text.numbers import CURRENCY_SIGN, CURRENCY_SIGNS

FORMULA = "\0"  # the key of a whole formula, which no word has
NUMBER = re.compile(r"\d+(?:[.,]\d+)*")

_UNSPACED = "\u0e00-\u0eff\u3040-\u30ff\u3400-\u9fff\uf900-\ufaff"  # Thai, Lao, kana and Han
_ATOM = re.compile(rf"\d+(?:[.,]\d+)*|[{_UNSPACED}]|[^\W\d_{_UNSPACED}]+")
_OPENING = re.compile(rf"(?<=\s)(?:[(\[{CURRENCY_SIGNS}−-]+\s)?\S*$")
_LOOK_ALIKES = str.maketrans("oli", "011")
_MINUS = str.maketrans("−–\u2010\u2011\u00ad", "-----")
_VALUE_MARKS = [  # a minus before or after, a loss in brackets, a leading point
    re.compile(pattern)
    for pattern in (
        rf"{CURRENCY_SIGN}?-{CURRENCY_SIGN}?[\d.,]+%?",
        r"[\d,]*\.\d+-",
        rf"\({CURRENCY_SIGN}?\d+[.,][\d.,]+\)",
        r"\.\d+%?",
    )
]


class Atom(NamedTuple):
    """A number, a run of letters or one ideograph, and the stretch of the text that goes with it."""

    key: str
    start: int
    end: int


def match_key(text: str) -> str:
    """Returns only the letters and numbers, with no case or accents, and with I, l, 1 and O, 0 made alike."""
    return "".join(map(_word_key, text.split()))


@lru_cache(8192)
def _word_key(text: str) -> str:
    plain = "".join(c for c in unicodedata.normalize("NFKD", text) if not unicodedata.combining(c))
    return "".join(_ATOM.findall(plain.casefold())).translate(_LOOK_ALIKES)


def split_atoms(text: str) -> list[Atom]:
    """Splits a text into atoms that cover all of it. Punctuation goes with the atom that it touches."""
    return _extend_over_punctuation(text, _word_atoms(text, 0, len(text)))


def split_atoms_and_formulas(text: str) -> list[Atom]:
    """Splits a text into atoms, with each formula as a single one."""
    found, at = [], 0
    for start, end in formula_spans(text):
        found += [*_word_atoms(text, at, start), Atom(FORMULA, start, end)]
        at = end
    return _extend_over_punctuation(text, found + _word_atoms(text, at, len(text)))


def _word_atoms(text: str, start: int, end: int) -> list[Atom]:
    return [Atom(found, *match.span()) for match in _ATOM.finditer(text, start, end) if (found := match_key(match[0]))]


def _extend_over_punctuation(text: str, found: list[Atom]) -> list[Atom]:
    starts = [0]
    for before, atom in pairwise(found):
        opening = _OPENING.search(text[before.end : atom.start])
        starts.append(before.end + opening.start() if opening else atom.start)
    return [Atom(atom.key, a, b) for atom, a, b in zip(found, starts, [*starts[1:], len(text)], strict=False)]


def numbers_differ(model_text: str, page_text: str) -> bool:
    """Returns whether two readings of a word differ in their digits, or the model's lacks a sign or a point."""
    by_model, on_page = (unicodedata.normalize("NFKC", text).translate(_MINUS) for text in (model_text, page_text))
    digits_differ = "".join(NUMBER.findall(by_model)) != "".join(NUMBER.findall(on_page))
    if digits_differ and match_key(by_model) != match_key(on_page):
        return True
    return any(mark.fullmatch(on_page) and not mark.search(by_model.replace(" ", "")) for mark in _VALUE_MARKS)
