"""Running heads and feet, as several pages show them by coming back."""

import re
from collections import defaultdict
from collections.abc import Sequence

from layout.boxes import Box
from layout.merge.furniture import MONEY, WIDE_MARGIN, is_in_margin
from layout.result import Element, Page

SAME_PLACE = 0.01  # of the page's height


def with_running_texts(pages: Sequence[Page]) -> list[Page]:
    """A text in a margin that comes back at the same height is furniture, but for its first time as a heading."""
    seen: dict[tuple[str, bool], list[tuple[Page, Element]]] = defaultdict(list)
    for page in pages:
        for element in page.elements:
            box = Box(*element.bbox)
            if element.text and is_in_margin(box, Box(0, 0, page.width, page.height), WIDE_MARGIN):
                seen[_numbers_aside(element.text), box.cy < page.height / 2].append((page, element))
    running = set[int]()
    for (first_page, first), *rest in seen.values():
        again = [
            e
            for page, e in rest
            if page is not first_page and abs(e.bbox[1] - first.bbox[1]) < SAME_PLACE * page.height
        ]
        if 2 * len(again) >= len(pages) and not MONEY.search(first.text or ""):
            running.update(map(id, [*again, *[first] * (first.kind != "heading")]))
    as_furniture = {"kind": "furniture", "level": None}
    return [
        page.model_copy(
            update={"elements": [e.model_copy(update=as_furniture) if id(e) in running else e for e in page.elements]}
        )
        for page in pages
    ]


def _numbers_aside(text: str) -> str:
    """Less a page's number at either end, and with any other kept: Invoice 18 is not Invoice 17 again."""
    return re.sub(r"^\d{1,4} {1,}(?=\D)|(?i:\b(?:page|seite)) \d+|[|·–-] \d{1,4}$", "", text)
