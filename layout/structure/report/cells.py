"""Builds the result's cells for a merged table, each with its box, its source and its check."""

from collections.abc import Container

from layout.answers.matching.ledger import Ledger
from layout.answers.matching.readings import join_fragments
from layout.answers.matching.verification import CheckedText, check_fragment
from layout.result import Cell, TextSource
from layout.structure.merge.drafts import DraftTable


def table_cells(draft: DraftTable, page: int, ledger: Ledger, known: Container[str]) -> list[Cell]:
    cells = []
    for slot, fragments in sorted(draft.cells.items()):
        box = draft.grid.box_of(slot)
        if fragments:
            fragment = join_fragments(fragments)
            verdict = check_fragment(fragment, ledger.corrects, known)
            box = box if draft.is_ruled else fragment.extent
        else:
            verdict = CheckedText("", "ruling" if draft.is_ruled else _usual_source(draft), "unchecked")
        cells.append(Cell(**slot._asdict(), page=page, bbox=ledger.rendered.frame.place(box), **verdict._asdict()))
    return cells


def _usual_source(draft: DraftTable) -> TextSource:
    return next(fragment.readings[0].source for fragments in draft.cells.values() for fragment in fragments)
