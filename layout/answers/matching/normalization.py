"""Text reduced to what two honest readings of the same ink agree on."""

import re
import unicodedata
from functools import lru_cache
from itertools import pairwise
from typing import NamedTuple

from layout.text.latex import formula_spans
from layout.text.numbers import CURRENCY_SIGN, CURRENCY_SIGNS

FORMULA = "\0"  # the key of a whole formula, which no word has

_UNSPACED = "\u0e00-\u0eff\u3040-\u30ff\u3400-\u9fff\uf900-\ufaff"  # Thai, Lao, kana and Han
_ATOM = re.compile(rf"\d+(?:[.,]\d+)*|[{_UNSPACED}]|[^\W\d_{_UNSPACED}]+")
_OPENING = re.compile(rf"(?<=\s)(?:[(\[{CURRENCY_SIGNS}−-]+\s)?\S*$")
_LOOK_ALIKES = str.maketrans("oli", "011")
_NUMBER = re.compile(r"\d+(?:[.,]\d+)*")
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


@lru_cache(8192)
def key(text: str) -> str:
    """Letters and numbers alone, with no case or accents, and with I, l, 1 and O, 0 made alike."""
    plain = "".join(c for c in unicodedata.normalize("NFKD", text) if not unicodedata.combining(c))
    return "".join(_ATOM.findall(plain.casefold())).translate(_LOOK_ALIKES)


def atoms(text: str) -> list[Atom]:
    """The atoms of `text`, which cover it: punctuation goes with the atom that it touches."""
    return _covering(text, _words(text, 0, len(text)))


def atoms_and_formulas(text: str) -> list[Atom]:
    """The same, but a formula is one atom."""
    found, at = [], 0
    for start, end in formula_spans(text):
        found += [*_words(text, at, start), Atom(FORMULA, start, end)]
        at = end
    return _covering(text, found + _words(text, at, len(text)))


def _words(text: str, start: int, end: int) -> list[Atom]:
    return [Atom(found, *match.span()) for match in _ATOM.finditer(text, start, end) if (found := key(match[0]))]


def _covering(text: str, found: list[Atom]) -> list[Atom]:
    starts = [0]
    for before, atom in pairwise(found):
        opening = _OPENING.search(text[before.end : atom.start])
        starts.append(before.end + opening.start() if opening else atom.start)
    return [Atom(atom.key, a, b) for atom, a, b in zip(found, starts, [*starts[1:], len(text)], strict=False)]


def numbers_differ(said: str, seen: str) -> bool:
    """Whether two readings of a word disagree in their digits, or `said` lacks what gives a number its value."""
    said, seen = (unicodedata.normalize("NFKC", text).translate(_MINUS) for text in (said, seen))
    if "".join(_NUMBER.findall(said)) != "".join(_NUMBER.findall(seen)) and key(said) != key(seen):
        return True
    return any(mark.fullmatch(seen) and not mark.search(said.replace(" ", "")) for mark in _VALUE_MARKS)
