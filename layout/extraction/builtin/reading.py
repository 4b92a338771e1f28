"""A document as a built-in schema reads it: its numbers and dates, and what stands after each known label."""

import re
from collections import Counter, defaultdict
from collections.abc import Iterator
from dataclasses import dataclass, replace
from functools import cached_property, partial
from itertools import takewhile

from layout.boxes import Box
from layout.extraction.builtin.labels import Label, folded, labels_in, listed, words
from layout.extraction.builtin.values import Amount, Found, Text
from layout.extraction.document import Document, Row, TextSpan
from layout.result import LabelledValue, Region, Result
from layout.text import cldr, locales
from layout.text.cell_types import classify_text
from layout.text.conventions import Convention
from layout.text.dates import Date, find_dates
from layout.text.numbers import CURRENCY_SIGN, CURRENCY_SIGNS, Number, find_numbers, parse_number

LONGEST_LABEL = 60  # characters of a cell or a paragraph that is only a label
LABEL_WORDS = 4
LINES_BELOW = 2.5  # from a label to a value under it
SHORT_TABLE = 2  # rows, under a header that labels them one by one
_UNIT = re.compile(rf"(?:\b[A-Z]{{1,2}})?{CURRENCY_SIGN}|\b[A-Z]{{3}}\b")
_GAP = re.compile(r"(?:[\s:=*_|,)]|\.(?!\d)|[-–](?=\s+\D|[-–])|\([^()\d]*\)|[(@]?\s*\d[\d.,]*\s*%\)?)*")
_WORD = re.compile(r"[a-z]+\b")


@dataclass(frozen=True)
class LabelPair:
    role: str
    label: str  # from where it starts, so perhaps with a date or the value
    text: str  # from where the value would start
    span: TextSpan
    is_sure: bool  # that no other word belongs to the label
    is_last: bool = True  # of the figures in a row, which may also have a rate or a base
    is_below: bool = False

    def says(self, name: str) -> bool:
        """Whether its label has a word of that list."""
        return not listed(name).isdisjoint(words(re.split(r"[\d:]", self.label)[0])[:LABEL_WORDS])


class TextReading:
    def __init__(self, result: Result) -> None:
        self.result, self.document = result, Document(result)
        self.spans, self.grids = self.document.spans, self.document.grids
        self._usual = self._convention()
        self._on: dict[int, list[TextSpan]] = defaultdict(list)
        for spot in self.spans:
            self._on[spot.region.page].append(spot)

    def pairs(self, part: str) -> list[LabelPair]:
        """In the order of their pages, from the top."""
        found = [pair for field in self.result.fields for pair in self._of_field(field, part)]
        for spot in self.spans:
            for label in labels_in(spot.text, part) if spot.value is None else ():
                found += self._after(spot, label)
        return sorted(found, key=lambda pair: (pair.span.region.page, pair.span.region.bbox[3]))

    def amount(self, spot: TextSpan | None) -> Amount | None:
        """If the spot is one and no more."""
        number = parse_number(spot.text) if spot else None
        return self.read_number(number, spot) if spot and number and not number.is_percent else None

    def amount_after(self, pair: LabelPair) -> Amount | None:
        if number := parse_number(pair.text):
            is_code = number.is_bare and (len(number.digits) > 6 or not pair.is_sure)
            return None if number.is_percent or is_code else self.read_number(number, pair.span)
        first = next(find_numbers(pair.text), None)
        if not first or first.start or first.is_percent or any(one.start == 0 for one in find_dates(pair.text)):
            return None
        number = parse_number(pair.text[: first.end]) or first
        return self.read_number(number, pair.span) if number.symbol or re.search(r"[.,]\d\d$", number.digits) else None

    def date_after(self, pair: LabelPair) -> Text | None:
        """A day of the week may come first."""
        dates = (one for one in find_dates(pair.text) if re.fullmatch(r"(?:[^\W\d]+[.,]* )?", pair.text[: one.start]))
        return next((self.read_date(one, pair.span) for one in dates), None)

    def read_number(self, number: Number, spot: TextSpan) -> Amount:
        value = number.read(self.number_format(spot).decimal_mark) if number.is_ambiguous else number.read(None)
        if value is not None:
            return Found(value, spot, unit=number.unit)
        larger = Found(max(number.readings.values(), key=abs), spot, unit=number.unit)
        return larger.doubted("ambiguous_number", f"“{number.digits}” can be read in two ways.")

    def read_date(self, date: Date, spot: TextSpan) -> Text:
        if day := date.read(self.number_format(spot).date_order):
            return Found(day, spot)
        is_american = "$" in self._units
        one, other = (date.readings[first] for first in (("month", "day") if is_american else ("day", "month")))
        return Found(one, spot).doubted("ambiguous_date", f"It could also be {other}. Give a locale to settle it.")

    def number_format(self, spot: TextSpan) -> Convention:
        return self.document.number_format(spot).with_defaults(self._usual)

    def currency(self, pairs: list[LabelPair], amount: Amount | None) -> Text | None:
        """A sign that several currencies share is settled by the locale's territory, or else stays a sign."""
        if amount and amount.unit and amount.unit not in cldr.SHARED_SIGNS:
            return Found(amount.unit, amount.span)
        for pair in pairs:
            if pair.role == "currency" and (sign := _UNIT.match(pair.text)) and (unit := cldr.currency(sign[0])):
                return Found(unit, pair.span)
        return self._printed_currency(amount)

    def _printed_currency(self, amount: Amount | None) -> Text | None:
        """The amount's own sign, or else the document's commonest."""
        units = self._units
        counts = Counter({unit: len(spots) for unit, spots in units.items()})
        unit = amount.unit if amount and amount.unit else next((one for one, _ in counts.most_common()), None)
        if not unit:
            return None
        if unit == "$" and (code := self._dollar(amount)):
            return code
        spot = amount.span if amount and amount.unit else units[unit][0]
        return Found(_local(unit, self.result.locale), spot)

    def _dollar(self, amount: Amount | None) -> Text | None:
        """A dollar's code that stands alone or with the amount. With another figure, it may be a conversion."""
        for code in (one for one in self._units if one.endswith("D")):
            for spot in self._units[code]:
                figures = {value for one in spot.numbers if not one.is_bare for value in one.readings.values()}
                if not figures or not amount or amount.value in figures:
                    return Found(code, spot)
        return None

    @cached_property
    def _units(self) -> dict[str, list[TextSpan]]:
        """A code counts beside a figure or in a header, since ALL and TOP are words too."""
        units = defaultdict(list)
        for spot in self.spans:
            for sign in _UNIT.finditer(spot.text):
                around = spot.text[max(0, sign.start() - 4) : sign.end() + 12]
                is_money = (
                    not sign[0].isalpha() or sign[0].lower() in listed("fillers") or re.search(r"\d[.,]\d\d", around)
                )
                if is_money and (unit := cldr.currency(sign[0])):
                    units[unit].append(spot)
        return units

    def _convention(self) -> Convention:
        if self.result.locale and self.result.engine.options.get("locale"):
            return locales.locale_from_option(self.result.locale).observed
        locale = locales.detect_locale([spot.text for spot in self.spans])
        return locale.observed.with_defaults(locale.usual)

    def _of_field(self, field: LabelledValue, part: str) -> Iterator[LabelPair]:
        box = Box(*field.bbox)
        for label in labels_in(field.label, part):
            if _rest(field.label, label) or _is_qualified(field.label, label):
                continue
            holders = [spot for spot in self._on[field.page] if Box(*spot.region.bbox).contains_centre(box)]
            is_below = bool(field.label_bbox and not Box(*field.label_bbox).level_with(box))
            if is_below and any(map(_is_in_a_list, holders)):
                continue
            region, flags = Region(page=field.page, bbox=field.bbox), [flag for one in holders for flag in one.flags]
            row = holders[0].row if holders else Row(0)
            spot = TextSpan(field.value, region, row, holders[0].col if holders else 0, flags, value=field.typed)
            spot.is_reviewed = any(one.is_reviewed for one in holders)
            is_last = is_below or not row.grid or not any(parse_number(one.text) for one in _run_after(spot))
            yield LabelPair(
                label.role,
                field.label[label.start :],
                field.value,
                spot,
                _stands_alone(field.label, label),
                is_last,
                is_below,
            )

    def _after(self, spot: TextSpan, label: Label) -> Iterator[LabelPair]:
        if _is_qualified(spot.text, label):
            return
        is_sure = _stands_alone(spot.text, label)
        pair = partial(LabelPair, label.role, spot.text[label.start : label.start + LONGEST_LABEL])
        if rest := _rest(spot.text, label):
            yield pair(rest, spot, is_sure or spot.text[label.end :].lstrip(". ").startswith(":"))
        if rest and (len(spot.text) > LONGEST_LABEL or not (is_sure and _is_aside(rest, spot))):
            return
        if not is_sure and len(spot.text) > LONGEST_LABEL:
            return
        is_sure = is_sure and not rest
        beside = _run_after(spot) if len(spot.row.cells) > 1 else self._beside(spot)
        for one in beside:
            yield pair(one.text, one, is_sure, one is beside[-1] or not parse_number(beside[-1].text))
        has_value = any(re.search(r"\d", re.sub(r"[\d.,]+ ?%", "", one.text)) for one in beside)
        if not rest and not has_value and (below := self._below(spot)):
            yield pair(below.text, below, is_sure, is_below=True)

    def _beside(self, spot: TextSpan) -> list[TextSpan]:
        box = Box(*spot.region.bbox)
        others = ((Box(*one.region.bbox), one) for one in self._on[spot.region.page] if one is not spot)
        level = [
            (own.x0, one)
            for own, one in others
            if own.x0 >= box.cx
            and own.level_with(box)
            and max(own.height, box.height) < 2 * min(own.height, box.height)
        ]
        return _run([one for _, one in sorted(level, key=lambda pair: pair[0])])

    def _below(self, spot: TextSpan) -> TextSpan | None:
        box = Box(*spot.region.bbox)
        others = ((Box(*one.region.bbox), one) for one in self._on[spot.region.page] if one.row is not spot.row)
        under = [
            (own.y0, -own.x_overlap(box), one)
            for own, one in others
            if box.cy < own.y0 < box.y1 + LINES_BELOW * box.height and own.x_overlap(box) > 0
        ]
        nearest = min(under, key=lambda one: (round(one[0] / max(box.height, 1)), one[1]))[2] if under else None
        return None if nearest and spot.row.is_header and _is_in_a_list(nearest) else nearest


def credited(amount: Amount | None, printed: str) -> Amount | None:
    """On an invoice, CR is a minus."""
    number = parse_number(printed)
    return replace(amount, value=-amount.value) if amount and number and number.credit_mark == "CR" else amount


def past_date(pair: LabelPair) -> LabelPair:
    """For a label such as "Balance on 31 May 2021"."""
    day = re.match(r"\d\d?(?:/\d\d?|\.\d\d?\.):? ", pair.text)
    end = next((one.end for one in find_dates(pair.text) if one.start == 0), day.end() if day else 0)
    rest = pair.text[end:].lstrip(" :")
    return replace(pair, text=rest) if end and re.search(r"\d", rest) else pair


def _is_in_a_list(spot: TextSpan) -> bool:
    """Whether its header speaks of a column of its like, and not of it alone."""
    rows = spot.row.grid.rows if spot.row.grid else []
    column = [row.cells.get(spot.col) for row in rows[: SHORT_TABLE + 1]]
    return len(column) > SHORT_TABLE and all(
        one and classify_text(one.text) == classify_text(spot.text) for one in column[:2]
    )


def _local(unit: str, tag: str | None) -> str:
    known = cldr.locale(tag) if tag and "-" in tag and unit in cldr.SHARED_SIGNS else None
    return next((str(code) for code, sign in known.currency_symbols.items() if sign == unit), unit) if known else unit


def _rest(text: str, label: Label) -> str:
    """What follows a label, less leaders, rates and words that mean nothing."""
    plain, at = folded(text), label.end
    while True:
        at = gap.end() if (gap := _GAP.match(plain, at)) else at
        word = _WORD.match(plain, at)
        is_code = word and re.match(r"[-/]\w", plain[word.end() :])
        if not word or word[0] not in listed("fillers") or is_code or parse_number(text[at:]):
            return text[at:] if text[at:].strip(f"{CURRENCY_SIGNS}#/- ") else ""
        at = word.end()


def _is_aside(rest: str, spot: TextSpan) -> bool:
    """Whether the value may still be further along, as after "Tax on 100.00" or "Balance on 31 May"."""
    return len(words(rest)) <= 2 and (len(spot.row.cells) > 1 or not parse_number(rest))


def _is_qualified(text: str, label: Label) -> bool:
    return _word_before(text, label) in listed("qualifiers")


def _stands_alone(text: str, label: Label) -> bool:
    word = _word_before(text, label)
    return len(word) < 2 or word in listed("openers")


def _word_before(text: str, label: Label) -> str:
    before = re.search(r"([a-z]+)[ .'/-]*$", folded(text[max(0, label.start - 20) : label.start]))
    return before[1] if before else ""


def _run_after(spot: TextSpan) -> list[TextSpan]:
    return _run([one for col, one in sorted(spot.row.cells.items()) if col > spot.col and one.row is spot.row])


def _run(spots: list[TextSpan]) -> list[TextSpan]:
    """The next one, and the figures that follow if it is a figure."""
    spots = [one for one in spots if one.text.strip(f": {CURRENCY_SIGNS}") and not _UNIT.fullmatch(one.text)]
    return list(takewhile(lambda one: parse_number(one.text), spots)) or spots[:1]
