"""Finds photos and charts in a page's pixels, outside its tables and text. Lengths are in glyph heights."""

from collections.abc import Iterator, Sequence

import cv2
import numpy as np

from layout.boxes import Box, bounding_box, cluster_boxes, nearby_groups
from layout.page.ink import MIN_INK_CONTRAST
from layout.page.rendered import RenderedPage
from layout.structure.merge.captions import nearest_figure_caption
from layout.structure.merge.drafts import Draft, DraftTable, DraftText
from layout.structure.merge.headers_footers import MIN_PARAGRAPH_WORDS

SAMPLES = 4  # of the page's pixels, in a glyph's height
MAX_PART_GAP = 1.5  # between a picture's parts
MIN_SIDE = 7.0  # a smaller picture is a logo or an icon
MAX_LABEL_WORDS = 8
MAX_INNER_PASSAGES = 3  # a chart has a title and a source
MAX_TEXT_SHARE = 0.15  # of a picture's area
MIN_DRAWN_SHARE = 0.08  # likewise, unless it has a figure's caption
MAX_FLAT_SHARE = 0.85  # of one colour: more is a panel behind text
MAX_PAGE_SHARE = 0.7  # the text on a larger picture is the page's own


class Drawings:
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
        if not is_large(box, glyph) or any(holds(box, table) for table in self._tables):
            return False
        inside = [draft for draft in self._drafts if box.contains_centre(draft.box)]
        text_area = sum(word.area for word in self._words if box.contains_centre(word))
        if (
            sum(not may_be_label(draft) for draft in inside) > MAX_INNER_PASSAGES
            or text_area > MAX_TEXT_SHARE * box.area
        ):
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
        return bool(flat < MAX_FLAT_SHARE * self._is_free[area].sum())

    def _pixels(self, box: Box) -> tuple[slice, slice]:
        return Box(*(side / self._step for side in box)).pixels


def may_be_label(draft: Draft) -> bool:
    """Returns whether a text could be a chart's label: it has few words besides its figures, and is no sentence."""
    if not isinstance(draft, DraftText) or draft.kind != "text":
        return False
    words = sum(word.text[:2].isalpha() for word in draft.words)
    return words <= MAX_LABEL_WORDS and not (words > 2 and draft.text.endswith((".", ":")))


def is_large(box: Box, glyph: float) -> bool:
    return min(box.width, box.height) >= MIN_SIDE * glyph


def holds(outer: Box, inner: Box) -> bool:
    """Returns whether most of `inner` lies in `outer`."""
    return outer.contains_centre(inner) and 2 * inner.clipped(outer).area >= inner.area
