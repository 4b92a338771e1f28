"""Joins words into text, with hyphens at the ends of lines resolved, and struck-out words between `~~`."""

from __future__ import annotations

import re
from collections.abc import Container, Iterable, Sequence
from itertools import pairwise
from typing import TYPE_CHECKING, Literal

if TYPE_CHECKING:  # the exports need this file, and not NumPy
    from layout.page.rendered import Word

HYPHENS = "-\u2010\u00ad"
SOFT_HYPHEN = "\u00ad"
CONJUNCTIONS = {"and", "or", "to", "und", "oder", "bzw.", "en", "of", "et", "ou"}  # as in "pre- and post-tax"
_OWN_HYPHEN = re.compile(r"[-@/.\d]|^(non|self|well|half|all|semi|cross|year) ")  # in an address, a code or a compound
_OUTER_SIGNS = re.compile(r"^\W+|\W+$")
_UNSPACED = re.compile("[\u3000-\u30ff\u3400-\u9fff\uf900-\ufaff\uff00-\uffef]")  # Chinese and Japanese

Joint = Literal["space", "hyphen", "none"]


def vocabulary(words: Iterable[Word]) -> set[str]:
    return {_normalised(word.text) for word in words}


def join_words(words: Sequence[Word], known: Container[str] = ()) -> str:
    """Joins words in reading order. `known` is the page's vocabulary, which shows if a hyphen belongs to a word."""
    parts = [word.text for word in words[:1]]
    for a, b in pairwise(words):
        parts[-1] = _with_separator(parts[-1], a, b, known)
        parts.append(b.text)
    for n, word in enumerate(words):
        if word.style.struck:
            opens, closes = (not (0 <= m < len(words) and words[m].style.struck) for m in (n - 1, n + 1))
            text = parts[n].rstrip()
            parts[n] = "~~" * opens + text + "~~" * closes + parts[n][len(text) :]
    return "".join(parts).replace(SOFT_HYPHEN, "-")  # one that shows is a hyphen, or a minus


def _with_separator(text: str, word: Word, following: Word, known: Container[str]) -> str:
    """Returns a word's text with whatever comes between it and the next word."""
    a, b = word.box, following.box
    if word.style.vertical and b.cx < a.x0 and _UNSPACED.match(text[-1:]):
        return text
    if b.cy <= a.y1 or b.x0 >= a.x1 or word.angle:
        return text + " "
    if _UNSPACED.match(text[-1:]) and _UNSPACED.match(following.text):
        return text
    return {"space": text + " ", "hyphen": text, "none": text[:-1]}[line_end_joint(text, following.text, known)]


def line_end_joint(text: str, following: str, known: Container[str] = ()) -> Joint:
    """Returns what joins a line's last word to the next: a space, the word's own hyphen, or nothing."""
    if len(text) < 2 or text[-1] not in HYPHENS or not text[-2].isalpha() or following in CONJUNCTIONS:
        return "space"
    if not following[:1].isalnum():
        return "space"
    start, end = _normalised(text), _normalised(following)
    is_compound = f"{start}-{end}" in known or bool(_OWN_HYPHEN.search(f"{start} {end}")) or not following[0].islower()
    is_broken = text[-1] == SOFT_HYPHEN or start + end in known or not (is_compound or len(start) < 2)
    return "none" if is_broken else "hyphen"


def _normalised(text: str) -> str:
    return (text if text.isalnum() else _OUTER_SIGNS.sub("", text)).casefold()
