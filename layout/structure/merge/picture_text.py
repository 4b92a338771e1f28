"""Ties to each picture its caption and the text that stands in it, and keeps them together in reading order."""

from collections.abc import Sequence
from dataclasses import replace

from layout.boxes import bounding_box, group_into_lines
from layout.page.rendered import RenderedPage
from layout.structure.merge.captions import assign_captions
from layout.structure.merge.drafts import Draft, DraftTable, DraftText
from layout.structure.merge.drawings import MAX_PAGE_SHARE, holds, is_large


def assign_to_pictures(drafts: Sequence[Draft], rendered: RenderedPage) -> list[Draft]:
    """Returns the drafts with each caption and each text in a picture tied to it. A chart's title is no heading."""
    pictures = [draft for draft in drafts if isinstance(draft, DraftText) and draft.kind == "picture"]
    pictures = [picture for picture in pictures if picture.box.area < MAX_PAGE_SHARE * rendered.box.area]

    def tied(draft: DraftText) -> DraftText:
        owner = next((picture for picture in pictures if holds(picture.box, draft.box)), None)
        if not owner or not draft.words or draft.words[0].overlay:
            return draft
        if draft.kind == "heading" and not draft.level and is_large(owner.box, rendered.glyph):
            return replace(draft, kind="caption")
        return replace(draft, picture=owner) if draft.kind == "text" else draft

    found = [tied(draft) if isinstance(draft, DraftText) else draft for draft in drafts]
    assign_captions(found, rendered.glyph)
    return found


def picture_groups(drafts: Sequence[Draft], glyph: float) -> list[list[Draft]]:
    """Groups each picture with its labels, line by line, and its caption above or below. Other drafts are alone."""
    owned: dict[Draft, list[DraftText]] = {}
    for draft in drafts:
        if isinstance(draft, DraftText) and draft.picture and not _stands_apart(draft, draft.picture, drafts):
            owned.setdefault(draft.picture, []).append(draft)
    grouped: set[Draft] = {text for texts in owned.values() for text in texts}

    def group(owner: Draft) -> list[Draft]:
        texts = owned.get(owner, [])
        captions = [text for text in texts if text.kind == "caption"]
        lines = group_into_lines(
            (text for text in texts if text.kind != "caption"),
            lambda text: text.box.between(text.box.cy - glyph / 2, text.box.cy + glyph / 2),
        )
        shown: list[Draft] = [owner, *(label for line in lines for label in line)]
        is_above = bool(captions) and captions[0].box.y1 < owner.box.cy and captions[0].box.x_overlap(owner.box) > 0
        return [*captions, *shown] if is_above else [*shown, *captions]

    return [group(draft) for draft in drafts if draft not in grouped]


def _stands_apart(text: DraftText, picture: DraftText, drafts: Sequence[Draft]) -> bool:
    """Returns whether a text is a caption with something else between it and its picture."""
    both = bounding_box([text.box, picture.box])
    others = (d for d in drafts if d is not picture and (isinstance(d, DraftTable) or d.picture is not picture))
    return text.kind == "caption" and any(both.contains_centre(other.box) for other in others)
