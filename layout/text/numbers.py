"""Numbers as documents print them: 1,234.50, 1.234,50, 1 234,50, 1'234.50, 12,34,567.00, (200.00) and 200.00 CR."""

import re
from collections.abc import Iterator
from dataclasses import dataclass, replace
from decimal import Decimal
from functools import lru_cache

from layout.text.cldr import currency
from layout.text.marks import RAISED

LONGEST = 26  # characters of digits: more is a code
LONGEST_CELL = 60  # characters of a number with all its signs, or of a date
CACHED = 1 << 14  # texts
CURRENCY_SIGNS = "$£¥฿" + "".join(map(chr, range(0x20A0, 0x20C1)))  # with Unicode's whole block of them
CURRENCY_SIGN = f"[{CURRENCY_SIGNS}]"  # as a pattern
_SIGN = rf"(?:[A-Z]{{0,2}}{CURRENCY_SIGN}|[A-Z]{{3}}(?![A-Za-z]))"
_MARKS = rf"(?:[{RAISED}]+(?:,[{RAISED}]+)*)?"  # of footnotes: they may stand between a number and its sign
_DIGITS = r"(?P<digits>(?>\d{1,3}(?:[ '\u2019]\d{3}(?!\d))+(?:[.,]\d+)?|\d+(?:[.,]\d+)*|(?<![\w.])\.\d+))"
_IN_TEXT = re.compile(
    rf"""(?P<open>\(\ ?)?
    (?P<minus>(?<![\w.,/-])[-−–](?:\ (?={_SIGN}))?|^[-−–]\ )?
    (?P<sign>(?<![A-Za-z]){_SIGN}\ ?(?P<inner>(?<![A-Z])[-−–]|\()?)?
    (?(sign)|(?<![A-Za-z\d])(?<!\d[.,/:]))
    {_DIGITS}
    (?![/:]\d){_MARKS}
    (?P<percent>\ ?%)?(?P<after>\ ?{_SIGN}(?!\ ?\d))?{_MARKS}
    (?P<close>\ ?\))?(?P<trailing>[-−](?![^\W{RAISED}]|[(-]))?{_MARKS}""",
    re.VERBOSE,
)
_ALONE = re.compile(rf"(?P<before>\D*?){_DIGITS}(?P<no_cents>[.,][-–—]{{1,2}})?(?P<after>\D*)")
_AROUND = re.compile(
    rf"(?P<unit>%|{_SIGN}|(?:kr|Rs|Fr)\.?|zł|Kč)|(?P<side>(?i:cr|dr)\.?)|(?P<note>[{RAISED}*†‡][{RAISED}*†‡,]*)"
    r"|(?P<sign>[-−–+(])|(?P<close>\))|(?P<other>\S)"
)
_PARTED = re.compile(r"\d *[\n\t]\s*\d")  # two numbers, and not one with spaces in it
_WITH_MARK = {
    ".": re.compile(r"(?:\d*|[1-9]\d{0,2}(?:,\d{3})+|[1-9]\d?(?:,\d\d)+,\d{3}|\d{1,3}(?:[ '\u2019]\d{3})+)(?:\.\d+)?"),
    ",": re.compile(r"(?:\d+|[1-9]\d{0,2}(?:\.\d{3})+|\d{1,3}(?:[ '\u2019]\d{3})+)(?:,\d+)?"),
}


@dataclass(frozen=True, slots=True)
class Number:
    """A number and how it is printed. Of those in running text, only the place, the readings and `%` are known."""

    start: int
    end: int
    digits: str
    readings: dict[str, Decimal]  # by decimal mark. Two that differ make it ambiguous.
    symbol: str = ""  # a currency's sign or code as printed, or %
    is_symbol_first: bool = False
    sign: str = ""  # as printed: "-", "+" or "(" before the digits, or " -" or " +" after them
    side: str = ""  # CR or DR. The readings leave it out, since either may stand for a minus.
    note: str = ""  # its footnote marks

    @property
    def is_ambiguous(self) -> bool:
        return len(self.readings) > 1 and self.readings["."] != self.readings[","]

    @property
    def is_percent(self) -> bool:
        return self.symbol == "%"

    @property
    def unit(self) -> str | None:
        return "%" if self.is_percent else currency(self.symbol) if self.symbol else None

    @property
    def is_bare(self) -> bool:
        """Whether it is digits and no more, as a code is too."""
        return self.digits.isdecimal() and self.end - self.start == len(self.digits)

    @property
    def may_be_label(self) -> bool:
        """As a footnote's (1), a list's 1-, and a telephone's +49 and 555 123 are."""
        if self.symbol or not self.digits.replace(" ", "").isdecimal():
            return False
        return " " in self.digits or self.sign in (" -", "+", " +") or (self.sign == "(" and len(self.digits) < 3)

    def read(self, mark: str | None) -> Decimal | None:
        """Its only reading, or else the one with this decimal mark."""
        return self.readings.get(mark or "") if self.is_ambiguous else next(iter(self.readings.values()))


def number_of(text: str) -> Number | None:
    """The number, if the text is one and no more."""
    return _alone(text) if len(text) <= LONGEST_CELL else None


def numbers_in(text: str) -> Iterator[Number]:
    if alone := number_of(text):
        yield replace(alone, end=len(text))
        return
    for match in _IN_TEXT.finditer(text):
        if readings := _readings(match["digits"], _is_negative(match, text)):
            yield Number(match.start(), match.end(), match["digits"], readings, "%" if match["percent"] else "")


def is_amount(text: str) -> bool:
    """Whether it is one number and no more, and not a code such as 007."""
    whole = (one for one in numbers_in(text) if one.end - one.start == len(text))
    return any(not one.side and not re.match(r"0\d", one.digits) for one in whole)


@lru_cache(CACHED)
def _alone(printed: str) -> Number | None:
    text = " ".join(printed.split())
    if not (parts := _ALONE.fullmatch(text)) or _PARTED.search(printed):
        return None
    before, after = _around(parts["before"]), _around(parts["after"])
    if before is None or after is None or before.keys() & after.keys() or before.keys() & {"close", "side", "note"}:
        return None
    marks, digits = before | after, parts["digits"]
    sign = before.get("sign") or (f" {after['sign']}" if "sign" in after else "")
    sign, symbol = re.sub("[−–]", "-", sign), marks.get("unit", "")
    if sign == " (" or (sign == "(") != ("close" in after) or (sign and "side" in after):
        return None
    if symbol.isalpha() and (not currency(symbol) or _is_article(symbol, digits, text)):
        return None
    readings = _readings(digits, sign.strip() in ("-", "("))
    if no_cents := parts["no_cents"]:  # 12,- has a decimal mark, and so has 1.200,-
        readings = {mark: one for mark, one in readings.items() if mark == no_cents[0] and mark not in digits}
    side, note = after.get("side", "").upper().rstrip("."), after.get("note", "")
    return Number(0, len(text), digits, readings, symbol, "unit" in before, sign, side, note) if readings else None


def _around(text: str) -> dict[str, str] | None:
    """What stands on one side of the digits, by kind. None if a kind comes twice, or something is of no kind."""
    found = [(match.lastgroup or "", match[0]) for match in _AROUND.finditer(text)] if text else []
    kinds = dict(found)
    return kinds if len(kinds) == len(found) and "other" not in kinds else None


def _is_article(code: str, digits: str, text: str) -> bool:
    """As PEN123 and CAD-100 are, though PEN and CAD are currencies."""
    return digits.isdecimal() and text in (code + digits, f"{code}-{digits}")


def _readings(digits: str, is_negative: bool) -> dict[str, Decimal]:
    minus = "-" * is_negative
    return {
        mark: Decimal(minus + re.sub(rf"[^\d{mark}]", "", digits).replace(mark, "."))
        for mark, form in _WITH_MARK.items()
        if len(digits) <= LONGEST and form.fullmatch(digits)
    }


def _is_negative(match: re.Match[str], text: str) -> bool:
    """In a sentence, brackets around a bare whole number are only brackets."""
    is_money = match["sign"] or match["after"] or not match["digits"].isdecimal() or match[0] == text.strip()
    is_bracketed = (match["open"] or match["inner"] == "(") and match["close"]
    is_minus = match["minus"] or match["inner"] not in (None, "(")
    return bool(is_minus or (is_money and (is_bracketed or match["trailing"])))
