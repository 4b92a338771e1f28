"""What may stand between the two parts of a table: headers and footers, and notes such as "continued"."""

import re

from layout.boxes import Box
from layout.result import Element, Page
from layout.text.money import is_money
from layout.text.vocabulary import Matcher, folded_words, phrase_pattern

FOOTER_ZONE = 0.1  # of the page's height
CONTINUED = Matcher("continued", "carried_forward", "brought_forward")
_AMBIGUOUS_FORWARD = Matcher("ambiguous_forward")
_NUMBER = rf"\d+(\s*({phrase_pattern('page_count')}|/)\s*\d+)?"
_PAGE_NUMBER = re.compile(rf"\b{phrase_pattern('page')}\s*{_NUMBER}|^\W*{_NUMBER}\W*$", re.I)


def only_margins_between(before: Page, end: Box, after: Page, start: Box) -> bool:
    """Returns whether only footers and headers stand between a box on one page and a box on the next."""
    below = (element for element in before.elements if Box(*element.bbox).cy > end.y1)
    above = (element for element in after.elements if Box(*element.bbox).cy < start.y0)
    has_only_footers = all(is_page_footer(element, before, after) for element in below)
    return has_only_footers and all(_is_page_header(element, before) for element in above)


def is_page_footer(element: Element, page: Page, after: Page) -> bool:
    """Returns whether an element under a table is a footer: low on the page, or repeated on the next."""
    is_low = element.kind == "furniture" or element.bbox[1] > (1 - FOOTER_ZONE) * page.height
    return not element.table_id and (is_low or is_running_text(element, after))


def is_running_text(element: Element, other: Page) -> bool:
    """Returns whether an element is a page number or a continuation note, or has its text on the other page too."""
    texts = map(_without_page_number, other.elements)
    return is_page_break_note(element) or (not element.table_id and _without_page_number(element) in texts)


def is_page_break_note(element: Element) -> bool:
    """Returns whether an element is only a page number, or is a note such as "continued" or "Carried forward 53.10"."""
    text = element.text or ""
    is_note = bool(CONTINUED.search(text)) or _is_ambiguous_forward(text)
    return not element.table_id and (is_note or not _without_page_number(element))


def _is_ambiguous_forward(text: str) -> bool:
    """A word such as "Report" counts only with an amount of money and no other word but a currency's code."""
    label = _AMBIGUOUS_FORWARD.search(text)
    return bool(label and not label.start and len(folded_words(text)) <= 2 and is_money(text[label.end :]))


def _is_page_header(element: Element, before: Page) -> bool:
    if element.table_id or is_running_text(element, before):
        return not element.table_id
    templates = map(_without_numbers, before.elements)  # to tell that Invoice 18 is the next after Invoice 17
    return element.kind == "furniture" and _without_numbers(element) not in templates


def _without_page_number(element: Element) -> str:
    return "".join(filter(str.isalnum, _PAGE_NUMBER.sub("", element.text or ""))).casefold()


def _without_numbers(element: Element) -> str:
    return re.sub(r"\d+", "0", _without_page_number(element))
