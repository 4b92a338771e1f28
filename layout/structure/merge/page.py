"""Merges everything that was read on a page into its tables and paragraphs, in reading order."""

from collections.abc import Sequence
from typing import NamedTuple

from layout.answers.matching.ledger import Ledger
from layout.answers.matching.readings import Passage
from layout.boxes import Box, bounding_box
from layout.page.rendered import RenderedPage, Word
from layout.structure.merge.captions import mark_captions
from layout.structure.merge.contents import list_contents
from layout.structure.merge.drafts import Draft, DraftTable, DraftText, PassageFragment
from layout.structure.merge.element_types import classify_elements
from layout.structure.merge.footnotes import mark_footnotes
from layout.structure.merge.headers_footers import mark_headers_and_footers
from layout.structure.merge.order import reading_order
from layout.structure.merge.picture_text import assign_to_pictures, picture_groups
from layout.structure.merge.pictures import find_whole_pictures
from layout.structure.merge.prose import paragraphs
from layout.structure.merge.tables import fill_tables
from layout.structure.merge.unplaced_words import place_remaining_words
from layout.structure.tables.page_index import PageIndex
from layout.structure.tables.selection import TableSearch, search


class MergedPage(NamedTuple):
    drafts: list[Draft]
    search: TableSearch
    page: PageIndex
    in_contents: set[Word]  # the words of lists of contents


def merge(ledger: Ledger) -> MergedPage:
    rendered, passages = ledger.rendered, ledger.passages
    all_parts = [PassageFragment(fragment, passage) for passage in passages for fragment in passage.fragments]
    excluded = {word for part in all_parts if _is_never_tabular(part) for word in part.fragment.words}
    page = PageIndex(rendered, ledger.grids, ledger.zones, excluded)
    found = search(page, [passage for passage in passages if passage.fragments and not passage.from_page])
    tables, parts = fill_tables(found.chosen, all_parts, ledger.corrects)
    pictures = _pictures(passages, tables)
    drafts: list[Draft] = [*tables, *paragraphs(parts, rendered.glyph), *pictures]
    drafts = place_remaining_words(drafts, ledger.to_place, rendered.glyph, ledger.corrects)
    drafts = classify_elements(drafts, rendered)
    drafts, in_contents = list_contents(mark_captions(drafts, rendered.glyph), page.lines)
    drafts = mark_footnotes(mark_headers_and_footers(drafts, rendered), rendered.box)
    if all(passage.from_page for passage in passages):  # a vision model gives its pictures whole
        drafts = find_whole_pictures(drafts, rendered)
    return MergedPage(_in_order(assign_to_pictures(drafts, rendered), rendered), found, page, in_contents)


def _is_never_tabular(part: PassageFragment) -> bool:
    """Returns whether a text is a formula or vertical prose, whose parts stand side by side as cells do."""
    words = part.fragment.words
    return part.passage.kind == "formula" or any(word.style.vertical and "。" in word.text for word in words)


def _pictures(passages: Sequence[Passage], tables: Sequence[DraftTable]) -> list[DraftText]:
    """Returns the page's pictures, without those that turned out to be tables."""
    boxes = [passage.box for passage in passages if passage.kind == "picture" and passage.box]
    for table in tables:
        boxes = [box for box in boxes if not (table.box.contains_centre(box) and box.area > table.box.area / 2)]
    return [DraftText("picture", box, None) for box in boxes]


def _in_order(drafts: list[Draft], rendered: RenderedPage) -> list[Draft]:
    """Sorts the drafts: headers, the body, its footnotes, footers, and last any stamps and watermarks."""
    furniture = (draft.box for draft in drafts if isinstance(draft, DraftText) and draft.kind == "furniture")
    footers = [box for box in furniture if box.y0 > rendered.box.cy and box.width > box.height]

    def section(draft: Draft) -> int:
        if not isinstance(draft, DraftText) or not draft.words:
            return 1
        if draft.words[0].overlay:
            return 4
        if draft.kind == "furniture":
            return 0 if draft.box.y1 < rendered.box.cy / 2 else 3
        if any(footer.y1 < draft.box.cy and footer.x_overlap(draft.box) > 0 for footer in footers):
            return 3
        return 2 if draft.kind == "footnote" and draft.box.y0 > rendered.box.cy else 1

    def extent(group: list[Draft]) -> Box:
        box = bounding_box(draft.box for draft in group)
        return box.turned_back(1) if is_vertical else box

    is_vertical = sum(len(word.text) * (1 if word.style.vertical else -1) for word in rendered.words) > 0
    groups = picture_groups(drafts, rendered.glyph)
    sections = ([group for group in groups if section(group[0]) == number] for number in range(5))
    return [draft for own in sections for group in reading_order(own, extent, 2 * rendered.glyph) for draft in group]
