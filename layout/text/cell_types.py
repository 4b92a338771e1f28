"""What kind of thing a whole cell is, in any locale."""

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
    """A number is one figure with its signs and marks. A date may be partial, or a period. A dash for nil is blank."""
    text = standing(text).strip() or text.replace("~~", "")
    if _NIL.fullmatch(text):
        return "blank"
    if not _DIGIT.search(text):
        return "text"
    return "number" if number_of(text) else "date" if is_date(text) else "text"
