"""Detects writing in a script that OCR lacks. OCR skips most of its letters, and takes the rest for Latin ones."""

import re
from collections.abc import Sequence
from dataclasses import replace

from layout.page.rendered import Word

MAX_ILLEGIBLE_IN_LINE, MAX_ILLEGIBLE_IN_PAGE = 0.4, 0.3  # shares of the writing, figures aside
MIN_IDEOGRAPHS = 4  # on a page that is in Chinese or Japanese
MIN_LATIN_CONFIDENCE = 0.97  # for a word to be kept among writing in an unsupported script
_IDEOGRAPH = re.compile("[\u3040-\u30ff\u3400-\u9fff]")
_GREEK_WORD = re.compile("[ά-λν-ώ].*[α-ωa-z].*[α-ωa-z]|[α-ωa-z].*[α-ωa-z].*[ά-λν-ώ]|[ά-ώ]{2}")  # noqa: RUF001
_LATIN_WORD = re.compile(r"\W*([A-Z]?[a-z]{3,}|[A-Z]*[DFGIJLNQRSUVWZ][A-Z]*)\W*")  # Cyrillic has the other capitals


def clear_unsupported_scripts(lines: Sequence[Sequence[Word]]) -> list[list[Word]]:
    """Clears the text of words that only look like Latin or Chinese ones. Figures are the same in any script."""
    ideographs = sum(len(_IDEOGRAPH.findall(word.text)) for line in lines for word in line)
    lines = [[_clear_look_alike(word, ideographs) for word in line] for line in lines]
    words = [word for line in lines for word in line]
    illegible = sum(not (word.text or word.mark) for word in words)
    is_foreign = illegible > 2 and _illegible_share(words) > MAX_ILLEGIBLE_IN_PAGE
    suspect = {word for line in lines if is_foreign or _illegible_share(line) > MAX_ILLEGIBLE_IN_LINE for word in line}
    cleared = {word for word in suspect if not (word.mark or _is_trusted(word))}
    return [[word.without_text() if word in cleared else word for word in line] for line in lines]


def _clear_look_alike(word: Word, ideographs: int) -> Word:
    """Clears a sign that passed for an ideograph on a page with few others, or Greek, of which OCR knows only some."""
    if ideographs < MIN_IDEOGRAPHS and _IDEOGRAPH.fullmatch(word.text):
        return word.without_text(mark=True)
    if ideographs < MIN_IDEOGRAPHS and _IDEOGRAPH.search(word.text) and any(map(str.isdecimal, word.text)):
        return replace(word, unsure=True)
    return word.without_text() if _GREEK_WORD.search(word.text) else word


def _is_trusted(word: Word) -> bool:
    is_sure = (word.confidence or 0) > MIN_LATIN_CONFIDENCE
    return _is_figure(word) or (is_sure and bool(_LATIN_WORD.fullmatch(word.text) or _IDEOGRAPH.match(word.text)))


def _is_figure(word: Word) -> bool:
    return bool(word.text) and not word.unsure and not any(map(str.isalpha, word.text))


def _illegible_share(words: Sequence[Word]) -> float:
    writing = [word for word in words if not (word.mark or _is_figure(word))]
    lengths = [(max(word.box.width, word.box.height), word.text) for word in writing]
    return sum(length for length, text in lengths if not text) / max(1, sum(length for length, _ in lengths))
