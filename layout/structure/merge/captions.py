"""Finds captions by how they start, and gives each picture its own. Lengths are in glyph heights."""

import re
from collections.abc import Sequence
from dataclasses import replace

from layout.answers.matching.readings import Fragment
from layout.boxes import Box
from layout.structure.merge.drafts import Draft, DraftTable, DraftText
from layout.text.vocabulary import phrase_pattern

MAX_CAPTION_GAP = 10.0  # from its picture or table
MAX_TITLE_GAP = 4.0  # from its number to its title
MAX_CAPTION_WORDS = 120
# "Figure 2.1:" starts a caption, and "Figure 2.1 shows" a sentence.
_NUMBER = r"\s*(?:[A-Z]{0,2}[.-]?\d+(?:[.\-–]\d+)*[a-z]?|[IVX]+)\b(?![.\-–]\d|\s*[a-zà-ÿ,)]| \([a-z]\) [a-z])"
_FIGURE_START = re.compile(f"(?i:{phrase_pattern('figure_label')}){_NUMBER}")
_TABLE_START = re.compile(f"(?i:{phrase_pattern('table_label')}){_NUMBER}")


def is_figure_caption(draft: DraftText) -> bool:
    return len(draft.words) <= MAX_CAPTION_WORDS and bool(_FIGURE_START.match(draft.text))


def mark_captions(drafts: Sequence[Draft], glyph: float) -> list[Draft]:
    """Marks the texts that start as captions do. A paragraph that starts as a table's must be near one."""
    tables = [draft.box for draft in drafts if isinstance(draft, DraftTable)]

    def is_caption(draft: DraftText) -> bool:
        if draft.kind not in ("heading", "text", "list_item", "footnote"):
            return False
        if _TABLE_START.match(draft.text) and len(draft.words) <= MAX_CAPTION_WORDS:
            return draft.kind == "heading" or any(gap(draft.box, box) < MAX_CAPTION_GAP * glyph for box in tables)
        return is_figure_caption(draft)

    found = [
        replace(draft, kind="caption", level=None) if isinstance(draft, DraftText) and is_caption(draft) else draft
        for draft in drafts
    ]
    for caption in [draft for draft in found if isinstance(draft, DraftText) and draft.kind == "caption"]:
        if caption.fragment and (title := _title_of(caption, found, glyph)):
            parts = [part.fragment for part in (caption, *title) if part.fragment]
            readings = [
                replace(r, text=f"{r.text.rstrip()} ") if r is p.readings[-1] else r for p in parts for r in p.readings
            ]
            whole = Fragment(caption.fragment.entry, readings, [mark for part in parts for mark in part.marks])
            found = [d for d in found if d is not caption and d not in title] + [DraftText("caption", whole.box, whole)]
    return found


def _title_of(caption: DraftText, drafts: Sequence[Draft], glyph: float) -> list[DraftText]:
    """Returns the rest of a caption that is only "Figure 2": the lines at its right, or else a heading under it."""
    if not any(start.fullmatch(caption.text.rstrip(".:")) for start in (_FIGURE_START, _TABLE_START)):
        return []
    box, texts = caption.box, [draft for draft in drafts if isinstance(draft, DraftText) and draft.fragment]
    right = Box(box.x1, box.y0 - glyph / 2, box.x1 + MAX_TITLE_GAP * glyph, box.y1 + glyph / 2)
    beside = [t for t in texts if right.overlaps(t.box) and t.box.x0 > box.x1 and t.box.height < MAX_TITLE_GAP * glyph]
    below = box.between(box.y1, box.y1 + MAX_TITLE_GAP / 2 * glyph)
    under = [text for text in texts if text.kind == "heading" and below.overlaps(text.box)]
    return sorted((text for text in beside or under if text.kind in ("text", "heading")), key=lambda text: text.box.y0)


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
        and not (isinstance(owner, DraftTable) and is_figure_caption(caption))
    ]
    taken: set[Draft] = set()
    for caption, owner in sorted(pairs, key=lambda p: (not is_figure_caption(p[0]), gap(p[0].box, p[1].box))):
        if taken.isdisjoint((caption, owner)):
            taken.update((caption, owner))
            caption.picture = owner if isinstance(owner, DraftText) else None


def nearest_figure_caption(box: Box, drafts: Sequence[Draft], glyph: float) -> DraftText | None:
    """Returns the nearest caption such as "Figure 2", if one is near enough to be that of a picture in this box."""
    near = (d for d in drafts if isinstance(d, DraftText) and gap(box, d.box) < MAX_CAPTION_GAP * glyph)
    return min(filter(is_figure_caption, near), key=lambda caption: gap(box, caption.box), default=None)


def gap(a: Box, b: Box) -> float:
    """Returns the distance between two boxes, across and down together."""
    return max(0, -a.x_overlap(b)) + max(0, -a.y_overlap(b))
