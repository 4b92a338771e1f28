"""Everything that a page's answers read, merged into its tables and paragraphs, in reading order."""

from layout.matching.ledger import Ledger
from layout.merge.drafts import DraftText, Part
from layout.merge.joining import group_tables, without_forms
from layout.merge.leftovers import Draft, with_leftovers
from layout.merge.order import reading_order
from layout.merge.prose import paragraphs
from layout.merge.ruled import ruled_tables
from layout.merge.unruled import unruled_table


def merge(ledger: Ledger) -> list[Draft]:
    sheet = ledger.sheet
    parts = [Part(fragment, passage) for passage in ledger.passages for fragment in passage.fragments]
    tables, parts = ruled_tables(ledger.table_grids, parts, sheet)
    groups, parts = group_tables(without_forms(parts, [table.box for table in tables]), sheet)
    for group in groups:
        table, notes = unruled_table(group, sheet)
        tables.append(table)
        parts += [Part(note, group[0].passage) for note in notes]
    drafts: list[Draft] = [
        *tables,
        *paragraphs(parts, sheet.glyph),
        *(DraftText("picture", p.box, None) for p in ledger.passages if p.kind == "picture" and p.box),
    ]
    drafts = with_leftovers(drafts, ledger.to_place, sheet.glyph, ledger.corrects)
    overlays = [d for d in drafts if isinstance(d, DraftText) and d.fragment and d.fragment.words[0].overlay]
    return (
        reading_order([draft for draft in drafts if draft not in overlays], lambda draft: draft.box, 2 * sheet.glyph)
        + overlays
    )
