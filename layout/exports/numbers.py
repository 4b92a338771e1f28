"""The cells of a table that XLSX and JSONL write as numbers, and that XLSX writes as dates."""

import re
from calendar import timegm
from collections.abc import Callable
from dataclasses import dataclass
from decimal import Decimal

from layout.result import Cell, Table
from layout.text.marks import RAISED
from layout.text.numbers import CURRENCY_SIGNS, Number, number_of
from layout.text.values import is_code

EPOCH = 25_569  # a spreadsheet's number for 1 January 1970
FIRST_DATE = "1900-03-01"  # spreadsheets disagree on those before it
_PLAIN = re.compile(rf"[-−(\s{CURRENCY_SIGNS}]*[0-9](?:[0-9.,'\u2019\s]*[0-9])?[-−)\s{CURRENCY_SIGNS}%]*")
_MORE_THAN_A_DATE = re.compile(rf"[:*†{RAISED}]|~~")


@dataclass(frozen=True)
class Amount:
    """A value, and how the page wrote it. A percentage is a fraction here, as spreadsheets have it."""

    value: Decimal
    decimals: int
    printed: Number


def numbers(table: Table) -> dict[tuple[int, int], Amount]:
    """By row and column."""
    amount_of = amounts(table)
    return {(cell.row, cell.col): amount for cell in table.cells if (amount := amount_of(cell))}


def amounts(table: Table) -> Callable[[Cell], Amount | None]:
    """Gives a cell's number. One with struck-out text is left as text, which a number would lose."""
    if "sums" in table.model_fields_set:
        return lambda cell: amount_in(cell.text, cell.value)
    found = _without_values(table)
    return lambda cell: found.get((cell.row, cell.col))


def day_of(text: str, value: float | str | None) -> int | None:
    """As a spreadsheet counts them. Not one with a time or a mark, which that would lose."""
    if isinstance(value, str) and value >= FIRST_DATE and not _MORE_THAN_A_DATE.search(text):
        return EPOCH + timegm((*map(int, value.split("-")), 0, 0, 0)) // (24 * 60 * 60)
    return None


def amount_in(text: str, value: float | str | None) -> Amount | None:
    printed = number_of(text) if isinstance(value, int | float) else None
    return _amount(Decimal(str(value)), printed) if printed else None


def _amount(value: Decimal, printed: Number) -> Amount:
    reading = next(one for one in printed.readings.values() if abs(one) == abs(value) or not printed.is_ambiguous)
    return Amount(value / 100 if printed.is_percent else value, -int(reading.as_tuple().exponent), printed)


def _without_values(table: Table) -> dict[tuple[int, int], Amount]:
    """For a result that was stored before cells had values: those that can be only one number, by the table alone."""
    body = list(enumerate(table.rows))[table.header_rows :]
    found = {(row, col): one for row, texts in body for col, text in enumerate(texts) if (one := _plain(text))}
    marks = {mark for one in found.values() if len(one.readings) == 1 for mark in one.readings}
    mark = marks.pop() if len(marks) == 1 else None
    codes = {col for _, texts in body for col, text in enumerate(texts) if re.fullmatch(r"0[0-9]+", text)}
    return {
        place: _amount(value, one)
        for place, one in found.items()
        if not (place[1] in codes and one.is_bare) and (value := one.read(mark)) is not None
    }


def _plain(text: str) -> Number | None:
    one = number_of(text) if _PLAIN.fullmatch(text) else None
    return one if one and not is_code(one) and not one.may_be_label else None
