"""Text as words that can be compared, whatever their case, spacing, punctuation and footnote marks."""

import re
import unicodedata
from typing import Any

from layout.text.marks import SUPERSCRIPTS

_UNSPACED = "\u0e00-\u0e7f\u3040-\u30ff\u3400-\u9fff"  # Thai, kana and Han: each character counts as a word
_POWER = r"(?:(?<=(?<![A-Za-z])m)|(?<=[mcdk]m)|(?<=(?<![A-Za-z])ft))[²³]"  # that of m² is no footnote mark
_FOOTNOTE = re.compile(rf"(?!{_POWER})[{SUPERSCRIPTS}]")
_LETTERS = rf"[^\W_{_UNSPACED}{SUPERSCRIPTS}]+"
WORD = re.compile(rf"[{_UNSPACED}]|{_LETTERS}(?:(?<=\d)[.,](?=\d){_LETTERS})*(?:{_POWER})?")
_CAMEL_CASE = re.compile(r"(?<=[a-z])(?=[A-Z])")
_STOP_WORDS = frozenset({"a", "an", "the", "of", "is", "has", "was", "to", "in", "on", "for", "or", "and", "as", "if"})


def fold_case(word: str) -> str:
    return word.lower() if word.isascii() else unicodedata.normalize("NFKC", word).casefold()


def words(text: str) -> list[str]:
    return [fold_case(word) for word in WORD.findall(text)]


def alphanumerics(text: str) -> str:
    return "".join(filter(str.isalnum, fold_case(_FOOTNOTE.sub("", text))))


def name_words(name: str) -> set[str]:
    """Returns the words of a name such as `dueDate`, `due_date` or "the due date"."""
    return set(words(_CAMEL_CASE.sub(" ", name))) - _STOP_WORDS


def single_spaced(text: str) -> str:
    return " ".join(text.split())


def quoted(value: Any) -> str:
    text = repr(value)
    return text if len(text) <= 80 else f"{text[:79]}…"
