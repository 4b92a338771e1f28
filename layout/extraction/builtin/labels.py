"""Finding the phrases of labels.toml in a text."""

import re
import unicodedata
from collections.abc import Iterator
from functools import cache, lru_cache
from itertools import product
from typing import NamedTuple

from layout.text.lexicon import lexicon

LONGEST = 8  # words of a phrase
_WORD = re.compile(r"[a-zß]+|#")
_JOINT = re.compile(r"[\s.,'\u2019/&()_-]*")


class Label(NamedTuple):
    role: str
    start: int
    end: int


def folded(text: str) -> str:
    """In lower case and without accents. Each character keeps its place."""
    return text.lower() if text.isascii() else "".join(map(_plain, text))


def words(text: str) -> list[str]:
    return _WORD.findall(folded(text))


@lru_cache(4096)
def labels_in(text: str, part: str) -> tuple[Label, ...]:
    """From left to right, the longest at each place."""
    text, found = folded(text), list[Label]()
    spans = list(_WORD.finditer(text))
    for at, first in enumerate(spans):
        if not found or first.start() >= found[-1].end:
            found += list(_starting(text, spans[at : at + LONGEST], part))[-1:]
    return tuple(found)


def role_of(text: str, part: str) -> str | None:
    """That of its first label."""
    return next((label.role for label in labels_in(text, part)), None)


@cache
def listed(name: str) -> frozenset[str]:
    return frozenset(words(lexicon(__package__, "labels")["words"][name]))


def _starting(text: str, spans: list[re.Match[str]], part: str) -> Iterator[Label]:
    roles, key, end = _roles(part), "", spans[0].start()
    for span in spans:
        if not _JOINT.fullmatch(text, end, span.start()):
            return
        key, end = key + span[0], span.end()
        if key in roles:
            yield Label(roles[key], spans[0].start(), end)


@cache
def _roles(part: str) -> dict[str, str]:
    """By a phrase's letters alone, since Rechnungs-Nr. is Rechnungsnr, and OCR drops spaces."""
    roles: dict[str, str] = {}
    for role, phrases in lexicon(__package__, "labels")[part].items():
        for phrase in re.split(r"[,\n]", phrases):
            slots = [["".join(words(choice)) for choice in slot.split("|")] for slot in phrase.split()]
            for chosen in product(*slots):
                roles.setdefault("".join(chosen), role)
    return roles


@cache
def _plain(character: str) -> str:
    return {"°": "o", "№": "#"}.get(character) or unicodedata.normalize("NFKD", character)[0].lower()[0]
