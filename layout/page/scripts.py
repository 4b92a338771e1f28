"""Writing in a script that OCR lacks. It skips most of the letters, and takes the rest for Latin ones."""

import re
from collections.abc import Sequence
from dataclasses import replace

from layout.page.rendered import Word

FOREIGN_LINE, FOREIGN_PAGE = 0.4, 0.3  # the share of the writing, figures aside, that is illegible
FEW = 4  # ideographs
CERTAIN = 0.97  # on such a page, a word of Latin letters must be this sure
_IDEOGRAPH = re.compile("[\u3040-\u30ff\u3400-\u9fff]")
_GREEK_WORD = re.compile("[ά-λν-ώ].*[α-ωa-z].*[α-ωa-z]|[α-ωa-z].*[α-ωa-z].*[ά-λν-ώ]|[ά-ώ]{2}")  # noqa: RUF001
_LATIN_WORD = re.compile(r"\W*([A-Z]?[a-z]{3,}|[A-Z]*[DFGIJLNQRSUVWZ][A-Z]*)\W*")  # Cyrillic has the other capitals


def without_debris(lines: Sequence[Sequence[Word]]) -> list[list[Word]]:
    """With no text for the words that only look like Latin or Chinese ones. Figures are the same in any script."""
    ideographs = sum(len(_IDEOGRAPH.findall(word.text)) for line in lines for word in line)
    lines = [[_without_stray(word, ideographs) for word in line] for line in lines]
    is_foreign = _is_foreign([word for line in lines for word in line])
    result = []
    for line in lines:
        is_suspect = is_foreign or _illegible_share(line) > FOREIGN_LINE
        result.append(
            [word.without_text() if is_suspect and not (word.mark or _is_beyond_doubt(word)) else word for word in line]
        )
    return result


def _is_foreign(words: list[Word]) -> bool:
    return _illegible_share(words) > FOREIGN_PAGE and sum(not (w.text or w.mark) for w in words) > 2


def _without_stray(word: Word, ideographs: int) -> Word:
    """An icon or a sign may pass for an ideograph, on a page that has no others. Of Greek, OCR knows only some."""
    if ideographs < FEW and _IDEOGRAPH.fullmatch(word.text):
        return word.without_text(mark=True)
    if ideographs < FEW and _IDEOGRAPH.search(word.text) and any(map(str.isdecimal, word.text)):
        return replace(word, unsure=True)
    return word.without_text() if _GREEK_WORD.search(word.text) else word


def _is_beyond_doubt(word: Word) -> bool:
    is_sure = (word.confidence or 0) > CERTAIN
    return _is_figure(word) or (is_sure and bool(_LATIN_WORD.fullmatch(word.text) or _IDEOGRAPH.match(word.text)))


def _is_figure(word: Word) -> bool:
    return bool(word.text) and not word.unsure and not any(map(str.isalpha, word.text))


def _illegible_share(words: Sequence[Word]) -> float:
    lengths = [
        (max(word.box.width, word.box.height), word.text) for word in words if not (word.mark or _is_figure(word))
    ]
    return sum(length for length, text in lengths if not text) / max(1, sum(length for length, _ in lengths))
