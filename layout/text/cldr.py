"""What Babel's locale data says. Babel is imported on first use, since most commands never read a number."""

from collections import defaultdict
from functools import cache
from typing import TYPE_CHECKING, Literal

if TYPE_CHECKING:
    from babel import Locale

First = Literal["day", "month", "year"]  # in a date

MONTH_LANGUAGES = ("en", "de", "de-AT", "fr", "es", "it", "nl", "pt")  # read in any document
SIGN_LOCALES = ("en-001", "pl", "cs", "tr", "ru", "uk", "th")  # those that give signs their currencies
SHARED_SIGNS = ("$", "¥", "kr", "Rs", "Fr")  # each is several currencies'


@cache
def locale(tag: str) -> "Locale | None":
    """None if there is no data for the tag."""
    from babel import Locale, UnknownLocaleError

    try:
        return Locale.parse(tag.replace("_", "-"), sep="-")
    except (ValueError, UnknownLocaleError):
        return None


def decimal_mark(tag: str) -> str:
    return "," if _known(tag).number_symbols["latn"]["decimal"] == "," else "."


def first_in_dates(tag: str) -> First:
    pattern = _known(tag).date_formats["short"].pattern
    letters: dict[First, str] = {"day": "d", "month": "M", "year": "y"}
    return min(letters, key=lambda part: pattern.find(letters[part]))


@cache
def months(tag: str | None = None) -> dict[str, int]:
    """Each name of a month, in lower case, with every start of it that has three letters and is no other month's."""
    names: dict[str, int] = {}
    for language in (tag,) if tag else MONTH_LANGUAGES:
        for context in _known(language).months.values():
            for width in ("wide", "abbreviated"):
                names |= {name.lower().removeprefix("de ").rstrip("."): n for n, name in context[width].items()}
    starts = defaultdict(set)
    for name, number in names.items():
        for length in range(3, len(name)):
            starts[name[:length]].add(number)
    return (months() if tag else {}) | {start: min(found) for start, found in starts.items() if len(found) == 1} | names


@cache
def currency(sign: str) -> str | None:
    """The code for a sign or a code, or the sign if several currencies share it. None for other letters."""
    from babel.numbers import is_currency

    sign = sign.rstrip(".")
    if sign in SHARED_SIGNS:
        return sign
    if len(sign) == 3 and sign.isalpha():
        return sign if is_currency(sign) else None
    tables = (_known(tag).currency_symbols for tag in SIGN_LOCALES)
    return next((str(code) for table in tables for code, own in table.items() if own == sign), sign)


def _known(tag: str) -> "Locale":
    if not (found := locale(tag)):
        raise ValueError(f"There is no locale {tag!r}.")
    return found
