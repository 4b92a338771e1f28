"""Finds each picture's whole extent, since a layout model overlooks most photos and sees charts in part.

Lengths are in glyph heights.
"""

from collections.abc import Sequence
from functools import partial

from layout.answers.matching.pictures import MAX_LOGO_AREA
from layout.boxes import Box, bounding_box, cluster_boxes
from layout.page.rendered import RenderedPage
from layout.structure.merge.captions import gap, nearest_figure_caption
from layout.structure.merge.drafts import Draft, DraftText
from layout.structure.merge.drawings import MIN_SIDE, Drawings, is_large, may_be_label

MAX_LABEL_GAP = 2.5  # from a picture to a label
MAX_SWATCH_GAP = 6.0  # from it to a small drawing
MAX_LEGEND_GAP = 10.0  # from it to writing that a PDF has only as an image
LETTERHEAD = 0.2  # of the page's height, where a small picture is a logo
MIN_BANNER_WORDS = 5


def find_whole_pictures(drafts: Sequence[Draft], rendered: RenderedPage) -> list[Draft]:
    """Returns the drafts with a picture for each photo or chart, in place of those for its parts."""
    known = [draft.box for draft in drafts if _is_picture(draft) and not _is_banner(draft.box, rendered)]
    others, glyph = [draft for draft in drafts if not _is_picture(draft)], rendered.glyph
    drawings = Drawings(others, rendered)
    found = _joined([*drawings.pictures(), *known], glyph)
    captions = {box: nearest_figure_caption(box, others, glyph) for box in found}
    reaches, passages = _reaches(others, drawings.parts, rendered), [d.box for d in others if not may_be_label(d)]

    def grown(box: Box) -> Box:
        figures = [other for other in found if captions[other] not in (None, captions[box])]
        is_logo = box.area < MAX_LOGO_AREA * rendered.box.area and box.cy < LETTERHEAD * rendered.box.height
        return _with_labels(box, reaches, passages + figures) if is_large(box, glyph) and not is_logo else box

    return [*others, *(DraftText("picture", box, None) for box in _joined(list(map(grown, found)), glyph))]


def _joined(boxes: Sequence[Box], glyph: float) -> list[Box]:
    """Joins the boxes that overlap. Those that only touch stay apart."""
    return cluster_boxes(boxes, -glyph / 2, -glyph / 2)


def _reaches(drafts: Sequence[Draft], parts: Sequence[Box], rendered: RenderedPage) -> dict[Box, float]:
    """Returns all that may belong to a picture, each with the distance from which it does."""
    glyph, words = rendered.glyph, rendered.words
    reaches = {draft.box: MAX_LABEL_GAP * glyph for draft in drafts if may_be_label(draft)}
    reaches |= {part: MAX_SWATCH_GAP * glyph for part in parts if not is_large(part, glyph)}
    if not rendered.frame.has_scan and any(word.source == "text_layer" for word in words):
        reaches |= {word.box: MAX_LEGEND_GAP * glyph for word in words if word.source != "text_layer"}
    return reaches


def _with_labels(box: Box, reaches: dict[Box, float], passages: Sequence[Box]) -> Box:
    """Grows a picture's box over each label or part that comes within its reach, but into no other text."""
    outside, left = [passage for passage in passages if not box.overlaps(passage)], dict(reaches)
    while near := [other for other, reach in left.items() if gap(other, box) < reach]:
        for other in sorted(near, key=partial(gap, box)):
            del left[other]
            grown = bounding_box([box, other])
            box = box if any(map(grown.overlaps, outside)) else grown
    return box


def _is_banner(box: Box, rendered: RenderedPage) -> bool:
    """Returns whether a low picture is only a frame round a line or two of a PDF's own text."""
    count = sum(word.source == "text_layer" and box.contains_centre(word.box) for word in rendered.words)
    return count >= MIN_BANNER_WORDS and box.height < MIN_SIDE * rendered.glyph


def _is_picture(draft: Draft) -> bool:
    return isinstance(draft, DraftText) and draft.kind == "picture" and not draft.fragment
