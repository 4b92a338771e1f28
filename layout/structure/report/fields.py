"""A page's fields, from what was read of it."""

from collections.abc import Iterable, Sequence

from layout.answers.matching.readings import Fragment
from layout.answers.matching.verification import check
from layout.boxes import hull
from layout.page.rendered import Word
from layout.page.ticks import with_plain_boxes
from layout.result import LabelledValue
from layout.semantics.fields.enclosures import Enclosures
from layout.semantics.fields.pairing import pairs_in
from layout.semantics.fields.segments import segments_of
from layout.structure.tables.candidate import Candidate, Page
from layout.structure.tables.lists import listed_words


def fields_of(
    page: Page, tables: Sequence[Candidate], read: Iterable[Fragment], corrects: bool, number: int
) -> list[LabelledValue]:
    """Their `typed` waits for the document's locale."""
    texts, rendered = _texts(read, corrects), page.rendered
    lines = [segments for line in page.lines if (segments := segments_of(line, texts))]
    listed = {word for table in tables for word in listed_words(table)}
    return [
        LabelledValue(
            label=label.text.rstrip(" :："),  # noqa: RUF001
            value=" ".join(line.text for line in value),
            page=number,
            bbox=rendered.frame.place(hull(line.box for line in value)),
            label_bbox=rendered.frame.place(label.box),
        )
        for label, value, _ in pairs_in(lines, listed, Enclosures(rendered.rules, rendered.glyph))
    ]


def _texts(fragments: Iterable[Fragment], corrects: bool) -> dict[Word, str]:
    """Each word's text, as its cell or paragraph has it. A reading that cannot be parted goes to its first word."""
    texts: dict[Word, str] = {}
    for fragment in fragments:
        texts |= {mark: with_plain_boxes(mark.text) for mark in fragment.marks}
        for reading in fragment.readings:
            words = reading.words
            if reading.source != "model" or (corrects and all(word.source == "text_layer" for word in words)):
                texts |= {word: f"~~{word.text}~~" if word.style.struck else word.text for word in words}
            else:
                text = check(Fragment(fragment.entry, [reading]), corrects).text
                parts = text.split() if len(text.split()) == len(words) else [text, *[""] * (len(words) - 1)]
                texts |= zip(words, parts, strict=True)
    return texts
