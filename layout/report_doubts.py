"""The figures of a page that OCR is unsure of, and that no model has borne out."""

from collections.abc import Iterator

from layout.matching.checks import values_differ
from layout.matching.readings import Fragment
from layout.page.frame import Frame
from layout.page.sheet import Word
from layout.result import Doubt


def text_doubts(fragment: Fragment, page: int, frame: Frame) -> Iterator[Doubt]:
    for reading in fragment.readings:
        seen = " ".join(word.text for word in reading.words)
        if reading.source != "model" or values_differ(reading.text, seen):
            for word in (word for word in reading.words if word.unsure):
                other = reading.text.strip() if reading.source == "model" else word.other_text
                readings = [seen if reading.source == "model" else word.text, *([other] if other else [])]
                bbox = frame.place(word.box.grown(2, 2))
                yield Doubt(kind="text", detail=_detail(word, other), page=page, bbox=bbox, readings=readings)


def _detail(word: Word, other: str | None) -> str:
    if other:
        return f"This was read as {word.text} and as {other}. Check it on the page."
    return f"{word.text} is hard to read. Check it on the page."
