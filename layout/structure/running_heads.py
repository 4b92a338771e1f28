"""Running heads and feet, as several pages show them by coming back."""

import re
from collections import defaultdict
from collections.abc import Sequence

from layout.boxes import Box
from layout.result import Element, Page
from layout.structure.merge.headers_footers import WIDE_MARGIN, is_in_margin
from layout.text.money import mentions_money

SAME_PLACE = 0.01  # of the page's height


def with_running_texts(pages: Sequence[Page]) -> list[Page]:
    """A text in a margin that comes back at the same height is furniture, but for its first time as a heading."""
    seen: dict[tuple[str, bool], list[tuple[Page, Element]]] = defaultdict(list)
    for page in pages:
        for element in page.elements:
            box = Box(*element.bbox)
            if element.text and is_in_margin(box, Box(0, 0, page.width, page.height), WIDE_MARGIN):
                seen[_numbers_aside(element, page), box.cy < page.height / 2].append((page, element))
    running, repeated = set[int](), set[int]()
    for (first_page, first), *rest in seen.values():
        again = [
            e
            for page, e in rest
            if page is not first_page and abs(e.bbox[1] - first.bbox[1]) < SAME_PLACE * page.height
        ]
        if 2 * len(again) >= len(pages) and not mentions_money(first.text or ""):
            running.update(map(id, [*again, *[first] * (first.kind != "heading")]))
            repeated.update(map(id, [first, *again]))
    return [_with_furniture(page, running, repeated) for page in pages]


def _with_furniture(page: Page, running: set[int], repeated: set[int]) -> Page:
    """What has some of the body between it and the page's edge is part of the body, as in a form letter."""
    body = [e.bbox for e in page.elements if e.kind not in ("furniture", "picture") and id(e) not in repeated]
    top, bottom = min((box[3] for box in body), default=page.height), max((box[1] for box in body), default=0)

    def is_running(element: Element) -> bool:
        middle = Box(*element.bbox).cy
        return id(element) in running and (middle < top if middle < page.height / 2 else middle > bottom)

    elements = [
        e.model_copy(update={"kind": "furniture", "level": None}) if is_running(e) else e for e in page.elements
    ]
    return page.model_copy(update={"elements": elements})


def _numbers_aside(element: Element, page: Page) -> str:
    """A number at either end may count on with the pages, unless in a heading: Invoice 18 is not Invoice 17 again."""
    text = re.sub(r"(?i)\b(?:page|seite) \d+", "", element.text or "")
    if element.kind == "heading":
        return text
    return re.sub(r"^\d{1,4}(?= +\D)|(?<=[|·–-] )\d{1,4}$", lambda n: f"+{int(n[0]) - page.number}", text)
