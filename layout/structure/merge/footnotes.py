"""Finds the footnotes that a layout model took for list items, paragraphs or footers."""

import re
from collections.abc import Sequence
from dataclasses import replace

from layout.boxes import Box
from layout.structure.merge.drafts import Draft, DraftText
from layout.structure.merge.headers_footers import MIN_PARAGRAPH_WORDS
from layout.text.marks import SUPERSCRIPTS

MAX_SIZE = 0.92  # times the size of the body's type
_NOTE_START = re.compile(rf"(?:\d{{1,3}} |[{SUPERSCRIPTS}]+ ?)\W?[^\W\d]")  # a list's number has a point or a bracket


def mark_footnotes(drafts: Sequence[Draft], page: Box) -> list[Draft]:
    """Marks each numbered text in small type that is low on a page of prose, with none of the body under it."""
    texts = [draft for draft in drafts if isinstance(draft, DraftText) and draft.kind in ("text", "list_item")]
    footers = (draft for draft in drafts if isinstance(draft, DraftText) and draft.kind == "furniture")
    texts += [footer for footer in footers if footer.text.endswith(".")]  # unlike a page's number before a title
    size = max((text.size for text in texts if len(text.words) > MIN_PARAGRAPH_WORDS), default=0)
    small = [text for text in texts if text.size < MAX_SIZE * size and text.box.y0 > page.cy]
    notes = [text for text in small if _NOTE_START.match(text.text)]
    body = [
        d.box
        for d in drafts
        if d not in notes and not (isinstance(d, DraftText) and d.kind in ("furniture", "footnote"))
    ]
    last = {note for note in notes if not any(box.y0 > note.box.y0 and box.x_overlap(note.box) > 0 for box in body)}
    return [
        replace(draft, kind="footnote") if isinstance(draft, DraftText) and draft in last else draft for draft in drafts
    ]
