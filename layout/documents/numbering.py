"""Reads a page's printed number, such as "Page 2 of 3"."""

import re
from collections.abc import Sequence
from typing import NamedTuple

from layout.extraction.builtin.page.lines import Line
from layout.text.vocabulary import phrase_pattern

MARGIN_LINES = 3  # at the top and at the foot, in which a number with no label counts
_PAGE = phrase_pattern("page").replace(r"\.", "")
_COUNT = rf"(?:{phrase_pattern('page_count')}|/)"
_LABELLED = re.compile(
    rf"(?<![^\W\d_])(?:{_PAGE})(?:\.? ?n[or]?)?[ .:#]{{0,4}}(\d{{1,4}})(?: ?{_COUNT} ?(\d{{1,4}}))?(?![\d/]|[.,]\d)",
    re.I,
)
_BARE = re.compile(rf"[-–( ]*([1-9]\d{{0,2}})(?: ?{_COUNT} ?([1-9]\d{{0,2}}))?[-–) ]*", re.I)
_LABEL = re.compile(rf"(?:{_PAGE})\W*", re.I)


class PageNumber(NamedTuple):
    number: int
    pages: int | None  # of the document, if that is printed
    is_labelled: bool


def page_number(lines: Sequence[Line]) -> PageNumber | None:
    """Returns the page's own number. "Continued on page 2" is not that, so one with a count or fewer words is first."""
    found: list[tuple[int, PageNumber]] = []
    for index, line in enumerate(lines):
        is_outer = index < MARGIN_LINES or index >= len(lines) - MARGIN_LINES
        for segment in (segment for segment in line.segments if segment.digits):
            is_named = any(other and _LABEL.fullmatch(other.text) for other in (segment.left, segment.above))
            if match := _LABELLED.search(segment.text):
                is_named = True
            elif is_named or is_outer:
                match = _BARE.fullmatch(segment.text)
            if match and (not match[2] or int(match[1]) <= int(match[2])):
                is_alone = len(line.segments) == 1 or segment.kind == "furniture"
                if match[2] or (is_named and (is_outer or segment.letters < 12)) or is_alone:
                    own = PageNumber(int(match[1]), int(match[2]) if match[2] else None, is_named)
                    found.append((segment.letters - 1000 * bool(match[2]) - 2000 * is_named, own))
    return min(found, key=lambda one: one[0])[1] if found else None
