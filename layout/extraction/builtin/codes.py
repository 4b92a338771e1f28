"""A document's number, as it stands after its label."""

import re

from layout.extraction.builtin.labels import labels_in, listed, words
from layout.extraction.builtin.reading import LabelPair
from layout.extraction.builtin.values import Found, Text
from layout.text.dates import find_dates

_CODE = re.compile(r"[#°º:\s]*((?:[A-Z]{1,4} (?=\d))?[^\W_](?:[\w/.-]*[^\W_])?(?: ?/ ?\d+\b)*)")
_GROUPS = re.compile(r"(?:(?: ?[-–] ?| )\d+(?![\w/%]|[.,:]\d| %))+")


def code_after(pair: LabelPair) -> Text | None:
    """Such as INV/2023/12. It has a digit, and is no date or amount."""
    match = _CODE.match(pair.text)
    if not match or not re.search(r"\d", code := match[1]) or re.fullmatch(r"[\d.]+\.\d\d", code):
        return None
    dates = list(find_dates(pair.text))
    is_date = any(one.start == match.start(1) and one.end >= match.end(1) for one in dates)
    if is_date or re.match(r",\d| ?%", pair.text[match.end() :]):
        return None
    end = next((one.start for one in dates if one.start >= match.end()), len(pair.text))
    return _with_groups(code, pair.text[match.end() : end], pair)


def _with_groups(code: str, rest: str, pair: LabelPair) -> Text:
    """Digits after a space or a dash are part of it if nothing else follows: they may begin an address."""
    if not (groups := _GROUPS.match(rest)):
        return Found(code, pair.span)
    after = rest[groups.end() :].lstrip(" .,;|")
    is_label = any(not label.start for label in labels_in(after, "invoice"))
    is_ended = is_label or listed("dated").issuperset(words(after)[:1])
    if is_ended and not pair.is_below:  # under a label, the next column's figure may have joined it
        return Found(code + groups[0], pair.span)
    return Found(code, pair.span).doubted("rival_values", f"It could also be {code}{groups[0]}.")
