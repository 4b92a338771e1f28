"""Finds captions by how they start, and gives each picture its own. Lengths are in glyph heights."""

import re
from collections.abc import Sequence
from dataclasses import replace

from layout.boxes import Box
from layout.structure.merge.drafts import Draft, DraftTable, DraftText
from layout.text.vocabulary import phrase_pattern

MAX_CAPTION_GAP = 8.0  # from its picture or table
MAX_CAPTION_WORDS = 120
# "Figure 2.1:" starts a caption, and "Figure 2.1 shows" a sentence.
_NUMBER = r"\s*(?:[A-Z]{0,2}[.-]?\d+(?:[.\-–]\d+)*[a-z]?|[IVX]+)\b(?![.\-–]\d|\s*[a-zà-ÿ,)]| \([a-z]\) [a-z])"
_FIGURE_START = re.compile(f"(?i:{phrase_pattern('figure_label')}){_NUMBER}")
_TABLE_START = re.compile(f"(?i:{phrase_pattern('table_label')}){_NUMBER}")


def starts_as_figure_caption(draft: DraftText) -> bool:
    return len(draft.words) <= MAX_CAPTION_WORDS and bool(_FIGURE_START.match(draft.text))


def mark_captions(drafts: Sequence[Draft], glyph: float) -> list[Draft]:
    """Marks the texts that start as captions do. A paragraph that starts as a table's must be near one."""
    tables = [draft.box for draft in drafts if isinstance(draft, DraftTable)]

    def is_caption(draft: DraftText) -> bool:
        if draft.kind not in ("heading", "text", "list_item", "footnote"):
            return False
        if _TABLE_START.match(draft.text) and len(draft.words) <= MAX_CAPTION_WORDS:
            return draft.kind == "heading" or any(gap(draft.box, box) < MAX_CAPTION_GAP * glyph for box in tables)
        return starts_as_figure_caption(draft)

    return [
        replace(draft, kind="caption", level=None) if isinstance(draft, DraftText) and is_caption(draft) else draft
        for draft in drafts
    ]


def assign_captions(drafts: Sequence[Draft], glyph: float) -> None:
    """Gives each picture at most one caption: a numbered one before any other, and the nearest first."""
    texts = [draft for draft in drafts if isinstance(draft, DraftText)]
    shown = [draft for draft in drafts if isinstance(draft, DraftTable) or draft.kind == "picture"]
    pairs = [
        (caption, owner)
        for caption in texts
        if caption.kind == "caption" and not _TABLE_START.match(caption.text)
        for owner in shown
        if gap(caption.box, owner.box) < MAX_CAPTION_GAP * glyph
        and not (isinstance(owner, DraftTable) and starts_as_figure_caption(caption))
    ]
    taken: set[Draft] = set()
    for caption, owner in sorted(pairs, key=lambda p: (not starts_as_figure_caption(p[0]), gap(p[0].box, p[1].box))):
        if taken.isdisjoint((caption, owner)):
            taken.update((caption, owner))
            caption.picture = owner if isinstance(owner, DraftText) else None


def gap(a: Box, b: Box) -> float:
    """Returns the distance between two boxes, across and down together."""
    return max(0, -a.x_overlap(b)) + max(0, -a.y_overlap(b))
