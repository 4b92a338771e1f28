"""Telling an amount of money from other numbers."""

import re

from layout.text.numbers import CURRENCY_SIGN, parse_number

_SIGN = re.compile(CURRENCY_SIGN)
_CENTS = re.compile(r"(?<![\d.,])[1-9][\d.,]*[.,]\d\d(?![\d.,%])")
_IN_TEXT = re.compile(rf"{CURRENCY_SIGN}\s?\d|\d[.,]\d\d(?![\d./:-])")


def is_currency_sign(text: str) -> bool:
    """Returns whether the text is one currency sign, such as € or ₩, and nothing else."""
    return bool(_SIGN.fullmatch(text))


def has_currency(figure: str) -> bool:
    """Returns whether a figure has a currency's sign or code, as ₩5,000 and CHF 500 do."""
    return bool(_SIGN.search(figure) or ((number := parse_number(figure)) and number.symbol and not number.is_percent))


def is_money(figure: str) -> bool:
    """Returns whether a figure has a currency or two decimals, unlike the ticks of an axis or a section's number."""
    return bool(_CENTS.search(figure)) or has_currency(figure)


def mentions_money(text: str) -> bool:
    """Returns whether there is an amount of money anywhere in a line of text."""
    return bool(_IN_TEXT.search(text)) or (any(map(str.isdigit, text)) and has_currency(text))
