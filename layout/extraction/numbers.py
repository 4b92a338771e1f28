"""Numbers as documents print them: 1,234.50, 1.234,50, 1 234,50, 1'234.50, 12,34,567.00, (200.00) and 200.00-."""

import re
from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from decimal import Decimal

from layout.extraction.words import RAISED

LONGEST = 26  # characters: more is a code
_SIGN = r"(?:[A-Z]{0,2}[$€£¥₹₩₽₺]|[A-Z]{3}(?![A-Za-z]))"
_MARKS = rf"(?:[{RAISED}]+(?:,[{RAISED}]+)*)?"  # of footnotes: they may stand between a number and its sign
_NUMBER = re.compile(
    rf"""(?P<open>\(\ ?)?
    (?P<minus>(?<![\w.,/-])[-−–](?:\ (?={_SIGN}))?|^[-−–]\ )?
    (?P<sign>(?<![A-Za-z]){_SIGN}\ ?(?P<inner>(?<![A-Z])[-−–]|\()?)?
    (?(sign)|(?<![A-Za-z\d])(?<!\d[.,/:]))
    (?P<digits>(?>\d{{1,3}}(?:[ '\u2019]\d{{3}}(?!\d))+(?:[.,]\d+)?|\d+(?:[.,]\d+)*|(?<![\w.])\.\d+))
    (?![/:]\d){_MARKS}
    (?P<percent>\ ?%)?(?P<after>\ ?{_SIGN}(?!\ ?\d))?{_MARKS}
    (?P<close>\ ?\))?(?P<trailing>[-−](?![^\W{RAISED}]|[(-]))?{_MARKS}""",
    re.VERBOSE,
)
_WITH_MARK = {
    ".": re.compile(r"(?:\d*|[1-9]\d{0,2}(?:,\d{3})+|[1-9]\d?(?:,\d\d)+,\d{3}|\d{1,3}(?:[ '\u2019]\d{3})+)(?:\.\d+)?"),
    ",": re.compile(r"(?:\d+|[1-9]\d{0,2}(?:\.\d{3})+|\d{1,3}(?:[ '\u2019]\d{3})+)(?:,\d+)?"),
}


@dataclass(frozen=True)
class Number:
    start: int
    end: int
    digits: str
    readings: dict[str, Decimal]  # by decimal mark. Two that differ make it ambiguous.
    is_percent: bool

    @property
    def is_ambiguous(self) -> bool:
        return len(set(self.readings.values())) > 1


def numbers_in(text: str) -> Iterator[Number]:
    for match in _NUMBER.finditer(text):
        digits = match["digits"]
        if len(digits) > LONGEST:
            continue
        sign = -1 if _is_negative(match, text) else 1
        readings = {
            mark: sign * Decimal(re.sub(rf"[^\d{mark}]", "", digits).replace(mark, "."))
            for mark, form in _WITH_MARK.items()
            if form.fullmatch(digits)
        }
        if readings:
            yield Number(match.start(), match.end(), digits, readings, bool(match["percent"]))


def is_amount(text: str) -> bool:
    """Whether it is one number and no more, and not a code such as 007."""
    return any(one.end - one.start == len(text) and not re.match(r"0\d", one.digits) for one in numbers_in(text))


def decimal_mark(numbers: Iterable[Number]) -> str | None:
    """The mark that all the telling numbers agree on. One with a single decimal may be a section's, or a list."""
    telling = (one for one in numbers if len(one.readings) == 1 and re.search(r"[.,]\d\d", one.digits))
    marks = {mark for one in telling for mark in one.readings}
    return marks.pop() if len(marks) == 1 else None


def _is_negative(match: re.Match[str], text: str) -> bool:
    """In a sentence, brackets around a bare whole number are only brackets."""
    is_money = match["sign"] or match["after"] or not match["digits"].isdecimal() or match[0] == text.strip()
    is_bracketed = (match["open"] or match["inner"] == "(") and match["close"]
    is_minus = match["minus"] or match["inner"] not in (None, "(")
    return bool(is_minus or (is_money and (is_bracketed or match["trailing"])))
