"""The depth of each heading and each list item."""

import re
from bisect import bisect_right
from collections import Counter, defaultdict
from collections.abc import Sequence
from itertools import groupby

from layout.result import Element, Page

MAX_LEVEL = 6
MAX_SIZE_RATIO = 1.06  # the ratio within which two sizes of type are one
MIN_INDENT = 0.6  # times the size of the type
_NUMBERED = re.compile(r"(?:\d{1,2}((?:\.\d{1,2})*)\.?|[A-Z]((?:\.\d{1,2})+)|[IVX]+\.) +[^\W\d]")


def with_levels(pages: Sequence[Page]) -> list[Page]:
    """Returns the pages with a level on each heading and list item."""
    levels = _heading_levels([element for page in pages for element in page.elements if element.kind == "heading"])
    for page in pages:
        for is_list, run in groupby(page.elements, lambda element: element.kind == "list_item"):
            levels |= _item_levels(list(run)) if is_list else {}

    def levelled(element: Element) -> Element:
        return element.model_copy(update={"level": levels[id(element)]}) if id(element) in levels else element

    return [page.model_copy(update={"elements": list(map(levelled, page.elements))}) for page in pages]


def _heading_levels(headings: Sequence[Element]) -> dict[int, int]:
    """Returns each heading's level by its `id`: from the PDF's outline, or its number, or else others of its size."""
    sizes = _size_groups(sorted({heading.font_size or 0 for heading in headings}))
    by_size: dict[int, list[Element]] = defaultdict(list)
    for heading in headings:
        by_size[bisect_right(sizes, heading.font_size or 0)].append(heading)
    levels, last, titles = dict[int, int](), 0, None
    for _, same in sorted(by_size.items(), reverse=True):
        stated = Counter(filter(None, map(_stated_level, same)))
        if stated and titles is None:
            titles = min(last, 1) if min(stated) == 1 else 0  # a larger heading with no number stands over them all
        last = stated.most_common(1)[0][0] + (titles or 0) if stated else last + 1
        for heading in same:
            levels[id(heading)] = min(MAX_LEVEL, own + (titles or 0) if (own := _stated_level(heading)) else last)
    return levels


def _stated_level(heading: Element) -> int | None:
    number = _NUMBERED.match(heading.text or "")
    return heading.level or (1 + (number[1] or number[2] or "").count(".") if number else None)


def _size_groups(sizes: Sequence[float]) -> list[float]:
    """Returns the least of each group of sizes that are about the same."""
    steps: list[float] = []
    for size in sizes:
        if not steps or size > MAX_SIZE_RATIO * steps[-1]:
            steps.append(size)
    return steps


def _item_levels(items: Sequence[Element]) -> dict[int, int]:
    """Returns each item's depth by its `id`, from the indents. One that starts a new column is as deep as the last."""
    levels, indents, above = {}, list[float](), items[0]
    for item in items:
        left, step = item.bbox[0], MIN_INDENT * (item.font_size or item.bbox[3] - item.bbox[1])
        if item.bbox[1] < above.bbox[1]:
            indents = [indent + left - indents[-1] for indent in indents]
        while indents and left < indents[-1] - step:
            indents.pop()
        if not indents or left > indents[-1] + step:
            indents.append(left)
        levels[id(item)], above = min(MAX_LEVEL, len(indents)), item
    return levels
