"""The cells of a table that XLSX and JSONL write as numbers."""

import re
from dataclasses import dataclass
from decimal import Decimal

from layout.result import Table
from layout.text.numbers import Number, number_of

MOST_DIGITS = 15  # what a spreadsheet keeps
IDENTIFIER_DIGITS = 10  # a bare run this long is an account or a telephone


@dataclass(frozen=True)
class Amount:
    """A value, and how the page wrote it. A percentage is a fraction here, as spreadsheets have it."""

    value: Decimal
    decimals: int
    printed: Number

    @classmethod
    def of(cls, value: Decimal, printed: Number) -> "Amount":
        return cls(value / 100 if printed.is_percent else value, -int(value.as_tuple().exponent), printed)


def numbers(table: Table) -> dict[tuple[int, int], Amount]:
    """By row and column. `1,234` counts only where the table's other numbers all show one decimal mark."""
    body = list(enumerate(table.rows))[table.header_rows :]
    found = {(row, col): one for row, texts in body for col, text in enumerate(texts) if (one := _plain(text))}
    marks = {mark for one in found.values() if len(one.readings) == 1 for mark in one.readings}
    codes = {col for _, texts in body for col, text in enumerate(texts) if re.fullmatch(r"0[0-9]+", text)}
    return {
        (row, col): Amount.of(value, one)
        for (row, col), one in found.items()
        if not (col in codes and one.is_bare)
        and (value := one.read(min(marks) if len(marks) == 1 else None)) is not None
    }


def _plain(text: str) -> Number | None:
    """Not a footnote's (1), a list's 1-, an account's number or a telephone's 555 123."""
    if not re.fullmatch(r"[-−(\s$€£¥₹]*(?!0[0-9 '\u2019])[0-9](?:[0-9.,'\u2019\s]*[0-9])?[-−)\s$€£¥₹%]*", text):
        return None
    if not (one := number_of(text)) or sum(map(str.isdigit, one.digits)) > MOST_DIGITS:
        return None
    if not one.symbol and one.digits.isdigit():
        is_label = one.sign == " -" or (one.sign == "(" and len(one.digits) < 3)
        return None if is_label or len(one.digits) >= IDENTIFIER_DIGITS else one
    return one if one.symbol or not one.digits.replace(" ", "").isdigit() else None
