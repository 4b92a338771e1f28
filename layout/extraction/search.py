"""Where the document says what a model wrote."""

import re
from collections import defaultdict
from collections.abc import Iterator
from dataclasses import replace
from decimal import Decimal
from typing import Any

from layout.extraction.document import Document, Spot
from layout.extraction.schema_tree import Shape
from layout.extraction.values import CURRENCIES, MARKS, Value, read_date, read_number
from layout.extraction.words import WORD, key, spaced, squeezed, words
from layout.text.dates import Date, dates_in
from layout.text.numbers import Number, is_amount, numbers_in

SLACK = 80  # characters of spacing and punctuation that a model may add to a passage
_MARK = re.compile(r"[☒☑☐✓✔]|(?<![☒☑☐] )\b(?:yes|true|false|no(?![.:]| ?[\d#]))\b(?! [☒☑☐])|^[xyn]$", re.I)
_ISO_DATE = re.compile(r"\d{4}-\d\d-\d\d")
_ANY, _TEXT = Shape(), Shape(types=frozenset({"string"}))


class Finder:
    def __init__(self, document: Document) -> None:
        self.document = document
        self._words: list[tuple[str, Spot, int, int]] = []
        self._by_word: dict[str, list[int]] = defaultdict(list)
        self._numbers: dict[Decimal, list[tuple[Spot, Number]]] = defaultdict(list)
        self._misread: dict[Decimal, list[tuple[Spot, Number]]] = defaultdict(list)
        self._dates: dict[str, list[tuple[Spot, Date]]] = defaultdict(list)
        self._found: dict[tuple[Shape, type, Any], list[Value]] = {}
        self.marks: list[Value] = []  # ticks, empty boxes, and each yes and no
        for spot in document.spots:
            self._index(spot)
        self._squeezed = squeezed("".join(spot.text for spot in document.spots))

    def places(self, shape: Shape, said: Any) -> list[Value]:
        """Each place of a scalar, read as the field wants it: so a value may come back corrected."""
        if (shape, type(said), said) not in self._found:
            self._found[shape, type(said), said] = self._places(shape, said)
        return self._found[shape, type(said), said]

    def count(self, said: Any) -> int:
        return len(self.places(_ANY, said))

    def has_passage(self, text: str) -> bool:
        letters = squeezed(text)
        return len(text) <= 2 * len(letters) + SLACK and letters in self._squeezed

    def _index(self, spot: Spot) -> None:
        for match in WORD.finditer(spot.text):
            self._by_word[key(match[0])].append(len(self._words))
            self._words.append((key(match[0]), spot, *match.span()))
        for number in (one for whole in spot.numbers for one in (whole, *_parts(whole, spot.text))):
            for reading in set(number.readings.values()):
                self._numbers[reading].append((spot, number))
            for reading in _misreadings(number):
                self._misread[reading].append((spot, number))
        for date in spot.dates:
            for day in set(date.readings.values()):
                self._dates[day].append((spot, date))
        for match in _MARK.finditer(spot.text):
            self.marks.append(Value(MARKS[match[0].casefold()], spot, match.start(), match[0] == spot.text))

    def _places(self, shape: Shape, said: Any) -> list[Value]:
        if isinstance(said, bool):
            return [mark for mark in self.marks if mark.value is said and shape.takes("boolean")]
        wants_number = shape.takes("number") or shape.takes("integer")
        if not isinstance(said, str):
            return self._of_number(shape, Decimal(str(said))) if wants_number else self._places(shape, str(said))
        is_text = shape.takes("string") and not is_amount(said)
        if shape.is_numeric and not is_text and (found := self._of_amount(shape, said)):
            return found
        if not shape.takes("string"):
            return self._places(shape, MARKS[said.lower()]) if said.lower() in MARKS else []
        return self._of_string(shape, said)

    def _of_string(self, shape: Shape, said: str) -> list[Value]:
        if shape.is_date:
            return self._of_date(said)
        found = self._of_text(said) or (self._of_date(said) if _ISO_DATE.fullmatch(said) else self._of_parts(said))
        found = found or [replace(sign, value=said) for sign in self._of_text(CURRENCIES.get(said.lower(), ""))]
        return [replace(place, value=said) for place in found] if said in shape.options else found

    def _of_amount(self, shape: Shape, said: str) -> list[Value]:
        """A number that the model wrote as a string."""
        numbers = list(numbers_in(said))
        readings = numbers[0].readings.values() if len(numbers) == 1 else ()
        return next(filter(None, (self._of_number(shape, reading) for reading in readings)), [])

    def _of_number(self, shape: Shape, said: Decimal) -> list[Value]:
        places = self._numbers.get(said) or self._misread.get(said, [])
        read = [read_number(self.document, spot, number, shape, said) for spot, number in places]
        found = [value for value in read if value]
        return [value for value in found if Decimal(str(value.value)) == said] or found

    def _of_date(self, said: str) -> list[Value]:
        days = [day for date in dates_in(said) for day in date.readings.values()]
        places = [(spot, date) for day in days for spot, date in self._dates.get(day, [])]
        printed = [(spot, date) for spot, date in places if spot.text[date.start : date.end] in said]
        found = [read_date(self.document, spot, date, days[0]) for spot, date in printed or places]
        return list(dict.fromkeys([value for value in found if value.value in days] or found))

    def _of_text(self, said: str) -> list[Value]:
        said, wanted = spaced(said), words(said)
        if not wanted:
            spots = self.document.spots if said else []
            return [Value(said, spot, spot.text.find(said), said == spot.text) for spot in spots if said in spot.text]
        offset = min(range(len(wanted)), key=lambda n: len(self._by_word.get(wanted[n], ())))
        starts = (index - offset for index in self._by_word.get(wanted[offset], ()) if index >= offset)
        runs = (self._words[start : start + len(wanted)] for start in starts)
        found = [value for run in runs if [word[0] for word in run] == wanted for value in _passage(said, run)]
        return [value for value in found if not value.rest] or found

    def _of_parts(self, said: str) -> list[Value]:
        """An address, whose lines may alternate with those of the address beside it."""
        parts = [part for part in re.split(r"\n|, ", said) if words(part)]
        found = self._of_text(parts[0]) if len(parts) > 1 else []
        ends = [(first, first.start) for first in found]
        for part in parts[1:]:
            later = self.places(_TEXT, part)
            ends = [
                (first, min(starts))
                for first, end in ends
                if (starts := [one.start for one in later if one.spot is first.spot and one.start > end])
            ]
        return [replace(first, value=spaced(said), is_whole=False) for first, _ in ends if not first.spot.row.grid]


def _passage(said: str, run: list[tuple[str, Spot, int, int]]) -> Iterator[Value]:
    """The model's spelling if only case and spacing differ, or else the document's. None across a table's rows."""
    spots = list(dict.fromkeys(word[1] for word in run))
    first, last, start, end = spots[0], spots[-1], run[0][2], run[-1][3]
    if first.row is not last.row and any(spot.row.grid and not spot.row.grid.is_list for spot in spots):
        return
    around = " ".join(spot.text for spot in spots)
    is_whole = first is last and not WORD.search(first.text[:start] + first.text[end:])
    printed = around if is_whole else around[start : len(around) - len(last.text) + end]
    spelling = said if key(said) in key(around) else printed
    yield Value(spelling, first, start, is_whole, rest=tuple(spots[1:]))


def _parts(number: Number, text: str) -> list[Number]:
    """In a line of text, "10 100.00" may as well be two numbers."""
    if " " not in number.digits or "," in number.digits or number.end - number.start == len(text):
        return []
    apart = text[number.start : number.end].replace(" ", "\t")
    return [replace(one, start=number.start + one.start, end=number.start + one.end) for one in numbers_in(apart)]


def _misreadings(number: Number) -> set[Decimal]:
    """What a model makes of it when it misses the sign, takes a decimal comma for grouping, or divides a percentage."""
    right = set(number.readings.values())
    wrong = {abs(one) for one in right} | {one / 100 for one in right if number.is_percent}
    wrong |= {-one for one in right if not number.digits.isdecimal()}
    if "." not in number.readings:
        digits = re.sub(r"[^\d.]", "", number.digits)
        wrong |= {Decimal(digits.replace(".", "")), *([Decimal(digits)] if digits.count(".") == 1 else [])}
    return wrong - right
