"""Dates as documents print them: 2019-11-15, 11/15/2019, 15.11.19, 15 Nov 2019 and November 15, 2019."""

import re
from calendar import monthrange
from collections.abc import Iterable, Iterator
from dataclasses import dataclass

CENTURY_TURNS = 69  # as in POSIX: 68 is 2068, and 69 is 1969
MONTHS = (  # English, German, French and Spanish
    "january januar janvier enero",
    "february februar février febrero",
    "march märz mars marzo",
    "april avril abril",
    "may mai mayo",
    "june juni juin junio",
    "july juli juillet julio",
    "august août agosto",
    "september septembre septiembre",
    "october oktober octobre octubre",
    "november novembre noviembre",
    "december dezember décembre diciembre",
)
_DAY, _NAME, _YEAR = r"(?P<d>\d\d?)(?:st|nd|rd|th|er|\.)?", r"(?P<m>[^\W\d_]{3,10})\.?", r"(?P<y>\d{4})"
_FORMS = [
    re.compile(rf"(?<![\w])(?<!\d[./-]){form}(?!\d|[./]\d)", re.I)
    for form in (
        rf"{_YEAR}[-/.年](?P<m>\d\d?)[-/.月](?P<d>\d\d?)日?",
        r"(?P<m>\d\d?)(?P<by>[-/.])(?P<d>\d\d?)(?P=by)(?P<y>\d{4}|\d\d)",
        rf"{_DAY}(?: de | of |[ /-])?{_NAME}(?: de |,? |[/-])?(?P<y>\d{{4}}|\d\d(?![:,]\d))",
        rf"{_NAME} {_DAY},? {_YEAR}",
    )
]


@dataclass(frozen=True)
class Date:
    start: int
    end: int
    readings: dict[str, str]  # as YYYY-MM-DD, by what comes first: "month" or "day"; or "plain"

    @property
    def is_ambiguous(self) -> bool:
        return len(set(self.readings.values())) > 1


def dates_in(text: str) -> Iterator[Date]:
    for match in (match for form in _FORMS for match in form.finditer(text)):
        year, month, day = int(match["y"]), _month(match["m"]), int(match["d"])
        if len(match["y"]) == 2:
            year += 2000 if year < CENTURY_TURNS else 1900
        orders = {"month": (month, day), "day": (day, month)} if "by" in match.groupdict() else {"plain": (month, day)}
        readings = {
            first: f"{year:04}-{m:02}-{d:02}"
            for first, (m, d) in orders.items()
            if year and 1 <= m <= 12 and 1 <= d <= monthrange(year, m)[1]
        }
        if match.groupdict().get("by") == "." and "day" in readings:  # no country that uses dots puts the month first
            readings = {"day": readings["day"]}
        if readings:
            yield Date(match.start(), match.end(), readings)


def what_comes_first(dates: Iterable[Date]) -> str | None:
    """What all the telling dates agree on."""
    firsts = {first for date in dates if len(date.readings) == 1 for first in date.readings} - {"plain"}
    return firsts.pop() if len(firsts) == 1 else None


def _month(name: str) -> int:
    """0 if it is none."""
    if name.isdecimal():
        return int(name)
    found = [n for n, names in enumerate(MONTHS, 1) if any(one.startswith(name.lower()) for one in names.split())]
    return found[0] if len(found) == 1 else 0
