"""The final text of a cell or a paragraph. A text layer has the last word; OCR may dispute a figure."""

import re
import unicodedata
from collections import Counter
from collections.abc import Container, Sequence
from itertools import groupby
from typing import NamedTuple

from layout.answers.matching.normalization import key, numbers_differ
from layout.answers.matching.readings import Fragment, Reading, in_reading_order
from layout.page.direction import is_right_to_left
from layout.page.rendered import Word
from layout.page.spelling import written
from layout.page.ticks import TICKED, with_plain_boxes, with_plain_ticks
from layout.result import Check, TextSource
from layout.text.numbers import CURRENCY_SIGN, CURRENCY_SIGNS

DECISIVE = 0.98  # OCR's confidence, above which its figure stands in a dispute
_ALIKE = str.maketrans("−–—‐‑­‘’`´“”·∙●▪◦", "------''''\"\"•••••")  # noqa: RUF001
_WRAP = re.compile(r"(?<=[^\W\d])- ?(?=[^\W\d])")
_FILLER = re.compile(r"\s|\.{3,}|_{2,}|~~")
_FIGURE = re.compile(rf"[-(]?{CURRENCY_SIGN}?-?\.?\d(?:[\d.,]*\d)?[-)%]?")
_SIGN = re.compile(rf"[-{CURRENCY_SIGNS}](?=\d+[.,]\d)|(?<=\d)%")  # of an amount among words
_LIGATURE, _LIGATURE_PARTS = re.compile("f[fil]"), re.compile("[fil]")


class Verdict(NamedTuple):
    text: str
    source: TextSource
    check: Check
    model_text: str | None = None
    other_text: str | None = None
    confidence: float | None = None


def check(fragment: Fragment, corrects: bool, known: Container[str] = ()) -> Verdict:
    """Unless `corrects`, the model's text is only judged. `known` is the page's vocabulary."""
    if any(reading.stands for reading in fragment.readings):
        return _in_parts(fragment, corrects, known)
    words = with_marks(fragment.words, fragment.marks)
    seen = written([word for word in words if word.text], known)
    said = "".join(r.text for r in fragment.readings if r.source == "model").strip()
    source: TextSource = next((reading.source for reading in fragment.readings if reading.source != "model"), "model")
    if not said:
        return Verdict(with_plain_boxes(seen), source, "unchecked", confidence=_confidence(words))
    plain = with_plain_ticks if TICKED in seen else with_plain_boxes
    text, said = plain(fragment.text), plain(said)
    is_typed = all(word.source == "text_layer" for word in words)
    is_same = _is_legible(fragment) and _plain(said) == _plain(seen)
    if corrects and is_typed and _may_correct(said, seen):
        seen = with_plain_boxes(seen)
        return Verdict(seen, source, "confirmed") if is_same else Verdict(seen, "text_layer", "corrected", said)
    mended = plain(_mended(fragment, known)) if corrects else text
    if is_same:
        return Verdict(mended, source, "confirmed")
    differs = _figures_differ(fragment, text, seen)
    if corrects and not is_typed and mended != text:
        return _as_mended(mended, words, text if differs else None)
    differs |= is_typed and _may_correct(said, seen) and _letters(said) != _letters(seen)
    return Verdict(text, source, "disputed" if differs else "unchecked", other_text=seen if differs else None)


def _is_legible(fragment: Fragment) -> bool:
    return all(word.text for word in fragment.words)


def _figures_differ(fragment: Fragment, text: str, seen: str) -> bool:
    return values_differ(text, seen) if _is_legible(fragment) else any(one.doubtful for one in fragment.readings)


def _as_mended(mended: str, words: Sequence[Word], rival: str | None) -> Verdict:
    """`rival` is the model's text, where its figures differ."""
    source: TextSource = "ocr" if any(word.source == "ocr" for word in words) else "text_layer"
    return Verdict(mended, source, "unchecked" if rival is None else "disputed", None, rival, _confidence(words))


def _in_parts(fragment: Fragment, corrects: bool, known: Container[str]) -> Verdict:
    """Formulas and handwriting are kept as the model wrote them, and the text between them is checked."""
    runs = [Fragment(fragment.entry, list(run)) for _, run in groupby(fragment.readings, lambda one: one.stands)]
    for mark in fragment.marks:
        min(runs, key=lambda run: min(_distance(word, mark) for word in run.words)).marks.append(mark)
    verdicts = [
        Verdict(with_plain_boxes(run.text), "model", "unchecked")
        if run.readings[0].stands
        else check(run, corrects, known)
        for run in runs
    ]
    spaces = [" " * run.readings[-1].text[-1:].isspace() for run in runs]
    text = "".join(one.text + space for one, space in zip(verdicts, spaces, strict=True)).strip()
    if any(one.check == "disputed" for one in verdicts):
        other = "".join((one.other_text or one.text) + space for one, space in zip(verdicts, spaces, strict=True))
        return Verdict(text, "model", "disputed", other_text=other.strip())
    return Verdict(text, "model", "unchecked")


def _distance(a: Word, b: Word) -> float:
    return max(0, -a.box.x_overlap(b.box)) + 10 * max(0, -a.box.y_overlap(b.box))


def with_marks(words: Sequence[Word], marks: Sequence[Word]) -> list[Word]:
    """`words` keep their order, and each mark goes in beside the nearest on its line."""
    result = list(words)
    for mark in sorted((mark for mark in marks if mark not in words), key=lambda mark: mark.box.x0):
        if not result or is_right_to_left("".join(word.text for word in words)):
            return in_reading_order([*words, *(mark for mark in marks if mark not in words)], lambda word: word)
        box = mark.box
        at = min(
            range(len(result)), key=lambda n: (-min(0, result[n].box.y_overlap(box) + 1), -result[n].box.x_overlap(box))
        )
        result.insert(at + (result[at].box.cx < box.cx), mark)
    return result


def values_differ(said: str, seen: str) -> bool:
    """In a digit, a separator, a sign or a tick. Among letters, OCR's O for 0 and l for 1 are let pass."""
    if "☐" in said + seen and "☒" in said + seen and re.findall("[☐☒]", said) != re.findall("[☐☒]", seen):
        return True
    said, seen = _plain(said), _plain(seen)
    if any(map(str.isalpha, said)) or any(map(str.isalpha, seen)):
        signs = [_SIGN.findall(text) for text in (said, seen)]
        return (key(said) != key(seen) and _numbers(said) != _numbers(seen)) or signs[0] != signs[1]
    return _FIGURE.findall(said) != _FIGURE.findall(seen)


def _mended(fragment: Fragment, known: Container[str]) -> str:
    """The model's text, with the page's own words where those are surer, and with the signs that it left out."""
    parts = {reading.words[0]: _surer(reading, known) for reading in fragment.readings}
    spare = Counter(_plain("".join(parts.values())))
    spare.subtract(_plain("".join(word.text for word in fragment.words)))
    lacking = []
    for mark in fragment.marks:
        sign = Counter(_plain(mark.text))
        if mark.text and mark not in fragment.words and not all(spare[one] >= n for one, n in sign.items()):
            lacking.append(mark)
        spare.subtract(sign)
    text = ""
    for word in with_marks(list(parts), lacking):
        text = text + parts[word] if word in parts else f"{text.rstrip()} {word.text} "
    return text.strip()


def _surer(reading: Reading, known: Container[str]) -> str:
    words, said = reading.words, reading.text
    seen = written(words, known)
    if all(word.source == "text_layer" for word in words):
        is_wrong = _may_correct(said, seen) and (key(seen) != key(said) or numbers_differ(said, seen))
    else:
        is_sure = all(word.text and not word.unsure and (word.confidence or 1) > DECISIVE for word in words)
        is_wrong = is_sure and any(map(str.isdigit, seen)) and values_differ(said, seen)
    is_marked = any(word.style.struck for word in words) or not unicodedata.is_normalized("NFKC", seen)
    return seen + said[len(said.rstrip()) :] if is_wrong or (is_marked and key(seen) == key(said)) else said


def _may_correct(said: str, seen: str) -> bool:
    """PDFs often hold Arabic and Hebrew wrongly, and some fonts map fi or ff to one letter or none."""
    said, letters = _letters(said), _letters(seen)
    lacks_ligature = (
        len(letters) < len(said)
        and bool(_LIGATURE.search(said))
        and _LIGATURE_PARTS.sub("", said) == _LIGATURE_PARTS.sub("", letters)
    )
    return not lacks_ligature and not is_right_to_left(seen)


def _confidence(words: Sequence[Word]) -> float | None:
    return min((round(word.confidence, 3) for word in words if word.confidence is not None), default=None)


def _plain(text: str) -> str:
    text = with_plain_ticks(unicodedata.normalize("NFKC", text.translate(_ALIKE)).translate(_ALIKE))
    return _FILLER.sub("", _WRAP.sub("", text))


def _letters(text: str) -> str:
    return "".join(filter(str.isalnum, _plain(text))).casefold()


def _numbers(text: str) -> list[str]:
    return re.findall(r"\d+(?:[.,]\d+)*", text)
