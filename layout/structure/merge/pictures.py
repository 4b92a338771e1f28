"""Finds the whole extent of each picture, and the text that stands in it. Lengths are in glyph heights.

A layout model overlooks most photos and many charts, so drawings are looked for in the pixels, outside tables and text.
"""

from collections.abc import Iterator, Sequence
from dataclasses import replace
from functools import partial

import cv2
import numpy as np

from layout.answers.matching.pictures import MAX_LOGO_AREA
from layout.boxes import Box, bounding_box, cluster_boxes, group_into_lines, nearby_groups
from layout.page.ink import MIN_INK_CONTRAST
from layout.page.rendered import RenderedPage
from layout.structure.merge.captions import assign_captions, gap, nearest_figure_caption
from layout.structure.merge.drafts import Draft, DraftTable, DraftText
from layout.structure.merge.headers_footers import MIN_PARAGRAPH_WORDS

SAMPLES = 4  # of the page's pixels, in a glyph's height
MAX_PART_GAP, MAX_LABEL_GAP = 1.5, 2.5  # between a picture's parts, and from it to a label
MAX_SWATCH_GAP = 6.0  # from it to a small drawing
MAX_LEGEND_GAP = 10.0  # from it to writing that a PDF has only as an image
MIN_SIDE = 7.0  # a smaller picture is a logo or an icon, and the text round it is no label
MAX_LABEL_WORDS = 8
MAX_INNER_PASSAGES = 3  # a chart has a title and a source
MAX_TEXT_SHARE = 0.15  # of a picture's area
MIN_DRAWN_SHARE = 0.08  # likewise, unless it has a figure's caption
MAX_FLAT_SHARE = 0.85  # of one colour: more is a panel behind text
MAX_PAGE_SHARE = 0.7  # the text on a larger picture is the page's own
LETTERHEAD = 0.2  # of the page's height, where a small picture is a logo
MIN_BANNER_WORDS = 5


def find_whole_pictures(drafts: Sequence[Draft], rendered: RenderedPage) -> list[Draft]:
    """Returns the drafts with a picture for each photo or chart, in place of those for its parts."""
    known = [draft.box for draft in drafts if _is_picture(draft) and not _is_banner(draft.box, rendered)]
    others, glyph = [draft for draft in drafts if not _is_picture(draft)], rendered.glyph
    drawings = _Drawings(others, rendered)
    found = _joined([*drawings.pictures(), *known], glyph)
    captions = {box: nearest_figure_caption(box, others, glyph) for box in found}
    reaches, passages = _reaches(others, drawings.parts, rendered), [d.box for d in others if not _is_label(d)]

    def grown(box: Box) -> Box:
        figures = [other for other in found if captions[other] not in (None, captions[box])]
        is_logo = box.area < MAX_LOGO_AREA * rendered.box.area and box.cy < LETTERHEAD * rendered.box.height
        return _with_labels(box, reaches, passages + figures) if _is_large(box, glyph) and not is_logo else box

    return [*others, *(DraftText("picture", box, None) for box in _joined(list(map(grown, found)), glyph))]


def assign_to_pictures(drafts: Sequence[Draft], rendered: RenderedPage) -> list[Draft]:
    """Returns the drafts with each caption and each text in a picture tied to it. A chart's title is no heading."""
    pictures = [draft for draft in drafts if _is_picture(draft) and isinstance(draft, DraftText)]
    pictures = [picture for picture in pictures if picture.box.area < MAX_PAGE_SHARE * rendered.box.area]

    def tied(draft: DraftText) -> DraftText:
        owner = next((picture for picture in pictures if _holds(picture.box, draft.box)), None)
        if not owner or not draft.words or draft.words[0].overlay:
            return draft
        if draft.kind == "heading" and not draft.level and _is_large(owner.box, rendered.glyph):
            return replace(draft, kind="caption")
        return replace(draft, picture=owner) if draft.kind == "text" else draft

    found = [tied(draft) if isinstance(draft, DraftText) else draft for draft in drafts]
    assign_captions(found, rendered.glyph)
    return found


def figure_groups(drafts: Sequence[Draft], glyph: float) -> list[list[Draft]]:
    """Groups each picture with its labels, line by line, and its caption above or below. Other drafts are alone."""
    owned: dict[Draft, list[DraftText]] = {}
    for draft in drafts:
        if isinstance(draft, DraftText) and draft.picture:
            owned.setdefault(draft.picture, []).append(draft)

    for owner, texts in owned.items():  # a caption with other text between it and its picture keeps its own place
        others = [draft.box for draft in drafts if draft is not owner and draft not in texts]
        texts[:] = [
            text
            for text in texts
            if text.kind != "caption" or not any(map(bounding_box([owner.box, text.box]).contains_centre, others))
        ]
    grouped: set[Draft] = {text for texts in owned.values() for text in texts}

    def group(owner: Draft) -> list[Draft]:
        texts = owned.get(owner, [])
        captions = [text for text in texts if text.kind == "caption"]
        lines = group_into_lines(
            (text for text in texts if text.kind != "caption"),
            lambda text: text.box.between(text.box.cy - glyph / 2, text.box.cy + glyph / 2),
        )
        figure: list[Draft] = [owner, *(label for line in lines for label in line)]
        is_above = bool(captions) and captions[0].box.y1 < owner.box.cy and captions[0].box.x_overlap(owner.box) > 0
        return [*captions, *figure] if is_above else [*figure, *captions]

    return [group(draft) for draft in drafts if draft not in grouped]


class _Drawings:
    """What a page has besides its paper, words, rules and tables, at a low resolution."""

    def __init__(self, drafts: Sequence[Draft], rendered: RenderedPage) -> None:
        self._drafts, self._rendered, self._step = drafts, rendered, max(1, round(rendered.glyph / SAMPLES))
        self._grey = cv2.cvtColor(rendered.image[:: self._step, :: self._step], cv2.COLOR_RGB2GRAY)
        self._tables = [
            draft.box.grown(rendered.glyph, rendered.glyph) for draft in drafts if isinstance(draft, DraftTable)
        ]
        self._words = [word.box for word in rendered.words if not word.mark]
        self._rules = [*rendered.rules.horizontal, *rendered.rules.vertical]
        self._is_scan = rendered.frame.has_scan and not any(word.source == "text_layer" for word in rendered.words)
        self._has_prose = any(isinstance(d, DraftText) and len(d.words) > MIN_PARAGRAPH_WORDS for d in drafts)
        self._is_free = np.ones(self._grey.shape, bool)
        for box in (*self._tables, *self._words, *self._rules, *(leader.box for leader in rendered.leaders)):
            self._is_free[self._pixels(box.grown(self._step, self._step))] = False
        paper = np.percentile(self._grey[::4, ::4], 80)
        self._is_drawn = self._is_free & (np.abs(self._grey - paper) > MIN_INK_CONTRAST / 2)
        stats = cv2.connectedComponentsWithStats(self._is_drawn.view(np.uint8))[2][1:, :4] * self._step
        self.parts = [Box(x, y, x + w, y + h) for x, y, w, h in stats.tolist() if min(w, h) > rendered.glyph / 2]

    def pictures(self) -> Iterator[Box]:
        """Yields each group of drawn parts that is a picture. Rules join parts, as an axis joins bars, if they can."""
        glyph, parts = self._rendered.glyph, self.parts
        boxes = parts + [rule for rule in self._rules if not any(box.contains_centre(rule) for box in self._tables)]
        for group in nearby_groups(boxes, MAX_PART_GAP * glyph, MAX_PART_GAP * glyph):
            own = [parts[n] for n in group if n < len(parts)]
            if self._is_picture(whole := bounding_box(boxes[n] for n in group)):
                yield whole
            else:
                yield from filter(self._is_picture, cluster_boxes(own, MAX_PART_GAP * glyph, MAX_PART_GAP * glyph))

    def _is_picture(self, box: Box) -> bool:
        glyph, page = self._rendered.glyph, self._rendered.box
        if not _is_large(box, glyph) or any(_holds(box, table) for table in self._tables):
            return False
        inside = [draft for draft in self._drafts if box.contains_centre(draft.box)]
        text_area = sum(word.area for word in self._words if box.contains_centre(word))
        if sum(not _is_label(draft) for draft in inside) > MAX_INNER_PASSAGES or text_area > MAX_TEXT_SHARE * box.area:
            return False
        edges = sum(abs(side - edge) < glyph for side, edge in zip(box, page, strict=True))
        if inside and (edges > 1 or box.area > MAX_PAGE_SHARE * page.area):
            return False  # the page's background, or the desk under it
        if nearest_figure_caption(box, self._drafts, glyph):
            return True
        if self._is_scan and (edges or not self._has_prose):
            return False  # it may be a shadow or a stain, or the desk round a receipt
        area = self._pixels(box)
        drawn = self._grey[area][self._is_drawn[area]]
        if drawn.size < MIN_DRAWN_SHARE * self._grey[area].size:
            return False
        flat = np.count_nonzero(np.abs(drawn - np.median(drawn)) < MIN_INK_CONTRAST / 4)
        return flat < MAX_FLAT_SHARE * self._is_free[area].sum()

    def _pixels(self, box: Box) -> tuple[slice, slice]:
        return Box(*(side / self._step for side in box)).pixels


def _joined(boxes: Sequence[Box], glyph: float) -> list[Box]:
    """Joins the boxes that overlap. Those that only touch stay apart."""
    return cluster_boxes(boxes, -glyph / 2, -glyph / 2)


def _reaches(drafts: Sequence[Draft], parts: Sequence[Box], rendered: RenderedPage) -> dict[Box, float]:
    """Returns all that may belong to a picture, each with the distance from which it does."""
    glyph, words = rendered.glyph, rendered.words
    reaches = {draft.box: MAX_LABEL_GAP * glyph for draft in drafts if _is_label(draft)}
    reaches |= {part: MAX_SWATCH_GAP * glyph for part in parts if not _is_large(part, glyph)}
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


def _is_label(draft: Draft) -> bool:
    """Returns whether a text could be a chart's label: it has few words besides its figures, and is no sentence."""
    if not isinstance(draft, DraftText) or draft.kind != "text":
        return False
    words = sum(word.text[:2].isalpha() for word in draft.words)
    return words <= MAX_LABEL_WORDS and not (words > 2 and draft.text.endswith((".", ":")))


def _is_large(box: Box, glyph: float) -> bool:
    return min(box.width, box.height) >= MIN_SIDE * glyph


def _holds(outer: Box, inner: Box) -> bool:
    """Returns whether most of `inner` lies in `outer`."""
    return outer.contains_centre(inner) and 2 * inner.clipped(outer).area >= inner.area
