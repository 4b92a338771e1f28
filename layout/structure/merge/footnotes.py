"""Finds the footnotes that a layout model takes for a list or for text, by the short rule over them."""

import re
from collections.abc import Sequence
from dataclasses import replace

from layout.boxes import Box
from layout.page.rendered import RenderedPage
from layout.structure.merge.drafts import Draft, DraftText, median_size
from layout.text.marks import SUPERSCRIPTS

MAX_RULE_WIDTH = 0.45  # of the page
MAX_GAP = 3.0  # glyph heights, from the rule's left end to the first note
MAX_SIZE = 0.95  # times the median font size over the rule
_NOTE = re.compile(rf"(?:\d{{1,3}}\.? |[{SUPERSCRIPTS}*†‡]+ ?)\W?[^\W\d]")


def mark_footnotes(drafts: Sequence[Draft], rendered: RenderedPage) -> list[Draft]:
    """Marks the numbered small print that fills a column from a short rule down."""
    page = rendered.box
    rules = (
        rule for rule in rendered.rules.horizontal if rule.y0 > page.cy and rule.width < MAX_RULE_WIDTH * page.width
    )
    notes = {note for rule in rules for note in _notes_under(rule, drafts, rendered)}
    return [replace(d, kind="footnote") if isinstance(d, DraftText) and d in notes else d for d in drafts]


def _notes_under(rule: Box, drafts: Sequence[Draft], rendered: RenderedPage) -> list[DraftText]:
    column = rule.between(rule.y1, rendered.box.y1)
    under = [d for d in drafts if d.box.overlaps(column) and not (isinstance(d, DraftText) and d.kind == "furniture")]
    notes = [d for d in under if isinstance(d, DraftText) and d.kind in ("text", "list_item", "footnote")]
    if not notes or len(notes) < len(under):
        return []
    first = min(notes, key=lambda note: note.box.y0)
    is_near = max(abs(first.box.y0 - rule.y1), abs(first.box.x0 - rule.x0)) < MAX_GAP * rendered.glyph
    if not (is_near and first.fragment and _NOTE.match(first.fragment.text)):
        return []
    over = [word for word in rendered.words if word.box.y1 < rule.y0]
    return notes if over and all(note.size < MAX_SIZE * median_size(over) for note in notes) else []
