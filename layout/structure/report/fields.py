"""Building a page's fields, each a label with its value, from its words."""

from collections.abc import Iterable

from layout.answers.matching.readings import Fragment
from layout.answers.matching.verification import check_fragment
from layout.boxes import bounding_box
from layout.page.rendered import Word
from layout.page.ticks import normalise_boxes
from layout.result import LabelledValue
from layout.semantics.fields.confidence import confidence
from layout.semantics.fields.enclosures import Enclosures
from layout.semantics.fields.pairing import PagePairs
from layout.semantics.fields.segments import split_line
from layout.structure.merge.captions import is_figure_caption
from layout.structure.merge.drafts import DraftText, fragments_of
from layout.structure.merge.page import MergedPage
from layout.structure.tables.lists import record_words


def find_fields(merged: MergedPage, corrects: bool, number: int) -> list[LabelledValue]:
    """Returns a page's fields. Their `typed` is left empty until the document's locale is known."""
    pairs, frame = page_pairs(merged, corrects), merged.page.rendered.frame
    return [
        LabelledValue(
            label=pair.label.text.rstrip(" :："),  # noqa: RUF001
            value=" ".join(line.text for line in pair.value),
            page=number,
            bbox=frame.place(bounding_box(line.box for line in pair.value)),
            label_bbox=frame.place(pair.label.box),
            confidence=round(pair.confidence, 2),
        )
        for pair in pairs.select(lambda pair: confidence(pairs.features(pair)))
    ]


def page_pairs(merged: MergedPage, corrects: bool) -> PagePairs:
    """Returns a page's candidate pairs. A table's records, a list of contents and a captioned picture have none."""
    page, drafts = merged.page, merged.drafts
    texts = _final_texts((fragment for draft in drafts for fragment in fragments_of(draft)), corrects)
    lines = [segments for line in page.lines if (segments := split_line(line, texts))]
    in_pictures = [draft for draft in drafts if isinstance(draft, DraftText) and draft.picture]
    figures = {draft.picture for draft in in_pictures if is_figure_caption(draft)}
    listed = merged.in_contents | {word for draft in in_pictures if draft.picture in figures for word in draft.words}
    listed |= {word for table in merged.search.chosen for word in record_words(table)}
    return PagePairs(lines, listed, Enclosures(page.rendered.rules, page.rendered.glyph))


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
