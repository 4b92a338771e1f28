"""Parsing numbers as they are printed: 1,234.50, 1.234,50, 1 234,50, 1'234.50, 12,34,567.00, (200.00), 200.00 CR."""

import re
from collections.abc import Iterator
from dataclasses import dataclass, replace
from decimal import Decimal
from functools import lru_cache

from layout.text.cldr import currency
from layout.text.marks import SUPERSCRIPTS

MAX_DIGITS_LENGTH = 26  # characters of digits: more is a code
MAX_VALUE_LENGTH = 60  # characters of a number with all its signs, or of a date
TEXT_CACHE_SIZE = 1 << 14  # texts
CURRENCY_SIGNS = "$£¥฿" + "".join(map(chr, range(0x20A0, 0x20C1)))  # with Unicode's whole block of them
CURRENCY_SIGN = f"[{CURRENCY_SIGNS}]"  # as a pattern
_SIGN = rf"(?:[A-Z]{{0,2}}{CURRENCY_SIGN}|[A-Z]{{3}}(?![A-Za-z]))"
_NOTES = rf"(?:[{SUPERSCRIPTS}]+(?:,[{SUPERSCRIPTS}]+)*)?"  # of footnotes: they may stand between a number and its sign
_DIGITS = r"(?P<digits>(?>\d{1,3}(?:[ '\u2019]\d{3}(?!\d))+(?:[.,]\d+)?|\d+(?:[.,]\d+)*|(?<![\w.])\.\d+))"
_IN_TEXT = re.compile(
    rf"""(?P<open>\(\ ?)?
    (?P<minus>(?<![\w.,/-])[-−–](?:\ (?={_SIGN}))?|^[-−–]\ )?
    (?P<sign>(?<![A-Za-z]){_SIGN}\ ?(?P<inner>(?<![A-Z])[-−–]|\()?)?
    (?(sign)|(?<![A-Za-z\d])(?<!\d[.,/:]))
    {_DIGITS}
    (?![/:]\d){_NOTES}
    (?P<percent>\ ?%)?(?P<after>\ ?{_SIGN}(?!\ ?\d))?{_NOTES}
    (?P<close>\ ?\))?(?P<trailing>[-−](?![^\W{SUPERSCRIPTS}]|[(-]))?{_NOTES}""",
    re.VERBOSE,
)
_WHOLE_TEXT = re.compile(rf"(?P<before>\D*?){_DIGITS}(?P<no_cents>[.,][-–—]{{1,2}})?(?P<after>\D*)")
_AFFIX = re.compile(
    rf"(?P<unit>%|{_SIGN}|(?:kr|Rs|Fr)\.?|zł|Kč)|(?P<side>(?i:cr|dr)\.?)|(?P<note>[{SUPERSCRIPTS}*†‡][{SUPERSCRIPTS}*†‡,]*)"
    r"|(?P<sign>[-−–+(])|(?P<close>\))|(?P<other>\S)"
)
_FROM_ARABIC = str.maketrans(  # its separators and percent sign, and its own and Persian's digits
    {0x66A: "%", 0x66B: ".", 0x66C: ","} | {zero + n: str(n) for zero in (0x660, 0x6F0) for n in range(10)}
)
_TWO_NUMBERS = re.compile(r"\d *[\n\t]\s*\d")  # two numbers, and not one with spaces in it
_FORMS_BY_MARK = {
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
    credit_mark: str = ""  # CR or DR. The readings leave it out, since either may stand for a minus.
    footnote_marks: str = ""  # its footnote marks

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
        """Whether it is only digits, as a code is too."""
        return self.digits.isdecimal() and self.end - self.start == len(self.digits)

    @property
    def may_be_label(self) -> bool:
        """Whether it may be an identifier and not a quantity, such as (1), 1-, +49 or 555 123."""
        if self.symbol or not self.digits.replace(" ", "").isdecimal():
            return False
        return " " in self.digits or self.sign in (" -", "+", " +") or (self.sign == "(" and len(self.digits) < 3)

    def read(self, mark: str | None) -> Decimal | None:
        """Returns the only reading, or else the one with this decimal mark."""
        return self.readings.get(mark or "") if self.is_ambiguous else next(iter(self.readings.values()))


def parse_number(text: str) -> Number | None:
    """Returns the number, if the text is only a number with its signs and marks."""
    return _parse_exactly(text) if len(text) <= MAX_VALUE_LENGTH else None


def find_numbers(text: str) -> Iterator[Number]:
    """Yields the numbers in a text, from left to right."""
    if alone := parse_number(text):
        yield replace(alone, end=len(text))
        return
    for match in _IN_TEXT.finditer(text if text.isascii() else text.translate(_FROM_ARABIC)):
        if readings := _readings(match["digits"], _is_negative(match, text)):
            yield Number(match.start(), match.end(), match["digits"], readings, "%" if match["percent"] else "")


def is_plain_number(text: str) -> bool:
    """Returns whether the text is only a number, with no CR or DR, and not a code such as 007."""
    numbers = (number for number in find_numbers(text) if number.end - number.start == len(text))
    return any(not number.credit_mark and not re.match(r"0\d", number.digits) for number in numbers)


@lru_cache(TEXT_CACHE_SIZE)
def _parse_exactly(printed: str) -> Number | None:
    text = " ".join(printed.translate(_FROM_ARABIC).split())
    if not (parts := _WHOLE_TEXT.fullmatch(text)) or _TWO_NUMBERS.search(printed):
        return None
    before, after = _affixes(parts["before"]), _affixes(parts["after"])
    if before is None or after is None or before.keys() & after.keys() or before.keys() & {"close", "side", "note"}:
        return None
    marks, digits = before | after, parts["digits"]
    sign = before.get("sign") or (f" {after['sign']}" if "sign" in after else "")
    sign, symbol = re.sub("[−–]", "-", sign), marks.get("unit", "")
    if sign == " (" or (sign == "(") != ("close" in after) or (sign and "side" in after):
        return None
    if symbol.isalpha() and (not currency(symbol) or _is_product_code(symbol, digits, text)):
        return None
    readings = _readings(digits, sign.strip() in ("-", "("))
    if no_cents := parts["no_cents"]:  # 12,- has a decimal mark, and so has 1.200,-
        readings = {mark: value for mark, value in readings.items() if mark == no_cents[0] and mark not in digits}
    side, note = after.get("side", "").upper().rstrip("."), after.get("note", "")
    return Number(0, len(text), digits, readings, symbol, "unit" in before, sign, side, note) if readings else None


def _affixes(text: str) -> dict[str, str] | None:
    """Returns what stands on one side of the digits, by kind, or None if a kind comes twice or is unknown."""
    found = [(match.lastgroup or "", match[0]) for match in _AFFIX.finditer(text)] if text else []
    kinds = dict(found)
    return kinds if len(kinds) == len(found) and "other" not in kinds else None


def _is_product_code(code: str, digits: str, text: str) -> bool:
    """Returns whether the text is a code such as PEN123 or CAD-100, though PEN and CAD are currencies."""
    return digits.isdecimal() and text in (code + digits, f"{code}-{digits}")


def _readings(digits: str, is_negative: bool) -> dict[str, Decimal]:
    minus = "-" * is_negative
    return {
        mark: Decimal(minus + re.sub(rf"[^\d{mark}]", "", digits).replace(mark, "."))
        for mark, form in _FORMS_BY_MARK.items()
        if len(digits) <= MAX_DIGITS_LENGTH and form.fullmatch(digits)
    }


def _is_negative(match: re.Match[str], text: str) -> bool:
    """In a sentence, brackets around a bare whole number are only brackets."""
    is_money = match["sign"] or match["after"] or not match["digits"].isdecimal() or match[0] == text.strip()
    is_bracketed = (match["open"] or match["inner"] == "(") and match["close"]
    is_minus = match["minus"] or match["inner"] not in (None, "(")
    return bool(is_minus or (is_money and (is_bracketed or match["trailing"])))
