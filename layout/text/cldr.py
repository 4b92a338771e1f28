"""Locale data from Babel. Babel is imported on first use, since most commands never read a number."""

from collections import defaultdict
from functools import cache
from typing import TYPE_CHECKING, Literal

from layout.text.vocabulary import languages

if TYPE_CHECKING:
    from babel import Locale

DatePart = Literal["day", "month", "year"]

SIGN_LOCALES = ("en-001", "pl", "cs", "tr", "ru", "uk", "th")  # those that give signs their currencies
SHARED_SIGNS = ("$", "¥", "kr", "Rs", "Fr")  # each is several currencies'


@cache
def locale(tag: str) -> "Locale | None":
    """Returns Babel's locale for a tag, or None if it has no data for it."""
    from babel import Locale, UnknownLocaleError

    try:
        return Locale.parse(tag.replace("_", "-"), sep="-")
    except (ValueError, UnknownLocaleError):
        return None


def decimal_mark(tag: str) -> str:
    return "," if _require_locale(tag).number_symbols["latn"]["decimal"] == "," else "."


def first_in_dates(tag: str) -> DatePart:
    """Returns the part that the locale writes first in a date."""
    pattern = _require_locale(tag).date_formats["short"].pattern
    letters: dict[DatePart, str] = {"day": "d", "month": "M", "year": "y"}
    return min(letters, key=lambda part: pattern.find(letters[part]))


@cache
def months(tag: str | None = None) -> dict[str, int]:
    """Returns the months' numbers by their lower-case names, and by each unambiguous start of three letters or more.

    The names are those of every language of the vocabulary, and of `tag`.
    """
    names: dict[str, int] = {}
    for source in [tag] if tag else [name for language in languages().values() for name in language.month_tags]:
        for context in _require_locale(source).months.values():
            for width in ("wide", "abbreviated"):
                names |= {name.lower().removeprefix("de ").rstrip("."): n for n, name in context[width].items()}
    starts = defaultdict(set)
    for name, number in names.items():
        for length in range(3, len(name)):
            starts[name[:length]].add(number)
    return (months() if tag else {}) | {start: min(found) for start, found in starts.items() if len(found) == 1} | names


@cache
def currency(sign: str) -> str | None:
    """Returns the ISO code for a currency's sign or code, the sign if several share it, and None for other letters."""
    from babel.numbers import is_currency

    sign = sign.rstrip(".")
    if sign in SHARED_SIGNS:
        return sign
    if len(sign) == 3 and sign.isalpha():
        return sign if is_currency(sign) else None
    tables = (_require_locale(tag).currency_symbols for tag in SIGN_LOCALES)
    return next((str(code) for table in tables for code, own in table.items() if own == sign), sign)


def _require_locale(tag: str) -> "Locale":
    if not (found := locale(tag)):
        raise ValueError(f"There is no locale {tag!r}.")
    return found
