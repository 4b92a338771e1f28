"""The cells of a table that can only be one number. Any other stays text."""

import re
from dataclasses import dataclass
from decimal import Decimal

from layout.result import Table

MOST_DIGITS = 15  # what a spreadsheet keeps
IDENTIFIER_DIGITS = 10  # a bare run this long is an account or a telephone
_PARTS = re.compile(
    r"(?P<minus>[-−])?(?P<before>[$€£¥₹])? ?(?P<open>\()?(?P<inner>[-−$€£¥₹])? ?"
    r"(?P<digits>[0-9](?:[0-9.,'\u2019 ]{0,40}[0-9])?) ?(?P<after>[$€£¥₹%])?(?P<close>[-−)])?"
)
_BY_POINT = {
    point: re.compile(
        rf"(?P<whole>0|[1-9][0-9]*|[1-9][0-9]{{0,2}}(?P<group>[{group}'\u2019 ])[0-9]{{3}}(?:(?P=group)[0-9]{{3}})*"
        rf"{lakhs})(?:[{point}](?P<fraction>[0-9]+))?"
    )
    for point, group, lakhs in ((".", ",", r"|[1-9][0-9]?(?:,[0-9]{2})+,[0-9]{3}"), (",", ".", ""))
}


@dataclass(frozen=True)
class Number:
    """A value, and how the page wrote it."""

    value: Decimal
    decimals: int
    grouped: bool
    before: str  # a currency sign
    after: str  # a currency sign, or %
    bracketed: bool


def numbers(table: Table) -> dict[tuple[int, int], Number]:
    """By row and column. `1,234` counts only where the table's other numbers all show one decimal mark."""
    body = list(enumerate(table.rows))[table.header_rows :]
    found = {(row, col): _readings(text) for row, texts in body for col, text in enumerate(texts)}
    points = {point for ways in found.values() if len(ways) == 1 for point in ways}
    codes = {col for _, texts in body for col, text in enumerate(texts) if re.fullmatch(r"0[0-9]+", text)}
    chosen = {}
    for (row, col), ways in found.items():
        if col in codes and table.rows[row][col].isdigit():
            continue  # 10115 is a postcode in a column that has 01067
        if len(set(ways.values())) == 1:
            chosen[row, col] = next(iter(ways.values()))
        elif ways and len(points) == 1:
            chosen[row, col] = ways[min(points)]
    return chosen


def _readings(text: str) -> dict[str, Number]:
    """The number under each decimal mark that fits it."""
    if not (parts := _PARTS.fullmatch(" ".join(text.split()))):
        return {}
    marks = "".join(parts[name] or "" for name in ("minus", "before", "open", "inner", "after", "close"))
    signs, units = re.findall(r"[-−(]", marks), re.findall(r"[^-−()]", marks)
    if len(signs) > 1 or len(units) > 1 or ("(" in marks) != (")" in marks):
        return {}
    digits, after = parts["digits"], parts["after"] or ""
    if not units and _is_label(digits, parts["close"]):
        return {}
    ways = {}
    for point, pattern in _BY_POINT.items():
        if match := pattern.fullmatch(digits):
            whole, fraction = re.sub(r"\D", "", match["whole"]), match["fraction"] or ""
            value = Decimal(f"{'-' * len(signs)}{whole}.{fraction}") / (100 if after == "%" else 1)
            if len(whole + fraction) <= MOST_DIGITS:
                before = "" if after else "".join(units)
                ways[point] = Number(value, len(fraction), whole != match["whole"], before, after, "(" in marks)
    return ways


def _is_label(digits: str, closing: str | None) -> bool:
    """As a footnote's (1), a list's 1-, an account's number and a telephone's 555 123 are."""
    if digits.isdigit():
        return len(digits) >= IDENTIFIER_DIGITS or (len(digits) < 3 if closing == ")" else bool(closing))
    return digits.replace(" ", "").isdigit()
