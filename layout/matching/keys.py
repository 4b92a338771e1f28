"""Text reduced to what two honest readings of the same ink agree on."""

import re
import unicodedata
from functools import lru_cache
from itertools import pairwise
from typing import NamedTuple

from rapidfuzz.distance import Levenshtein

_UNSPACED = "\u0e00-\u0eff\u3040-\u30ff\u3400-\u9fff\uf900-\ufaff"  # Thai, Lao, kana and Han
_ATOM = re.compile(rf"\d+(?:[.,]\d+)*|[{_UNSPACED}]|[^\W\d_{_UNSPACED}]+")
_LOOK_ALIKES = str.maketrans("oli", "011")
_NUMBER = re.compile(r"\d+(?:[.,]\d+)*")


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
    found = [match for match in _ATOM.finditer(text) if key(match[0])]
    starts = [0]
    for before, match in pairwise(found):
        gap = text[before.end() : match.start()]
        opening = re.search(r"(?<=\s)(?:[(\[$€£¥−-]+\s)?\S*$", gap)
        starts.append(before.end() + opening.start() if opening else match.start())
    return [Atom(key(match[0]), a, b) for match, a, b in zip(found, starts, [*starts[1:], len(text)], strict=False)]


def is_near(a: str, b: str) -> bool:
    """Whether two keys are close enough to be readings of one word."""
    allowed = max(len(a), len(b)) // 3
    return Levenshtein.distance(a, b, score_cutoff=allowed) <= allowed


def numbers_differ(a: str, b: str) -> bool:
    """Whether two readings of a word disagree in their digits, and not only in letters or spacing."""
    digits = ["".join(_NUMBER.findall(unicodedata.normalize("NFKC", text))) for text in (a, b)]
    return digits[0] != digits[1] and key(a) != key(b)
