"""A page's doubts: figures that OCR is unsure of, numbers that a model's formula changes, and unsure tables."""

from collections.abc import Iterator, Sequence

from layout.answers.matching.formula_numbers import NumberMismatch, find_number_mismatch
from layout.answers.matching.readings import Fragment
from layout.answers.matching.verification import values_differ
from layout.page.frame import Frame
from layout.page.rendered import Word
from layout.result import Doubt
from layout.structure.merge.drafts import DraftTable
from layout.structure.tables.candidate import Candidate
from layout.structure.tables.doubts import MIN_CONFIDENCE, outline, structure_doubt


def text_doubts(fragment: Fragment, page: int, frame: Frame) -> Iterator[Doubt]:
    """Yields a doubt if a model's formula and the page differ in a number, and for each unconfirmed unsure word."""
    if slip := find_number_mismatch(fragment):
        yield Doubt(kind="text", detail=_slip_detail(slip), page=page, bbox=outline(slip.box, frame))
    for reading in fragment.readings:
        seen = " ".join(word.text for word in reading.words)
        if reading.source != "model" or values_differ(reading.text, seen):
            for word in (word for word in reading.words if word.unsure):
                other = reading.text.strip() if reading.source == "model" else word.other_text
                readings = [seen if reading.source == "model" else word.text, *([other] if other else [])]
                bbox = outline(word.box, frame)
                yield Doubt(kind="text", detail=_detail(word, other), page=page, bbox=bbox, readings=readings)


def table_doubts(
    table: DraftTable, id: str, confidence: float, rivals: Sequence[Candidate], page: int, frame: Frame
) -> Iterator[Doubt]:
    """Yields the doubts about the text of a table's cells, and one about its structure if its confidence is low."""
    fragments = [(slot, fragment) for slot in sorted(table.cells) for fragment in table.cells[slot]]
    for slot, fragment in fragments:
        for doubt in text_doubts(fragment, page, frame):
            yield doubt.model_copy(update={"table_id": id, "row": slot.row, "col": slot.col})
    if confidence < MIN_CONFIDENCE:
        places = {word: slot for slot, fragment in fragments for word in fragment.words}
        yield structure_doubt(table.candidate, rivals, page, places).model_copy(update={"table_id": id})


def _slip_detail(slip: NumberMismatch) -> str:
    said, seen = slip.by_model or "nothing", slip.on_page or "nothing"
    return f"The formula has {said}, where the page seems to have {seen}. Check it on the page."


def _detail(word: Word, other: str | None) -> str:
    if other:
        return f"This was read as {word.text} and as {other}. Check it on the page."
    return f"{word.text} is hard to read. Check it on the page."
