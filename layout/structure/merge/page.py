"""Everything that a page's answers read, merged into its tables and paragraphs, in reading order."""

from collections.abc import Sequence
from typing import NamedTuple

from layout.answers.matching.ledger import Ledger
from layout.answers.matching.readings import Passage
from layout.page.rendered import RenderedPage
from layout.structure.merge.drafts import Draft, DraftTable, DraftText, Part
from layout.structure.merge.element_types import with_kinds
from layout.structure.merge.headers_footers import with_furniture
from layout.structure.merge.order import reading_order
from layout.structure.merge.prose import paragraphs
from layout.structure.merge.tables import filled
from layout.structure.merge.unplaced_words import with_leftovers
from layout.structure.tables.candidate import Page
from layout.structure.tables.selection import Search, search


class Merged(NamedTuple):
    drafts: list[Draft]
    search: Search
    page: Page


def merge(ledger: Ledger) -> Merged:
    rendered, passages = ledger.rendered, ledger.passages
    every = [Part(fragment, passage) for passage in passages for fragment in passage.fragments]
    formulas = {word for part in every if part.passage.kind == "formula" for word in part.fragment.words}
    page = Page(rendered, ledger.grids, ledger.zones, formulas)
    found = search(page, [one for one in passages if one.fragments and not one.supplied])
    tables, parts = filled(found.chosen, every, ledger.corrects)
    pictures = _pictures(passages, tables)
    drafts: list[Draft] = [*tables, *paragraphs(parts, rendered.glyph), *pictures]
    drafts = with_leftovers(drafts, ledger.to_place, rendered.glyph, ledger.corrects)
    drafts = with_furniture(with_kinds(drafts, rendered), rendered)
    return Merged(_in_order(drafts, rendered), found, page)


def _pictures(passages: Sequence[Passage], tables: Sequence[DraftTable]) -> list[DraftText]:
    """Less those that turned out to be tables."""
    boxes = [passage.box for passage in passages if passage.kind == "picture" and passage.box]
    boxes = [box for box in boxes if not any(t.box.holds(box) and box.area > t.box.area / 2 for t in tables)]
    return [DraftText("picture", box, None) for box in boxes]


def _in_order(drafts: list[Draft], rendered: RenderedPage) -> list[Draft]:
    """Running heads, the body, its footnotes, running feet, and last any stamps and watermarks."""

    def part(draft: Draft) -> int:
        if not isinstance(draft, DraftText) or not draft.words:
            return 1
        if draft.words[0].overlay:
            return 4
        if draft.kind == "furniture":
            return 0 if draft.box.y1 < rendered.box.cy / 2 else 3
        return 2 if draft.kind == "footnote" and draft.box.y0 > rendered.box.cy else 1

    parts = ([draft for draft in drafts if part(draft) == number] for number in range(5))
    return [draft for own in parts for draft in reading_order(own, lambda draft: draft.box, 2 * rendered.glyph)]
