"""A cell's text against the second reading. A text layer corrects the model; OCR may only dispute it."""

import re
import unicodedata
from collections import Counter
from collections.abc import Sequence
from typing import NamedTuple

from layout.matching.keys import key, numbers_differ
from layout.matching.pool import LONGEST_RUN
from layout.matching.readings import Fragment, in_reading_order
from layout.page.direction import is_right_to_left
from layout.page.sheet import Word
from layout.page.ticks import with_plain_ticks
from layout.result import Check, TextSource

SIGN_GAP = 1.0  # glyphs between a number and a minus or a bracket of its own
_ALIKE = str.maketrans("−–—‐‑­‘’`´“”·∙●▪◦", "------''''\"\"•••••")  # noqa: RUF001
_WRAP = re.compile(r"(?<=[^\W\d])- ?(?=[^\W\d])")
_FILLER = re.compile(r"\s|\.{3,}|_{2,}")
_FIGURE = re.compile(r"[-(]?[$€£¥]?-?\.?\d(?:[\d.,]*\d)?[-)]?")
_LIGATURE, _LIGATURE_PARTS = re.compile("f[fil]"), re.compile("[fil]")
_ANY_BOX = str.maketrans("☐", "☒")


class Verdict(NamedTuple):
    text: str
    source: TextSource
    check: Check
    model_text: str | None = None


def check(fragment: Fragment, marks: Sequence[Word], glyph: float, corrects: bool) -> Verdict:
    """`marks` are the signs in and about the cell, which may or may not be part of its text."""
    text, words = with_plain_ticks(fragment.text), fragment.words
    said = with_plain_ticks("".join(r.text for r in fragment.readings if r.source == "model").strip())
    source: TextSource = next((reading.source for reading in fragment.readings if reading.source != "model"), "model")
    if not said:
        return Verdict(text, source, "unchecked")
    doubt: Check = "disputed" if any(reading.doubtful for reading in fragment.readings) else "unchecked"
    seen = " ".join(word.text for word in in_reading_order(words + _own_marks(fragment, marks, glyph), lambda w: w))
    if not all(word.text for word in words) or not _is_legible(seen):
        return Verdict(text, source, doubt)
    if _plain(said) == _plain(seen):
        return Verdict(text, source, "confirmed")
    other_value = values_differ(text, seen)
    if any(word.witness != "text_layer" for word in words) or is_right_to_left(seen) or _lacks_ligature(said, seen):
        return Verdict(text, source, "disputed" if other_value else "unchecked")
    other_words = other_value or _letters(said) != _letters(seen)
    if corrects and (other_words or all(mark.text for mark in marks)):  # ink with no text may be the model's sign
        return Verdict(seen, "text_layer", "corrected", said)
    return Verdict(text, source, "disputed" if other_words else "unchecked")


def prose(fragment: Fragment, corrects: bool) -> tuple[str, TextSource]:
    """A paragraph's text and source. Its misread words are corrected one by one, and its punctuation stays."""
    parts, sources = [], [reading.source for reading in fragment.readings]
    for reading in fragment.readings:
        seen = " ".join(word.text for word in reading.words)
        is_typed = all(word.witness == "text_layer" and _is_legible(word.text) for word in reading.words)
        is_wrong = key(seen) != key(reading.text) or numbers_differ(reading.text, seen)
        is_wrong = is_wrong and not _lacks_ligature(reading.text, seen)
        if corrects and is_typed and is_wrong and len(reading.words) <= LONGEST_RUN and not is_right_to_left(seen):
            parts.append(seen + reading.text[len(reading.text.rstrip()) :])
            sources.append("text_layer")
        else:
            parts.append(reading.text)
    return with_plain_ticks("".join(parts).strip()), next((s for s in sources if s != "model"), "model")


def values_differ(said: str, seen: str) -> bool:
    """In a digit, a separator, a sign or a tick. Among letters, OCR's O for 0 and l for 1 are let pass."""
    if "☐" in said + seen and "☒" in said + seen and re.findall("[☐☒]", said) != re.findall("[☐☒]", seen):
        return True
    said, seen = _plain(said), _plain(seen)
    if any(map(str.isalpha, said)) or any(map(str.isalpha, seen)):
        return key(said) != key(seen) and _numbers(said) != _numbers(seen)
    return _FIGURE.findall(said) != _FIGURE.findall(seen)


def _own_marks(fragment: Fragment, marks: Sequence[Word], glyph: float) -> list[Word]:
    """Those among its words, those that give its number a sign, and those that the model says are its own."""
    words, box = fragment.words, fragment.box
    spare = Counter(_plain(fragment.text).translate(_ANY_BOX))
    spare.subtract(_plain("".join(word.text for word in words)).translate(_ANY_BOX))
    is_number, own = any(map(str.isdigit, fragment.text)) and not any(map(str.isalpha, fragment.text)), []
    for mark in sorted(marks, key=lambda mark: -box.x_overlap(mark.box)):
        sign = Counter(_plain(mark.text).translate(_ANY_BOX))
        beside = is_number and box.y_overlap(mark.box) > 0 and box.x_overlap(mark.box) > -SIGN_GAP * glyph
        signs_it = beside and _plain(mark.text) in (("-", "(") if mark.box.cx < box.cx else (")",))
        among = box.holds(mark.box) and bool(mark.text.strip(".")) and mark.phrase in fragment.phrases
        if sign and mark not in words and (signs_it or among or all(spare[c] >= n for c, n in sign.items())):
            spare.subtract(sign)
            own.append(mark)
    return own


def _lacks_ligature(said: str, seen: str) -> bool:
    """Some fonts map fi or ff to one letter or none, and there the model is right."""
    said, seen = _letters(said), _letters(seen)
    return (
        len(seen) < len(said)
        and bool(_LIGATURE.search(said))
        and _LIGATURE_PARTS.sub("", said) == _LIGATURE_PARTS.sub("", seen)
    )


def _is_legible(text: str) -> bool:
    """A font's private codes say nothing."""
    return all(unicodedata.category(character) != "Co" for character in text)


def _plain(text: str) -> str:
    text = with_plain_ticks(unicodedata.normalize("NFKC", text.translate(_ALIKE)).translate(_ALIKE))
    return _FILLER.sub("", _WRAP.sub("", text))


def _letters(text: str) -> str:
    return "".join(filter(str.isalnum, _plain(text))).casefold()


def _numbers(text: str) -> list[str]:
    return re.findall(r"\d+(?:[.,]\d+)*", text)
