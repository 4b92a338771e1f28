"""Building a page's fields, each a label with its value, from its words."""

from collections.abc import Iterable, Sequence

from layout.answers.matching.readings import Fragment
from layout.answers.matching.verification import check_fragment
from layout.boxes import bounding_box
from layout.page.rendered import Word
from layout.page.ticks import normalise_boxes
from layout.result import LabelledValue
from layout.semantics.fields.enclosures import Enclosures
from layout.semantics.fields.pairing import find_pairs
from layout.semantics.fields.segments import split_line
from layout.structure.tables.candidate import Candidate
from layout.structure.tables.lists import record_words
from layout.structure.tables.page_index import PageIndex


def find_fields(
    page: PageIndex, tables: Sequence[Candidate], read: Iterable[Fragment], corrects: bool, number: int
) -> list[LabelledValue]:
    """Returns a page's fields. Their `typed` is left empty until the document's locale is known."""
    texts, rendered = _final_texts(read, corrects), page.rendered
    lines = [segments for line in page.lines if (segments := split_line(line, texts))]
    listed = {word for table in tables for word in record_words(table)}
    return [
        LabelledValue(
            label=label.text.rstrip(" :："),  # noqa: RUF001
            value=" ".join(line.text for line in value),
            page=number,
            bbox=rendered.frame.place(bounding_box(line.box for line in value)),
            label_bbox=rendered.frame.place(label.box),
        )
        for label, value, _ in find_pairs(lines, listed, Enclosures(rendered.rules, rendered.glyph))
    ]


def _final_texts(fragments: Iterable[Fragment], corrects: bool) -> dict[Word, str]:
    """Returns each word's text as its cell or paragraph has it. A reading that will not split goes to its first."""
    texts: dict[Word, str] = {}
    for fragment in fragments:
        texts |= {mark: normalise_boxes(mark.text) for mark in fragment.marks}
        for reading in fragment.readings:
            words = reading.words
            if reading.source != "model" or (corrects and all(word.source == "text_layer" for word in words)):
                texts |= {word: f"~~{word.text}~~" if word.style.struck else word.text for word in words}
            else:
                text = check_fragment(Fragment(fragment.entry, [reading]), corrects).text
                parts = text.split() if len(text.split()) == len(words) else [text, *[""] * (len(words) - 1)]
                texts |= zip(words, parts, strict=True)
    return texts
