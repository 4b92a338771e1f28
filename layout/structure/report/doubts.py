"""A page's doubts: figures that OCR is unsure of and no model has borne out, and figures whose place is unsure."""

from collections.abc import Iterator, Sequence

from layout.answers.matching.formula_numbers import Slip, changed_number
from layout.answers.matching.readings import Fragment
from layout.answers.matching.verification import values_differ
from layout.page.frame import Frame
from layout.page.rendered import Word
from layout.result import Doubt
from layout.structure.merge.drafts import DraftTable
from layout.structure.tables.doubts import Misgiving


def text_doubts(fragment: Fragment, page: int, frame: Frame) -> Iterator[Doubt]:
    if slip := changed_number(fragment):
        yield Doubt(kind="text", detail=_slip_detail(slip), page=page, bbox=frame.place(slip.box.grown(2, 2)))
    for reading in fragment.readings:
        seen = " ".join(word.text for word in reading.words)
        if reading.source != "model" or values_differ(reading.text, seen):
            for word in (word for word in reading.words if word.unsure):
                other = reading.text.strip() if reading.source == "model" else word.other_text
                readings = [seen if reading.source == "model" else word.text, *([other] if other else [])]
                bbox = frame.place(word.box.grown(2, 2))
                yield Doubt(kind="text", detail=_detail(word, other), page=page, bbox=bbox, readings=readings)


def table_doubts(table: DraftTable, id: str, misgivings: Sequence[Misgiving], page: int, frame: Frame) -> list[Doubt]:
    found, places = [], dict[Word | None, dict[str, int]]()
    for slot, fragments in sorted(table.cells.items()):
        place = {"row": slot.row, "col": slot.col}
        places |= {word: place for fragment in fragments for word in fragment.words}
        found += [(doubt, place) for fragment in fragments for doubt in text_doubts(fragment, page, frame)]
    own = (one for one in misgivings if one.table is table.candidate)
    found += [(structure_doubt(one, page, frame), places.get(one.word, {})) for one in own]
    return [doubt.model_copy(update={"table_id": id, **place}) for doubt, place in found]


def structure_doubt(misgiving: Misgiving, page: int, frame: Frame) -> Doubt:
    return Doubt(kind="structure", detail=misgiving.detail, page=page, bbox=frame.place(misgiving.box.grown(2, 2)))


def _slip_detail(slip: Slip) -> str:
    said, seen = slip.said or "nothing", slip.seen or "nothing"
    return f"The formula has {said}, where the page seems to have {seen}. Check it on the page."


def _detail(word: Word, other: str | None) -> str:
    if other:
        return f"This was read as {word.text} and as {other}. Check it on the page."
    return f"{word.text} is hard to read. Check it on the page."
