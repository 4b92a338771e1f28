"""Detects writing in a script that OCR lacks. OCR skips most of its letters, and takes the rest for Latin ones."""

import re
from collections import defaultdict
from collections.abc import Sequence
from dataclasses import replace

from layout.page.rendered import Word

MAX_ILLEGIBLE_IN_LINE, MAX_ILLEGIBLE_IN_PAGE = 0.4, 0.3  # shares of the writing, figures aside
MIN_OTHER_SCRIPT = 8  # the length of its illegible writing, in the size of its type
MIN_TYPE_SIZE = 16  # pixels: smaller type, as in a chart, is illegible in any script
MIN_IDEOGRAPHS = 4  # on a page that is in Chinese or Japanese
MIN_LATIN_CONFIDENCE = 0.97  # for a word to be kept among writing in an unsupported script
_IDEOGRAPH = re.compile("[\u3040-\u30ff\u3400-\u9fff]")
_GREEK_WORD = re.compile("[ά-λν-ώ].*[α-ωa-z].*[α-ωa-z]|[α-ωa-z].*[α-ωa-z].*[ά-λν-ώ]|[ά-ώ]{2}")  # noqa: RUF001
_LATIN_WORD = re.compile(r"\W*([A-Z]?[a-z]{3,}|[A-Z]*[DFGIJLNQRSUVWZ][A-Z]*)\W*")  # Cyrillic has the other capitals
_ONLY_LATIN = re.compile("[DFGJLQRSUVZdfghijlqstvwz@]")  # no Cyrillic or Greek letter passes for one of these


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


def has_other_script(words: Sequence[Word], is_scan: bool) -> bool:
    """Returns whether so much of the lines that the detector found is illegible that it may be in another script."""
    lines = defaultdict(list)
    for word in words:
        if word.line >= 0 and not word.angle:
            lines[word.line].append(word)
    suspect = (line for line in lines.values() if _illegible_share(line) > MAX_ILLEGIBLE_IN_LINE)
    illegible = [word for line in suspect for word in line if not (word.text or word.mark)]
    length = sum(word.box.width / word.style.size for word in illegible if word.style.size > MIN_TYPE_SIZE)
    return length > MIN_OTHER_SCRIPT or (is_scan and length > 0 and _illegible_share(words) > MAX_ILLEGIBLE_IN_PAGE)


def is_plainly_latin(word: Word) -> bool:
    """Returns whether OCR is sure of a word, and it has a letter that only the Latin script has."""
    return (word.confidence or 0) > MIN_LATIN_CONFIDENCE and not word.unsure and bool(_ONLY_LATIN.search(word.text))


def doubtful_length(words: Sequence[Word]) -> float:
    """Returns the total width of the words that are neither figures nor plainly Latin."""
    return sum(word.box.width for word in words if not (_is_figure(word) or is_plainly_latin(word)))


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
