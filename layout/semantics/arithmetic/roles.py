"""What a row's label or a column's heading says that it is for."""

import re
from functools import cache, lru_cache

from layout.text.lexicon import lexicon, plain_words
from layout.text.numbers import CACHED

SUMMING = ("total", "closing", "result", "opening")  # the roles of rows that may be worked out from others


@lru_cache(CACHED)
def role_of(label: str) -> str | None:
    """A key of `rows` in words.toml."""
    words = " ".join(plain_words(label))
    return next((role for role, pattern in _patterns("rows").items() if pattern.search(words)), None)


@lru_cache(CACHED)
def uses_of(heading: str) -> frozenset[str]:
    """Keys of `columns` in words.toml."""
    words = " ".join(plain_words(heading))
    return frozenset(use for use, pattern in _patterns("columns").items() if pattern.search(words))


@cache
def _patterns(part: str) -> dict[str, re.Pattern[str]]:
    def either(phrases: str) -> str:
        return "|".join(phrase.strip().replace("*", r"\w*") for phrase in phrases.split(","))

    return {
        name: re.compile(rf"\b(?:{either(phrases)})\b") for name, phrases in lexicon(__package__, "words")[part].items()
    }
