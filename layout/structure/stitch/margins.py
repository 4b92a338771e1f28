"""What may stand between the two parts of a table: running heads and feet, and words such as "continued"."""

import re

from layout.boxes import Box
from layout.result import Element, Page

MARGIN = 0.1  # of the page's height, where running heads and feet are
CONTINUED = re.compile(r"\bcont(inued|'d|d\b|\.)|(carried|brought) forward|fortsetzung|\(suite\)|\bsuite\W*$", re.I)
_PAGE_NUMBER = re.compile(r"\b(page|seite|p\.)\s*\d+(\s*(of|von|/)\s*\d+)?|^\W*\d+(\s*(of|/)\s*\d+)?\W*$", re.I)


def nothing_between(before: Page, end: Box, after: Page, start: Box) -> bool:
    feet = (element for element in before.elements if Box(*element.bbox).cy > end.y1)
    heads = (element for element in after.elements if Box(*element.bbox).cy < start.y0)
    return all(is_foot(e, before, after) for e in feet) and all(is_head(e, before) for e in heads)


def is_foot(element: Element, page: Page, after: Page) -> bool:
    is_low = element.kind == "furniture" or element.bbox[1] > (1 - MARGIN) * page.height
    return not element.table_id and (is_low or is_running(element, after))


def is_head(element: Element, before: Page) -> bool:
    if element.table_id or is_running(element, before):
        return not element.table_id
    shapes = {_shape(other) for other in before.elements}  # to tell that Invoice 18 is the next after Invoice 17
    return element.kind == "furniture" and _shape(element) not in shapes


def is_running(element: Element, other: Page) -> bool:
    """Whether it is an aside, or is on the other page too."""
    return is_aside(element) or (not element.table_id and _unnumbered(element) in map(_unnumbered, other.elements))


def is_aside(element: Element) -> bool:
    return not element.table_id and (not _unnumbered(element) or bool(CONTINUED.search(element.text or "")))


def _unnumbered(element: Element) -> str:
    return "".join(filter(str.isalnum, _PAGE_NUMBER.sub("", element.text or ""))).casefold()


def _shape(element: Element) -> str:
    return re.sub(r"\d+", "0", _unnumbered(element))
