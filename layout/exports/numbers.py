"""The cells of a table that XLSX and JSONL write as numbers, and that XLSX writes as dates."""

import re
from calendar import timegm
from dataclasses import dataclass
from decimal import Decimal

from layout.text.marks import SUPERSCRIPTS
from layout.text.numbers import Number, parse_number

EPOCH = 25_569  # a spreadsheet's number for 1 January 1970
FIRST_DATE = "1900-03-01"  # spreadsheets disagree on those before it
_MORE_THAN_A_DATE = re.compile(rf"[:*†{SUPERSCRIPTS}]|~~")


@dataclass(frozen=True)
class SheetNumber:
    """A value, and how the page wrote it. A percentage is a fraction here, as spreadsheets have it."""

    value: Decimal
    decimals: int
    printed: Number


def serial_day(text: str, value: float | str | None) -> int | None:
    """Returns a date as a spreadsheet counts days, unless its text has a time or a mark, which that would lose."""
    if isinstance(value, str) and value >= FIRST_DATE and not _MORE_THAN_A_DATE.search(text):
        return EPOCH + timegm((*map(int, value.split("-")), 0, 0, 0)) // (24 * 60 * 60)
    return None


def sheet_number(text: str, value: float | str | None) -> SheetNumber | None:
    """Returns the number of a cell or a field. One with struck-out text stays text, which a number would lose."""
    if not isinstance(value, int | float) or not (printed := parse_number(text)):
        return None
    exact = Decimal(str(value))
    reading = next(r for r in printed.readings.values() if abs(r) == abs(exact) or not printed.is_ambiguous)
    return SheetNumber(exact / 100 if printed.is_percent else exact, -int(reading.as_tuple().exponent), printed)
