"""Decides the final text of a cell or a paragraph. The text layer overrules the model, and OCR may dispute a figure."""

import re
import unicodedata
from collections import Counter
from collections.abc import Container, Sequence
from itertools import groupby
from typing import NamedTuple

from layout.answers.matching.normalization import NUMBER, match_key, numbers_differ
from layout.answers.matching.readings import Fragment, WordReading, in_reading_order
from layout.page.direction import is_right_to_left
from layout.page.rendered import Word
from layout.page.spelling import join_words
from layout.page.ticks import TICKED, normalise_boxes, normalise_ticks
from layout.result import Check, TextSource
from layout.text.numbers import CURRENCY_SIGN, CURRENCY_SIGNS

DECISIVE_CONFIDENCE = 0.98  # above this, OCR's figure wins a dispute
_ALIKE = str.maketrans("−–—‐‑­‘’`´“”·∙●▪◦", "------''''\"\"•••••")  # noqa: RUF001
_WRAP = re.compile(r"(?<=[^\W\d])- ?(?=[^\W\d])")
_FILLER = re.compile(r"\s|\.{3,}|_{2,}|~~")
_FIGURE = re.compile(rf"[-(]?{CURRENCY_SIGN}?-?\.?\d(?:[\d.,]*\d)?[-)%]?")
_SIGN = re.compile(rf"[-{CURRENCY_SIGNS}](?=\d+[.,]\d)|(?<=\d)%")  # of an amount among words
_LIGATURE, _LIGATURE_PARTS = re.compile("f[fil]"), re.compile("[fil]")


class CheckedText(NamedTuple):
    text: str
    source: TextSource
    check: Check
    model_text: str | None = None
    other_text: str | None = None
    confidence: float | None = None


def check_fragment(fragment: Fragment, corrects: bool, known: Container[str] = ()) -> CheckedText:
    """Checks a model's text against the page's words, and fixes it if `corrects`. `known` is the page's vocabulary."""
    if any(reading.is_unverifiable for reading in fragment.readings):
        return _check_in_parts(fragment, corrects, known)
    words = _insert_marks(fragment.words, fragment.marks)
    on_page = join_words([word for word in words if word.text], known)
    by_model = "".join(r.text for r in fragment.readings if r.source == "model").strip()
    source: TextSource = next((reading.source for reading in fragment.readings if reading.source != "model"), "model")
    if not by_model:
        return CheckedText(normalise_boxes(on_page), source, "unchecked", confidence=_confidence(words))
    normalise = normalise_ticks if TICKED in on_page else normalise_boxes
    text, by_model = normalise(fragment.text), normalise(by_model)
    is_from_layer = all(word.source == "text_layer" for word in words)
    is_legible = all(word.text for word in fragment.words)
    is_same = is_legible and _comparable(by_model) == _comparable(on_page)
    if corrects and is_from_layer and _may_correct(by_model, on_page):
        on_page = normalise_boxes(on_page)
        if not is_same:
            return CheckedText(on_page, "text_layer", "corrected", by_model)
        return CheckedText(on_page, source, "confirmed")
    corrected = normalise(_corrected_text(fragment, known)) if corrects else text
    if is_same:
        return CheckedText(corrected, source, "confirmed")
    differs = values_differ(text, on_page) if is_legible else any(reading.doubtful for reading in fragment.readings)
    if corrects and not is_from_layer and corrected != text:
        return _corrected_by_page(corrected, words, text if differs else None)
    differs |= is_from_layer and _may_correct(by_model, on_page) and _letters(by_model) != _letters(on_page)
    return CheckedText(text, source, "disputed" if differs else "unchecked", other_text=on_page if differs else None)


def _corrected_by_page(corrected: str, words: Sequence[Word], rival: str | None) -> CheckedText:
    """Returns the outcome for text that the page's words corrected. `rival` is the model's, if its figures differ."""
    source: TextSource = "ocr" if any(word.source == "ocr" for word in words) else "text_layer"
    return CheckedText(corrected, source, "unchecked" if rival is None else "disputed", None, rival, _confidence(words))


def _check_in_parts(fragment: Fragment, corrects: bool, known: Container[str]) -> CheckedText:
    """Keeps formulas and handwriting as the model wrote them, and checks the text between them."""
    groups = groupby(fragment.readings, lambda reading: reading.is_unverifiable)
    runs = [Fragment(fragment.entry, list(group)) for _, group in groups]
    for mark in fragment.marks:
        min(runs, key=lambda run: min(_distance(word, mark) for word in run.words)).marks.append(mark)
    parts = [
        CheckedText(normalise_boxes(run.text), "model", "unchecked")
        if run.readings[0].is_unverifiable
        else check_fragment(run, corrects, known)
        for run in runs
    ]
    spaces = [" " * run.readings[-1].text[-1:].isspace() for run in runs]
    text = "".join(part.text + space for part, space in zip(parts, spaces, strict=True)).strip()
    if any(part.check == "disputed" for part in parts):
        other = "".join((part.other_text or part.text) + space for part, space in zip(parts, spaces, strict=True))
        return CheckedText(text, "model", "disputed", other_text=other.strip())
    return CheckedText(text, "model", "unchecked")


def _distance(a: Word, b: Word) -> float:
    return max(0, -a.box.x_overlap(b.box)) + 10 * max(0, -a.box.y_overlap(b.box))


def _insert_marks(words: Sequence[Word], marks: Sequence[Word]) -> list[Word]:
    """Inserts each mark beside the nearest word on its line. The words keep their order."""
    result = list(words)
    for mark in sorted((mark for mark in marks if mark not in words), key=lambda mark: mark.box.x0):
        if not result or is_right_to_left("".join(word.text for word in words)):
            return in_reading_order([*words, *(mark for mark in marks if mark not in words)], lambda word: word)
        box = mark.box
        nearest = max(result, key=lambda word: (min(0, word.box.y_overlap(box) + 1), word.box.x_overlap(box)))
        result.insert(result.index(nearest) + (nearest.box.cx < box.cx), mark)
    return result


def values_differ(by_model: str, on_page: str) -> bool:
    """Returns whether texts differ in a digit, separator, sign or tick. Among letters, O for 0 and l for 1 pass."""
    model_ticks, page_ticks = (re.findall("[☐☒]", text) for text in (by_model, on_page))
    if model_ticks != page_ticks and {*model_ticks, *page_ticks} == {"☐", "☒"}:
        return True
    by_model, on_page = _comparable(by_model), _comparable(on_page)
    if any(map(str.isalpha, by_model)) or any(map(str.isalpha, on_page)):
        digits_differ = NUMBER.findall(by_model) != NUMBER.findall(on_page)
        return (digits_differ and match_key(by_model) != match_key(on_page)) or _SIGN.findall(
            by_model
        ) != _SIGN.findall(on_page)
    return _FIGURE.findall(by_model) != _FIGURE.findall(on_page)


def _corrected_text(fragment: Fragment, known: Container[str]) -> str:
    """Returns the model's text, with the page's words where those are surer, and with the signs that it left out."""
    parts = {reading.words[0]: _best_text(reading, known) for reading in fragment.readings}
    spare = Counter(_comparable("".join(parts.values())))
    spare.subtract(_comparable("".join(word.text for word in fragment.words)))
    lacking = []
    for mark in fragment.marks:
        sign = Counter(_comparable(mark.text))
        if mark.text and mark not in fragment.words and any(spare[char] < count for char, count in sign.items()):
            lacking.append(mark)
        spare.subtract(sign)
    text = ""
    for word in _insert_marks(list(parts), lacking):
        text = text + parts[word] if word in parts else f"{text.rstrip()} {word.text} "
    return text.strip()


def _best_text(reading: WordReading, known: Container[str]) -> str:
    words, by_model = reading.words, reading.text
    on_page = join_words(words, known)
    is_same = match_key(on_page) == match_key(by_model)
    if all(word.source == "text_layer" for word in words):
        is_wrong = _may_correct(by_model, on_page) and (not is_same or numbers_differ(by_model, on_page))
    else:
        is_sure = all(word.text and not word.unsure and (word.confidence or 1) > DECISIVE_CONFIDENCE for word in words)
        is_wrong = is_sure and any(map(str.isdigit, on_page)) and values_differ(by_model, on_page)
    is_marked = any(word.style.struck for word in words) or not unicodedata.is_normalized("NFKC", on_page)
    return on_page + by_model[len(by_model.rstrip()) :] if is_wrong or (is_marked and is_same) else by_model


def _may_correct(by_model: str, on_page: str) -> bool:
    """Returns whether the text layer is fit to correct the model.

    PDFs often hold Arabic and Hebrew wrongly, and some fonts map fi or ff to one letter or none.
    """
    by_model, letters = _letters(by_model), _letters(on_page)
    is_same_otherwise = _LIGATURE_PARTS.sub("", by_model) == _LIGATURE_PARTS.sub("", letters)
    lacks_ligature = len(letters) < len(by_model) and bool(_LIGATURE.search(by_model)) and is_same_otherwise
    return not lacks_ligature and not is_right_to_left(on_page)


def _confidence(words: Sequence[Word]) -> float | None:
    return min((round(word.confidence, 3) for word in words if word.confidence is not None), default=None)


def _comparable(text: str) -> str:
    text = normalise_ticks(unicodedata.normalize("NFKC", text.translate(_ALIKE)).translate(_ALIKE))
    return _FILLER.sub("", _WRAP.sub("", text))


def _letters(text: str) -> str:
    return "".join(filter(str.isalnum, _comparable(text))).casefold()
