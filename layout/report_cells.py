"""A merged table's cells as the result gives them: each with its box, its source and its check."""

from layout.matching.checks import Verdict, check
from layout.matching.ledger import Ledger
from layout.matching.readings import joined
from layout.merge.drafts import DraftTable
from layout.page.sheet import Word
from layout.result import Cell, TextSource

SIGN_REACH = 2.5  # glyphs from a cell's words, past an edge that no rule marks


def table_cells(draft: DraftTable, page: int, ledger: Ledger) -> list[Cell]:
    sheet, spare = ledger.sheet, set(ledger.spare_marks)
    read = {word for fragments in draft.cells.values() for fragment in fragments for word in fragment.words}
    marks = [w for w in sheet.words if w.mark and draft.box.grown(SIGN_REACH * sheet.glyph, 0).holds(w.box)]
    cells = []
    for slot, fragments in sorted(draft.cells.items()):
        box = draft.grid.box_of(slot)
        if fragments:
            fragment = joined(fragments)
            reach = fragment.box.grown(0 if draft.is_ruled else SIGN_REACH * sheet.glyph, 0)
            near = [mark for mark in marks if mark not in read and (box.holds(mark.box) or reach.holds(mark.box))]
            verdict = check(fragment, near, sheet.glyph, ledger.corrects)
            box = box if draft.is_ruled else fragment.box
        else:
            lone = [mark for mark in marks if ledger.corrects and mark in spare and box.holds(mark.box)]
            verdict = _of_blank(lone, "ruling" if draft.is_ruled else _usual_source(draft))
        cells.append(Cell(**slot._asdict(), page=page, bbox=sheet.frame.place(box), **verdict._asdict()))
    return cells


def _of_blank(marks: list[Word], source: TextSource) -> Verdict:
    """A dash that stands for no amount is the cell's text, though no model need be asked again for it."""
    if typed := [mark.text for mark in marks if mark.witness == "text_layer" and mark.text.strip("._")]:
        return Verdict(" ".join(typed), "text_layer", "unchecked")
    return Verdict("", source, "unchecked")


def _usual_source(draft: DraftTable) -> TextSource:
    return next(fragment.readings[0].source for fragments in draft.cells.values() for fragment in fragments)
