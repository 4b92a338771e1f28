"""A document's locale, from its telling numbers and dates, its words, and the signs of a territory."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass

from layout.text import cldr
from layout.text.cell_types import kind_of
from layout.text.conventions import Convention, decimal_mark, told_by, what_comes_first
from layout.text.dates import Date, dates_in, partial_date_of
from layout.text.lexicon import lexicon, plain_words
from layout.text.numbers import numbers_in

NAMING_WORDS = 2  # different words of a language, to name it
SETTLING_WORDS = 5  # to let it settle a number or a date that could be two
LEAD = 2  # times as many as the next language has
BY_CONVENTION = ("en-US", "en-GB", "de")  # stand for a convention where no language shows
_HAS_MARKS = re.compile(r"\d[-/.,]\d")
_DAY_AND_MONTH = re.compile(r"(?<![\d.,])[0-3]\d\.[01]\d\.(?!\d)")  # 15.01. is no amount


@dataclass(frozen=True)
class Locale:
    tag: str | None = None
    shown: Convention = Convention()  # noqa: RUF009  # by the option, or else by the document's numbers and dates
    usual: Convention = Convention()  # noqa: RUF009  # for its language and territory
    is_given: bool = False


def tag_of(text: str) -> str | None:
    """The tag in its usual spelling, as en-GB is for en_gb. None if there is no such locale."""
    parts = re.split("[-_]", text.strip())
    if not re.fullmatch(r"(?i)[a-z]{2,3}(-[a-z0-9]{2,8}){0,3}", "-".join(parts), re.ASCII) or parts[0].lower() == "und":
        return None
    tag = "-".join([parts[0].lower(), *(part.title() if len(part) == 4 else part.upper() for part in parts[1:])])
    return tag if cldr.locale(tag) else None


def given(tag: str) -> Locale:
    return Locale(tag, _convention(tag), _convention(tag), True)


def shown_by(texts: Sequence[str]) -> Locale:
    """`texts` are the document's cells and paragraphs."""
    texts = list(dict.fromkeys(texts))
    shown, whole = _told(texts), "\n".join(texts)
    language, count = _language(whole)
    if not language:
        fitting = (tag for tag in BY_CONVENTION if any(shown) and _convention(tag).agrees(shown))
        return Locale(next(fitting, None), shown)
    lists = lexicon(__package__, "locales")
    territories = (name for name, one in lists["territories"].items() if language in one["languages"])
    local = [f"{language}-{name}" for name in territories if re.search(lists["territories"][name]["shown_by"], whole)]
    for tags in (local, lists["languages"][language]["usual"]):
        if tags := [tag for tag in tags if _convention(tag).agrees(shown)]:
            usual = _shared(tags) if count >= SETTLING_WORDS else Convention()
            return Locale(language if tags[1:] else tags[0], shown, usual)
    return Locale(language, shown)


def _shared(tags: list[str]) -> Convention:
    """What all of these locales do alike."""
    parts = zip(*map(_convention, tags), strict=True)
    return Convention(*(part[0] if len(set(part)) == 1 else None for part in parts))


def dates_that_tell(text: str) -> Iterator[Date]:
    """01/15 tells what comes first, though it has no year."""
    yield from dates_in(text)
    if kind_of(text) == "date" and (partial := partial_date_of(text)):
        yield partial


def _told(texts: Sequence[str]) -> Convention:
    """Amounts of money and grouped numbers outweigh the rest, among which are times, versions and sections."""
    marked = [text for text in texts if _HAS_MARKS.search(text)]
    numbers = [one for text in marked if kind_of(text) != "date" for one in numbers_in(_DAY_AND_MONTH.sub(" ", text))]
    amounts = (one for one in numbers if one.unit not in (None, "%") or ("." in one.digits and "," in one.digits))
    dates = (date for text in marked if kind_of(text) != "number" for date in dates_that_tell(text))
    return Convention(decimal_mark(amounts) or told_by(numbers, ()).mark, what_comes_first(dates))


def _language(text: str) -> tuple[str | None, int]:
    """With how many of its words the text has."""
    words, languages = set(plain_words(text)), lexicon(__package__, "locales")["languages"]
    counts = sorted((len(words.intersection(one["words"].split())), name) for name, one in languages.items())
    (rival, _), (most, language) = counts[-2:]
    return (language, most) if most >= max(NAMING_WORDS, LEAD * rival) else (None, 0)


def _convention(tag: str) -> Convention:
    return Convention(cldr.decimal_mark(tag), cldr.first_in_dates(tag))
