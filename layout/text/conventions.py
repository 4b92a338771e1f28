"""How numbers and dates are written in a column or a document, as shown by those that can be read only one way."""

import re
from collections import Counter
from collections.abc import Iterable
from typing import NamedTuple

from layout.text.dates import Date
from layout.text.numbers import Number

AGREEMENT = 0.85  # the share of the telling ones that must agree, so that one misprint in many does not undo them


class Convention(NamedTuple):
    """None stands for what is not known."""

    mark: str | None = None  # the decimal mark
    first: str | None = None  # in a date: "day", "month" or "year"

    def over(self, other: "Convention") -> "Convention":
        """With its gaps filled from the other."""
        return Convention(self.mark or other.mark, self.first or other.first)

    def agrees(self, other: "Convention") -> bool:
        return self.over(other) == other.over(self)


def told_by(numbers: Iterable[Number], dates: Iterable[Date]) -> Convention:
    """A number with a single decimal tells nothing here: in running text it may be a section's, or a list."""
    telling = (one for one in numbers if re.search(r"[.,]\d\d", one.digits))
    return Convention(decimal_mark(telling), what_comes_first(dates))


def decimal_mark(numbers: Iterable[Number]) -> str | None:
    return _agreed(mark for one in numbers if len(one.readings) == 1 for mark in one.readings)


def what_comes_first(dates: Iterable[Date]) -> str | None:
    return _agreed(first for date in dates if len(date.readings) == 1 for first in date.readings if first != "plain")


def _agreed(votes: Iterable[str]) -> str | None:
    counts = Counter(votes)
    return next((vote for vote, count in counts.items() if count >= AGREEMENT * counts.total()), None)
