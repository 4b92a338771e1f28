"""A result's text as it is read: a paragraph that goes on in the next column or page is one."""

import re
from collections.abc import Iterator
from dataclasses import dataclass

from layout.page.spelling import Joint, line_end_joint
from layout.result import Element, Page, Result, Table

MIN_CHARS, MIN_LINE_CHARS = 60, 30  # of a paragraph that goes on: with a capital, and in lower case
INTERRUPTING_KINDS = ("furniture", "footnote", "caption", "picture", "table")  # which may stand between its parts
_ENDED = re.compile(r"(?<!\b[a-z]\.[a-z])[.!?:。][\W\d¹²³⁰-⁹]*$")  # but not in "e.g."


@dataclass
class ReadingBlock:
    """A table, or an element with those in which it goes on."""

    parts: list[tuple[Page, Element]]
    table: Table | None = None

    @property
    def page(self) -> Page:
        return self.parts[0][0]

    @property
    def first(self) -> Element:
        return self.parts[0][1]


def reading_blocks(result: Result, furniture: bool = True) -> list[ReadingBlock]:
    """Returns the tables and paragraphs in reading order. One that runs over several pages is on the first."""
    tables, found = {table.id: table for table in result.tables}, list[ReadingBlock]()
    last: ReadingBlock | None = None
    for page, element in _elements(result, furniture):
        if is_label(element) and found and found[-1].page is page and is_label(found[-1].first):
            found[-1].parts.append((page, element))
        elif last and _continues_paragraph(*last.parts[-1], page, element):
            last.parts.append((page, element))
        elif not element.table_id or element.table_id in tables:
            found.append(ReadingBlock([(page, element)], tables.pop(element.table_id or "", None)))
            last = last if element.kind in INTERRUPTING_KINDS or element.picture else found[-1]
    return found


def is_label(element: Element) -> bool:
    """Returns whether an element is text in a picture. A picture's labels are read as one paragraph."""
    return element.kind == "text" and bool(element.picture and element.text)


def paragraph_joint(before: str, after: str) -> Joint:
    """Returns what stands between two parts of a paragraph: a space, a hyphen or nothing."""
    return line_end_joint(before.rpartition(" ")[2], after.partition(" ")[0]) if before.endswith("-") else "space"


def _elements(result: Result, furniture: bool) -> Iterator[tuple[Page, Element]]:
    return ((page, e) for page in result.pages for e in page.elements if furniture or e.kind != "furniture")


def _continues_paragraph(earlier: Page, before: Element, page: Page, after: Element) -> bool:
    if before.kind not in ("text", "list_item") or after.kind != "text" or after.picture:
        return False
    if not before.text or not after.text:
        return False
    is_next_column = page is earlier and after.bbox[0] >= before.bbox[2] and after.bbox[1] < before.bbox[3]
    is_same_type = abs((before.font_size or 0) - (after.font_size or 0)) <= 0.1 * (before.font_size or 0)
    if not (is_next_column or page.number == earlier.number + 1) or not is_same_type:
        return False
    return _continues_sentence(before.text, after.text)


def _continues_sentence(before: str, after: str) -> bool:
    if len(before) < MIN_LINE_CHARS or _ENDED.search(before):
        return False
    last = re.split(r"\W", before)[-1]
    is_open = before.endswith((",", ";", "-")) or (last.isalpha() and last.islower())
    if after[0].islower():
        return is_open or len(before) >= MIN_CHARS
    return is_open and min(len(before), len(after)) >= MIN_CHARS
