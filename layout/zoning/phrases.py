"""A page's phrases as arrays: where each stands, how it is written, and which are its neighbours."""

import re
from collections.abc import Sequence

import numpy as np
import shapely

from layout.boxes import Box, bounding_box, box_array, box_polygons
from layout.fitted import Array
from layout.page.rendered import RenderedPage, Word
from layout.page.words import by_phrase
from layout.text.vocabulary import phrase_pattern

REACH_DOWN, REACH_RIGHT = 4, 5  # font sizes, in which a phrase's neighbours are looked for
_BULLET = re.compile(r"[^\w(\[\"'“\u2018$€£]( |$)")
_ENUMERATOR = re.compile(r"\(?(\d{1,2}|[a-zA-Z]|[ivx]{1,4})[.)]( |$)|\[\d{1,3}\]")
_SECTION = re.compile(r"(\d{1,2}(\.\d+)+\.?|\d{1,2}|[IVX]+\.) +[A-Z]")
_NOTE = re.compile(r"\d{1,3} ?[^\W\d]|[⁰¹²³⁴⁵⁶⁷⁸⁹*†]")
_CAPTION = re.compile(rf"(?i){phrase_pattern('figure_label', 'table_label')} ?[A-Z]?[\dIVX][\d.IVX-]*+(?!(?-i: [a-z]))")
_PAGE = re.compile(rf"(?i)\b{phrase_pattern('page')} ?\d")


class Phrases:
    """The upright phrases of a page, from the top. Each attribute but `words` has an entry for each of them."""

    def __init__(self, rendered: RenderedPage) -> None:
        kept = (w for w in rendered.words if (w.text or not w.mark) and not (w.overlay or w.angle or w.style.vertical))
        self.words = by_phrase(kept)
        self.boxes = [bounding_box([word.box for word in own]) for own in self.words]
        self.corners = box_array(self.boxes)
        mains = [max(own, key=lambda word: len(word.text)) for own in self.words]
        self.sizes = np.array([max(word.style.size or 1.3 * word.box.height, rendered.glyph / 2) for word in mains])
        self.baselines = np.array([_baseline(own) for own in self.words])
        self.fonts = np.unique([word.style.font for word in mains], return_inverse=True)[1]
        self.text_lines = np.array([own[0].line if own[0].source == "text_layer" else -1 for own in self.words])
        self.first_widths = np.array([own[0].box.width for own in self.words])
        self.counts = np.array([len(own) for own in self.words])
        self.traits = np.array([_traits(own) for own in self.words], np.float32)

    def stacked(self) -> tuple[Array, Array]:
        """Returns the upper and the lower phrase of each pair that stand over one another with none between."""
        x0, _, x1, _ = self.corners.T
        a, b = self.meeting(np.c_[x0, self.baselines, x1, self.baselines + REACH_DOWN * self.sizes])
        pitch = self.baselines[b] - self.baselines[a]
        is_below = pitch > 0.5 * np.minimum(self.sizes[a], self.sizes[b])
        a, b, pitch = a[is_below], b[is_below], pitch[is_below]
        is_next = (pitch < self.least(a, pitch)[a] + self.sizes[a] / 2) | (pitch <= self.least(b, pitch)[b])
        return a[is_next], b[is_next]

    def side_by_side(self) -> tuple[Array, Array]:
        """Returns each phrase that has one near it on its right, and that one."""
        x0, y0, x1, y1 = self.corners.T
        a, b = self.meeting(np.c_[x1, (2 * y0 + y1) / 3, x1 + REACH_RIGHT * self.sizes, (y0 + 2 * y1) / 3])
        a, b = a[x0[b] > x0[a]], b[x0[b] > x0[a]]
        is_next = x0[b] <= self.least(a, x0[b])[a]
        return a[is_next], b[is_next]

    def meeting(self, areas: Array) -> tuple[Array, Array]:
        """Returns the index of an area and that of a phrase, for each two that meet."""
        area, phrase = shapely.STRtree(box_polygons(self.corners)).query(box_polygons(areas))
        return area, phrase

    def least(self, owners: Array, values: Array) -> Array:
        """Returns the least of each phrase's values, or infinity if it has none."""
        found = np.full(len(self.words), np.inf)
        np.minimum.at(found, owners, values)
        return found


def count_meeting(areas: Array, boxes: Sequence[Box]) -> Array:
    """Returns how many of the boxes meet each area."""
    area, _ = shapely.STRtree(box_polygons(box_array(boxes))).query(box_polygons(areas))
    return np.bincount(area, minlength=len(areas))


def _baseline(words: Sequence[Word]) -> float:
    """Returns the foot of a phrase's letters. Most words reach lower, so it is a high one of those that are tall."""
    tallest = max(word.box.height for word in words)
    feet = sorted(word.box.y1 for word in words if word.box.height > 0.45 * tallest) or [words[0].box.y1]
    return feet[len(feet) // 4]


def _traits(words: Sequence[Word]) -> tuple[float, ...]:
    text, first, last = " ".join([word.text or "?" for word in words]), words[0], words[-1]
    letters = sum(map(str.isalpha, text))
    return (
        first.style.bold, last.style.bold, first.style.italic and last.style.italic, first.style.mono,
        first.source != "text_layer", min(len(words), 12) / 6, len(words) == 1, min(len(text), 12) / 12,
        letters / len(text), sum(map(str.isdigit, text)) / len(text), not letters, text.isdecimal(), text.isupper(),
        sum([word.text[:1].isupper() for word in words]) / len(words), text[0].islower(), text[0].isupper(),
        text[0] in "([", text[-1] in ".?!。", text[-1] == ":", text[-1] in ",;", text[-1] in "-\u00ad",
        text[-1].isdigit(), last.text.islower() and last.text.isalpha(), ": " in text, "=" in text, "%" in text,
        *(bool(start.match(text)) for start in (_BULLET, _ENUMERATOR, _SECTION, _NOTE, _CAPTION)),
        len(words) < 9 and bool(_PAGE.search(text)),
    )  # fmt: skip
