"""Finds where the document says what a model wrote."""

import re
from collections import defaultdict
from collections.abc import Iterator
from dataclasses import replace
from decimal import Decimal
from typing import Any

from layout.extraction.document import Document, TextSpan
from layout.extraction.schema_tree import Shape
from layout.extraction.values import CURRENCIES, MARKS, Value, read_date, read_number
from layout.extraction.words import WORD, alphanumerics, fold_case, single_spaced, words
from layout.text.dates import Date, find_dates
from layout.text.numbers import Number, find_numbers, is_plain_number

MAX_ADDED_CHARS = 80  # of spacing and punctuation that a model may add to a passage
_MARK = re.compile(r"[☒☑☐✓✔]|(?<![☒☑☐] )\b(?:yes|true|false|no(?![.:]| ?[\d#]))\b(?! [☒☑☐])|^[xyn]$", re.I)
_ISO_DATE = re.compile(r"\d{4}-\d\d-\d\d")
_ANY, _TEXT = Shape(), Shape(types=frozenset({"string"}))


class ValueFinder:
    def __init__(self, document: Document) -> None:
        self.document = document
        self._words: list[tuple[str, TextSpan, int, int]] = []
        self._by_word: dict[str, list[int]] = defaultdict(list)
        self._numbers: dict[Decimal, list[tuple[TextSpan, Number]]] = defaultdict(list)
        self._misread: dict[Decimal, list[tuple[TextSpan, Number]]] = defaultdict(list)
        self._dates: dict[str, list[tuple[TextSpan, Date]]] = defaultdict(list)
        self._found: dict[tuple[Shape, type, Any], list[Value]] = {}
        self.marks: list[Value] = []  # ticks, empty boxes, and each yes and no
        for span in document.spans:
            self._add_span(span)
        self._alphanumerics = alphanumerics("".join(span.text for span in document.spans))

    def places(self, shape: Shape, answer: Any) -> list[Value]:
        """Returns each place of a scalar, read as the field wants it, so that a value may come back corrected."""
        if (shape, type(answer), answer) not in self._found:
            self._found[shape, type(answer), answer] = self._places(shape, answer)
        return self._found[shape, type(answer), answer]

    def count(self, answer: Any) -> int:
        return len(self.places(_ANY, answer))

    def has_passage(self, text: str) -> bool:
        letters = alphanumerics(text)
        return len(text) <= 2 * len(letters) + MAX_ADDED_CHARS and letters in self._alphanumerics

    def _add_span(self, span: TextSpan) -> None:
        for match in WORD.finditer(span.text):
            self._by_word[fold_case(match[0])].append(len(self._words))
            self._words.append((fold_case(match[0]), span, *match.span()))
        for number in (part for printed in span.numbers for part in (printed, *_split_number(printed, span.text))):
            for reading in set(number.readings.values()):
                self._numbers[reading].append((span, number))
            for reading in _misreadings(number):
                self._misread[reading].append((span, number))
        for date in span.dates:
            for day in set(date.readings.values()):
                self._dates[day].append((span, date))
        for match in _MARK.finditer(span.text):
            self.marks.append(Value(MARKS[match[0].casefold()], span, match.start(), match[0] == span.text))

    def _places(self, shape: Shape, answer: Any) -> list[Value]:
        if isinstance(answer, bool):
            return [mark for mark in self.marks if mark.value is answer and shape.takes("boolean")]
        wants_number = shape.takes("number") or shape.takes("integer")
        if not isinstance(answer, str):
            return self._find_number(shape, Decimal(str(answer))) if wants_number else self._places(shape, str(answer))
        is_text = shape.takes("string") and not is_plain_number(answer)
        if shape.is_numeric and not is_text and (found := self._find_amount(shape, answer)):
            return found
        if not shape.takes("string"):
            return self._places(shape, MARKS[answer.lower()]) if answer.lower() in MARKS else []
        return self._find_string(shape, answer)

    def _find_string(self, shape: Shape, text: str) -> list[Value]:
        if shape.is_date:
            return self._find_date(text)
        fallback = self._find_date if _ISO_DATE.fullmatch(text) else self._find_lines
        found = self._find_text(text) or fallback(text)
        found = found or [replace(sign, value=text) for sign in self._find_text(CURRENCIES.get(text.lower(), ""))]
        return [replace(place, value=text) for place in found] if text in shape.options else found

    def _find_amount(self, shape: Shape, answer: str) -> list[Value]:
        """Finds a number that the model wrote as a string."""
        numbers = list(find_numbers(answer))
        readings = numbers[0].readings.values() if len(numbers) == 1 else ()
        return next(filter(None, (self._find_number(shape, reading) for reading in readings)), [])

    def _find_number(self, shape: Shape, answer: Decimal) -> list[Value]:
        places = self._numbers.get(answer) or self._misread.get(answer, [])
        read = [read_number(self.document, span, number, shape, answer) for span, number in places]
        found = [value for value in read if value]
        return [value for value in found if Decimal(str(value.value)) == answer] or found

    def _find_date(self, text: str) -> list[Value]:
        days = [day for date in find_dates(text) for day in date.readings.values()]
        places = [(span, date) for day in days for span, date in self._dates.get(day, [])]
        printed = [(span, date) for span, date in places if span.text[date.start : date.end] in text]
        found = [read_date(self.document, span, date, days[0]) for span, date in printed or places]
        return list(dict.fromkeys([value for value in found if value.value in days] or found))

    def _find_text(self, text: str) -> list[Value]:
        text, wanted = single_spaced(text), words(text)
        if not wanted:
            spans = self.document.spans if text else []
            return [Value(text, span, span.text.find(text), text == span.text) for span in spans if text in span.text]
        offset = min(range(len(wanted)), key=lambda n: len(self._by_word.get(wanted[n], ())))
        starts = (index - offset for index in self._by_word.get(wanted[offset], ()) if index >= offset)
        runs = (self._words[start : start + len(wanted)] for start in starts)
        found = [value for run in runs if [word[0] for word in run] == wanted for value in _passage(text, run)]
        return [value for value in found if not value.rest] or found

    def _find_lines(self, text: str) -> list[Value]:
        """Finds an address, whose lines may alternate with those of the address beside it."""
        parts = [part for part in re.split(r"\n|, ", text) if words(part)]
        found = self._find_text(parts[0]) if len(parts) > 1 else []
        ends = [(line, line.start) for line in found]
        for part in parts[1:]:
            later = self.places(_TEXT, part)
            ends = [
                (line, min(starts))
                for line, end in ends
                if (starts := [place.start for place in later if place.span is line.span and place.start > end])
            ]
        return [replace(line, value=single_spaced(text), is_whole=False) for line, _ in ends if not line.span.row.grid]


def _passage(answer: str, run: list[tuple[str, TextSpan, int, int]]) -> Iterator[Value]:
    """Yields a run of words, unless it crosses a table's rows. The model's case and spacing are kept, but no more."""
    spans = list(dict.fromkeys(word[1] for word in run))
    first, last, start, end = spans[0], spans[-1], run[0][2], run[-1][3]
    if first.row is not last.row and any(span.row.grid and not span.row.grid.is_list for span in spans):
        return
    around = " ".join(span.text for span in spans)
    is_whole = first is last and not WORD.search(first.text[:start] + first.text[end:])
    printed = around if is_whole else around[start : len(around) - len(last.text) + end]
    spelling = answer if fold_case(answer) in fold_case(around) else printed
    yield Value(spelling, first, start, is_whole, rest=tuple(spans[1:]))


def _split_number(number: Number, text: str) -> list[Number]:
    """Returns the parts of a number in a line of text, where "10 100.00" may be two numbers."""
    if " " not in number.digits or "," in number.digits or number.end - number.start == len(text):
        return []
    apart = text[number.start : number.end].replace(" ", "\t")
    return [replace(part, start=number.start + part.start, end=number.start + part.end) for part in find_numbers(apart)]


def _misreadings(number: Number) -> set[Decimal]:
    """Returns what a model writes if it drops the sign, misreads a decimal comma, or divides a percentage."""
    right = set(number.readings.values())
    wrong = {abs(value) for value in right} | {value / 100 for value in right if number.is_percent}
    wrong |= {-value for value in right if not number.digits.isdecimal()}
    if "." not in number.readings:
        digits = re.sub(r"[^\d.]", "", number.digits)
        wrong |= {Decimal(digits.replace(".", "")), *([Decimal(digits)] if digits.count(".") == 1 else [])}
    return wrong - right
