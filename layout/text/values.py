"""What each cell of a grid means: a number with its unit, a date, or nothing if it is neither or could be two."""

import re
from collections.abc import Iterable, Iterator, Sequence
from decimal import Decimal
from typing import NamedTuple

from layout.text.cell_types import kind_of
from layout.text.conventions import Convention, decimal_mark, what_comes_first
from layout.text.dates import date_of
from layout.text.lexicon import lexicon, plain_words
from layout.text.locales import Locale, dates_that_tell
from layout.text.marks import standing
from layout.text.numbers import Number, number_of

MOST_DIGITS = 15  # what a float keeps, and so JSON's readers and spreadsheets
CODE_DIGITS = 10  # a bare run this long is an account or a telephone
NAMED_CODE_DIGITS = 5  # under or beside a label such as "Account no."
_ZERO_LED = re.compile(r"0[\d '\u2019]")
_DAY_AND_MONTH = re.compile(r"(?:[0-2]\d|3[01])\.(?:0[1-9]|1[0-2])")


class Meaning(NamedTuple):
    value: Decimal | str  # a string is a date, as YYYY-MM-DD
    unit: str | None = None


def as_json(value: Decimal | str) -> int | float | str:
    return value if isinstance(value, str) else int(value) if value == int(value) else float(value)


def meanings(rows: Sequence[Sequence[str]], header_rows: int, locale: Locale) -> dict[tuple[int, int], Meaning]:
    """By row and column, for the cells below the header that have one."""
    table = _Table(rows, header_rows, locale)
    return {(header_rows + row, col): one for col in range(len(table.columns)) for row, one in table.column(col)}


class _Table:
    """A table's body, with what its figures as a whole show of how they are written."""

    def __init__(self, rows: Sequence[Sequence[str]], header_rows: int, locale: Locale) -> None:
        self._locale, body = locale, [[standing(text).strip() for text in row] for row in rows[header_rows:]]
        self.columns = columns = list(zip(*body, strict=False))
        self._numbers = [{row: one for row, text in enumerate(texts) if (one := number_of(text))} for texts in columns]
        self._headings = [plain_words(" ".join(row[col] for row in rows[:header_rows])) for col in range(len(columns))]
        every = [one for column in self._numbers for one in column.values()]
        self._told_mark = decimal_mark(every)
        self._convention = self._around(every)
        self._is_debit_marked = any(one.side == "DR" for one in every)
        self._in_credit = _in_credit(self._numbers, self._headings, body)

    def column(self, col: int) -> Iterator[tuple[int, Meaning]]:
        locale, numbers, own = self._locale, self._numbers[col], self._own_convention(col)
        mark, first = _settled(own, self._convention, locale)
        is_told = bool(locale.is_given or own.mark or self._told_mark)
        quantities = _quantities(numbers, self._headings[col], locale)
        for row, (text, label) in enumerate(zip(self.columns[col], self._labels(col), strict=True)):
            meaning = None
            if one := quantities.get(row):
                meaning = self._amount(one, (row, col), mark, is_told)
            elif row not in numbers and (date := date_of(text, locale.tag if locale.is_given else None)):
                meaning = Meaning(day) if (day := date.read(first)) else None
            if meaning and not _is_named_code(text, self._headings[col], label):
                yield row, meaning

    def _around(self, every: Sequence[Number]) -> Convention:
        shown, usual = self._locale.shown, self._locale.usual
        mark = self._told_mark or shown.mark or _by_shape(self._numbers) or usual.mark or _by_sign(every)
        return Convention(mark, shown.over(usual).first)

    def _own_convention(self, col: int) -> Convention:
        numbers = self._numbers[col]
        others = (text for row, text in enumerate(self.columns[col]) if row not in numbers and kind_of(text) == "date")
        dates = (date for text in others for date in dates_that_tell(text))
        return Convention(decimal_mark(numbers.values()), what_comes_first(dates))

    def _labels(self, col: int) -> Sequence[str]:
        """The texts at a column's left. They label nothing in a series of whole numbers."""
        texts = self.columns[col]
        is_series = len(texts) >= 3 and all(text.isdecimal() for text in texts if text)
        return self.columns[col - 1] if col and not is_series else [""] * len(texts)

    def _amount(self, number: Number, place: tuple[int, int], mark: str | None, is_told: bool) -> Meaning | None:
        if (value := number.read(mark)) is None or (not is_told and _is_odd_money(number, value)):
            return None
        minus = "DR" if self._is_debit_marked or place in self._in_credit else "CR"
        return Meaning(-value if number.side == minus else value, number.unit)


def _settled(own: Convention, around: Convention, locale: Locale) -> Convention:
    """A column's own convention comes first. Where it contradicts the option, neither settles anything."""
    if not locale.is_given:
        return own.over(around)
    mark, first = locale.shown
    return Convention(mark if own.mark in (None, mark) else None, first if own.first in (None, first) else None)


def _is_odd_money(number: Number, value: Decimal) -> bool:
    """Money seldom has three decimals, so only the figures of its own table can show that it does."""
    is_money = number.unit not in (None, "%")
    return is_money and number.is_ambiguous and abs(value) == min(map(abs, number.readings.values()))


def _by_shape(columns: Iterable[dict[int, Number]]) -> str | None:
    """A column such as 108, 7,837 and 53,888 has whole numbers: with three decimals, 108 would have them too."""
    marks = set()
    for column in columns:
        whole = [len(one.digits) for one in column.values() if one.digits.isdecimal()]
        if whole and 2 <= max(whole) <= 3:
            marks |= {"." if "," in one.digits else "," for one in column.values() if one.is_ambiguous}
    return marks.pop() if len(marks) == 1 else None


def _by_sign(numbers: Iterable[Number]) -> str | None:
    """$ 53,888 has no three decimals."""
    return "." if any(one.is_symbol_first and one.symbol in "$£¥₹" and "," in one.digits for one in numbers) else None


def _quantities(column: dict[int, Number], heading: list[str], locale: Locale) -> dict[int, Number]:
    """Less codes, days such as 15.01, and what may be a label where no plain number stands with it."""
    may_be_days = locale.shown.mark == "," or (heading and heading[-1] in _words("dates"))
    if may_be_days and all(_DAY_AND_MONTH.fullmatch(one.digits) for one in column.values()):
        return {}
    has_codes = any(one.is_bare and _ZERO_LED.match(one.digits) for one in column.values())
    kept = {row: one for row, one in column.items() if not (has_codes and one.is_bare) and not is_code(one)}
    return {} if _are_labels(list(kept.values()), locale) else kept


def _are_labels(numbers: list[Number], locale: Locale) -> bool:
    labels = [one for one in numbers if one.may_be_label]
    widths = {one.digits.index(" ") for one in labels if " " in one.digits}
    are_grouped = len(widths) > 1 or (widths - {3} and locale.shown.over(locale.usual).mark == ",")
    return len(labels) == len(numbers) and not are_grouped


def is_code(number: Number) -> bool:
    """Such as 007, an account's ten digits, and 10², whose mark is a power."""
    digits = sum(map(str.isdecimal, number.digits))
    is_power = number.digits == "10" and bool(number.note)
    is_long = digits > MOST_DIGITS or (digits >= CODE_DIGITS and number.digits.isdecimal() and not number.symbol)
    return is_long or is_power or bool(_ZERO_LED.match(number.digits))


def _is_named_code(text: str, heading: list[str], left: str) -> bool:
    """Such as an account's number, or a sort code that looks like a date."""
    if not re.fullmatch(rf"\d{{{NAMED_CODE_DIGITS},}}|\d\d-\d\d-\d\d|\d+( \d+){{2,}}", text):
        return False
    endings = tuple(lexicon(__package__, "columns")["code_endings"])
    return any(
        label[-1] in _words("codes") or label[-1].endswith(endings) for label in (heading, plain_words(left)) if label
    )


def _in_credit(
    numbers: Sequence[dict[int, Number]], headings: Sequence[list[str]], body: Sequence[Sequence[str]]
) -> set[tuple[int, int]]:
    """The rows and columns of the balances, if all are marked, as a bank's may be. Elsewhere CR is a minus."""
    if not any(one.side for column in numbers for one in column.values()):
        return set()
    words = set(_words("balances"))
    balances = {
        (row, col): one
        for col, column in enumerate(numbers)
        for row, one in column.items()
        if words.intersection(headings[col] + plain_words(body[row][col - 1] if col else ""))
    }
    return set(balances) if all(one.side for one in balances.values()) else set()


def _words(name: str) -> list[str]:
    return str(lexicon(__package__, "columns")[name]).split()
