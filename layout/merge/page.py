"""Everything that a page's answers read, merged into its tables and paragraphs, in reading order."""

from typing import NamedTuple

from layout.matching.ledger import Ledger
from layout.merge.drafts import DraftText, Part
from layout.merge.leftovers import Draft, with_leftovers
from layout.merge.order import reading_order
from layout.merge.prose import paragraphs
from layout.merge.tables import filled
from layout.tables.candidate import Page
from layout.tables.choice import Search, search
from layout.tables.doubts import Misgiving, misgivings


class Merged(NamedTuple):
    drafts: list[Draft]
    search: Search
    misgivings: list[Misgiving]
    page: Page


def merge(ledger: Ledger) -> Merged:
    sheet, passages = ledger.sheet, ledger.passages
    every = [Part(fragment, passage) for passage in passages for fragment in passage.fragments]
    formulas = {word for part in every if part.passage.kind == "formula" for word in part.fragment.words}
    page = Page(sheet, ledger.grids, ledger.zones, formulas)
    found = search(page, [one for one in passages if one.fragments and not one.supplied])
    tables, parts = filled(found.chosen, page, every, ledger.corrects)
    boxes = [passage.box for passage in passages if passage.kind == "picture" and passage.box]
    boxes = [box for box in boxes if not any(t.box.holds(box) and box.area > t.box.area / 2 for t in tables)]
    pictures = [DraftText("picture", box, None) for box in boxes]
    drafts: list[Draft] = [*tables, *paragraphs(parts, sheet.glyph), *pictures]
    drafts = with_leftovers(drafts, ledger.to_place, sheet.glyph, ledger.corrects)
    overlays = [d for d in drafts if isinstance(d, DraftText) and d.fragment and d.fragment.words[0].overlay]
    ordered = reading_order([d for d in drafts if d not in overlays], lambda draft: draft.box, 2 * sheet.glyph)
    read = {word for part in every for word in part.fragment.words}
    unsure = misgivings([table.candidate for table in tables], found.candidates, page, read)
    return Merged(ordered + overlays, found, unsure, page)
