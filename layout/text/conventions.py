"""Inferring the decimal mark and the date order of a column or a document from its unambiguous numbers and dates."""

import re
from collections import Counter
from collections.abc import Iterable
from typing import NamedTuple

from layout.text.dates import Date
from layout.text.numbers import Number

MIN_AGREEMENT = 0.85  # the share of the unambiguous ones that must agree, so that one misprint does not undo many


class Convention(NamedTuple):
    """How numbers and dates are written. None stands for what is not known."""

    decimal_mark: str | None = None  # the decimal mark
    date_order: str | None = None  # the part that comes first in a date: "day", "month" or "year"

    def with_defaults(self, other: "Convention") -> "Convention":
        """Returns this convention with its unknown parts taken from the other."""
        return Convention(self.decimal_mark or other.decimal_mark, self.date_order or other.date_order)

    def agrees(self, other: "Convention") -> bool:
        return self.with_defaults(other) == other.with_defaults(self)


def infer_convention(numbers: Iterable[Number], dates: Iterable[Date]) -> Convention:
    """Infers the convention of running text. A number with a single decimal is ignored: it may be a section's."""
    with_decimals = (number for number in numbers if re.search(r"[.,]\d\d", number.digits))
    return Convention(infer_decimal_mark(with_decimals), infer_date_order(dates))


def infer_decimal_mark(numbers: Iterable[Number]) -> str | None:
    """Returns the decimal mark on which the unambiguous numbers agree, if they do."""
    return _consensus(mark for number in numbers if len(number.readings) == 1 for mark in number.readings)


def infer_date_order(dates: Iterable[Date]) -> str | None:
    """Returns "day" or "month", if the unambiguous dates agree on which comes first."""
    return _consensus(first for date in dates if len(date.readings) == 1 for first in date.readings if first != "plain")


def _consensus(votes: Iterable[str]) -> str | None:
    counts = Counter(votes)
    return next((vote for vote, count in counts.items() if count >= MIN_AGREEMENT * counts.total()), None)
