"""The depth of each heading and each list item."""

import re
from bisect import bisect_right
from collections import Counter, defaultdict
from collections.abc import Sequence
from itertools import groupby

from layout.result import Element, Page

DEEPEST = 6
SAME_SIZE = 1.06  # the ratio within which two sizes of type are one
INDENT = 0.6  # times the size of the type
_NUMBERED = re.compile(r"(?:\d{1,2}((?:\.\d{1,2})*)\.?|[A-Z]((?:\.\d{1,2})+)|[IVX]+\.) +[^\W\d]")


def with_levels(pages: Sequence[Page]) -> list[Page]:
    levels = _of_headings([one for page in pages for one in page.elements if one.kind == "heading"])
    for page in pages:
        for is_list, run in groupby(page.elements, lambda element: element.kind == "list_item"):
            levels |= _of_items(list(run)) if is_list else {}

    def levelled(element: Element) -> Element:
        return element.model_copy(update={"level": levels[id(element)]}) if id(element) in levels else element

    return [page.model_copy(update={"elements": list(map(levelled, page.elements))}) for page in pages]


def _of_headings(headings: Sequence[Element]) -> dict[int, int]:
    """By identity. The PDF's outline tells first, then a heading's number, then others in type of its size."""
    sizes = _steps(sorted({one.font_size or 0 for one in headings}))
    by_size: dict[int, list[Element]] = defaultdict(list)
    for heading in headings:
        by_size[bisect_right(sizes, heading.font_size or 0)].append(heading)
    levels, last, titles = dict[int, int](), 0, None
    for _, same in sorted(by_size.items(), reverse=True):
        told = Counter(filter(None, map(_told, same)))
        if told and titles is None:
            titles = min(last, 1) if min(told) == 1 else 0  # a larger heading with no number stands over them all
        last = told.most_common(1)[0][0] + (titles or 0) if told else last + 1
        levels |= {id(one): min(DEEPEST, own + (titles or 0) if (own := _told(one)) else last) for one in same}
    return levels


def _told(heading: Element) -> int | None:
    number = _NUMBERED.match(heading.text or "")
    return heading.level or (1 + (number[1] or number[2] or "").count(".") if number else None)


def _steps(sizes: Sequence[float]) -> list[float]:
    """The least of each group of sizes that are about the same."""
    steps: list[float] = []
    for size in sizes:
        if not steps or size > SAME_SIZE * steps[-1]:
            steps.append(size)
    return steps


def _of_items(items: Sequence[Element]) -> dict[int, int]:
    """By their indents. One that stands higher than the last is in the next column, and is taken to be as deep."""
    levels, indents, above = {}, list[float](), items[0]
    for item in items:
        left, step = item.bbox[0], INDENT * (item.font_size or item.bbox[3] - item.bbox[1])
        if item.bbox[1] < above.bbox[1]:
            indents = [indent + left - indents[-1] for indent in indents]
        while indents and left < indents[-1] - step:
            indents.pop()
        if not indents or left > indents[-1] + step:
            indents.append(left)
        levels[id(item)], above = min(DEEPEST, len(indents)), item
    return levels
