"""Builds the result's cells for a merged table, each with its box, its source and its check."""

from collections.abc import Container

from layout.answers.matching.ledger import Ledger
from layout.answers.matching.readings import join_fragments
from layout.answers.matching.verification import CheckedText, check_fragment
from layout.result import Cell, TextSource
from layout.structure.merge.drafts import DraftTable
from layout.structure.report.phrases import phrases_of


def table_cells(draft: DraftTable, page: int, ledger: Ledger, known: Container[str]) -> list[Cell]:
    cells, frame = [], ledger.rendered.frame
    for slot, fragments in sorted(draft.cells.items()):
        box, phrases = draft.grid.box_of(slot), []
        if fragments:
            fragment = join_fragments(fragments)
            verdict = check_fragment(fragment, ledger.corrects, known)
            stated = draft.candidate.stated_texts.get(slot, "").split()
            if stated and "".join(stated) == "".join(word.text for word in fragment.words) and ledger.corrects:
                verdict = verdict._replace(text=" ".join(stated))  # a narrow column breaks even figures in two
            box = box if draft.is_ruled else fragment.extent
            phrases = phrases_of(fragment.words, verdict.text, frame, fills_its_box=not draft.is_ruled)
        else:
            verdict = CheckedText("", "ruling" if draft.is_ruled else _usual_source(draft), "unchecked")
        cells.append(Cell(**slot._asdict(), page=page, bbox=frame.place(box), **verdict._asdict(), phrases=phrases))
    return cells


def _usual_source(draft: DraftTable) -> TextSource:
    return next(fragment.readings[0].source for fragments in draft.cells.values() for fragment in fragments)
