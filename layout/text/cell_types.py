"""Classifying a cell's text as a number, a date, text or blank, in any locale."""

import re
from functools import lru_cache
from typing import Literal

from layout.text.dates import is_date
from layout.text.marks import without_struck_text
from layout.text.numbers import CURRENCY_SIGN, CURRENCY_SIGNS, TEXT_CACHE_SIZE, parse_number

CellType = Literal["number", "date", "text", "blank"]
_DIGIT = re.compile(r"\d")
_NIL = re.compile(rf"\s*(?:{CURRENCY_SIGN}?\s*[-−–—\u2012―_]+\s*[{CURRENCY_SIGNS}%]?\s*)?")


@lru_cache(TEXT_CACHE_SIZE)
def classify_text(text: str) -> CellType:
    """Returns the type of a cell's whole text. A date may be partial or a period, and a dash for nil is blank."""
    text = without_struck_text(text).strip() or text.replace("~~", "")
    if _NIL.fullmatch(text):
        return "blank"
    if not _DIGIT.search(text):
        return "text"
    return "number" if parse_number(text) else "date" if is_date(text) else "text"
