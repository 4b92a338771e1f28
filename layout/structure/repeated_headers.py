"""Headers and footers that are found because they repeat on several pages."""

import re
from collections import defaultdict
from collections.abc import Sequence

from layout.boxes import Box
from layout.result import Element, Page
from layout.structure.merge.headers_footers import MAX_MARGIN, is_in_margin
from layout.text.money import mentions_money
from layout.text.vocabulary import phrase_pattern

MAX_DRIFT = 0.01  # of the page's height


def with_headers_and_footers(pages: Sequence[Page]) -> list[Page]:
    """Marks as `furniture` each text that repeats at one height in a margin, but for its first time as a heading."""
    seen: dict[tuple[str, bool], list[tuple[Page, Element]]] = defaultdict(list)
    for page in pages:
        for element in page.elements:
            box = Box(*element.bbox)
            if element.text and is_in_margin(box, Box(0, 0, page.width, page.height), MAX_MARGIN):
                seen[_repeat_key(element, page), box.cy < page.height / 2].append((page, element))
    running, repeated = set[int](), set[int]()
    for (first_page, first), *rest in seen.values():
        again = [
            e for page, e in rest if page is not first_page and abs(e.bbox[1] - first.bbox[1]) < MAX_DRIFT * page.height
        ]
        if 2 * len(again) >= len(pages) and not mentions_money(first.text or ""):
            running.update(map(id, [*again, *[first] * (first.kind != "heading")]))
            repeated.update(map(id, [first, *again]))
    return [_with_furniture(page, running, repeated) for page in pages]


def _with_furniture(page: Page, running: set[int], repeated: set[int]) -> Page:
    """Marks the page's `running` texts, unless some of the body is between one and the edge, as in a form letter."""
    body = [e.bbox for e in page.elements if e.kind not in ("furniture", "picture") and id(e) not in repeated]
    top, bottom = min((box[3] for box in body), default=page.height), max((box[1] for box in body), default=0)

    def is_running(element: Element) -> bool:
        middle = Box(*element.bbox).cy
        return id(element) in running and (middle < top if middle < page.height / 2 else middle > bottom)

    elements = [
        e.model_copy(update={"kind": "furniture", "level": None}) if is_running(e) else e for e in page.elements
    ]
    return page.model_copy(update={"elements": elements})


def _repeat_key(element: Element, page: Page) -> str:
    """Returns the text less a number that counts on with the pages. A heading keeps it: Invoice 18 is not 17 again."""
    text = re.sub(rf"(?i)\b{phrase_pattern('page')} \d+", "", element.text or "")
    if element.kind == "heading":
        return text
    return re.sub(r"^\d{1,4}(?= +\D)|(?<=[|·–-] )\d{1,4}$", lambda n: f"+{int(n[0]) - page.number}", text)
