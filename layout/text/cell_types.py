"""Classifying a cell's text as a number, a date, text or blank, in any locale."""

import re
from functools import lru_cache
from typing import Literal

from layout.text.dates import is_date
from layout.text.marks import standing
from layout.text.numbers import CACHED, CURRENCY_SIGN, CURRENCY_SIGNS, number_of

Kind = Literal["number", "date", "text", "blank"]
_DIGIT = re.compile(r"\d")
_NIL = re.compile(rf"\s*(?:{CURRENCY_SIGN}?\s*[-−–—\u2012―_]+\s*[{CURRENCY_SIGNS}%]?\s*)?")


@lru_cache(CACHED)
def kind_of(text: str) -> Kind:
    """Returns the type of a cell's whole text. A date may be partial or a period, and a dash for nil is blank."""
    text = standing(text).strip() or text.replace("~~", "")
    if _NIL.fullmatch(text):
        return "blank"
    if not _DIGIT.search(text):
        return "text"
    return "number" if number_of(text) else "date" if is_date(text) else "text"
