"""The features of two neighbouring phrases, and of a group of phrases. Lengths are in font sizes.

A change here needs the networks fitted again, with `python -m benchmarks.fitting.zoning`.
"""

from collections.abc import Sequence

import numpy as np

from layout.fitted import Array
from layout.page.rendered import RenderedPage
from layout.zoning.phrases import REACH_DOWN, REACH_RIGHT, Phrases, count_meeting

MIN_PROSE_WORDS = 6  # in a phrase


class Neighbourhood:
    """A page's phrases with their pairs of neighbours: first those over one another, then those side by side."""

    def __init__(self, phrases: Phrases, rendered: RenderedPage) -> None:
        self.phrases, self._rendered = phrases, rendered
        (upper, lower), (left, right) = phrases.stacked(), phrases.side_by_side()
        self.a, self.b = np.r_[upper, left], np.r_[lower, right]
        self.is_stacked = np.arange(len(self.a)) < len(upper)
        x0, _, x1, _ = phrases.corners.T
        sizes, pitch, gap = phrases.sizes, phrases.baselines[lower] - phrases.baselines[upper], x0[right] - x1[left]
        self._over, self._under = (
            np.minimum(phrases.least(own, pitch) / sizes, REACH_DOWN + 1) for own in (lower, upper)
        )
        gaps = [(phrases.least(own, gap) / sizes).clip(0, REACH_RIGHT + 1) for own in (right, left)]
        is_prose = np.minimum(phrases.counts[upper], phrases.counts[lower]) >= MIN_PROSE_WORDS
        self._usual_pitch = float(np.median((pitch / sizes[lower])[is_prose])) if is_prose.any() else 1.25
        self._above, self._below = np.arange(len(sizes)), np.arange(len(sizes))  # a phrase with none is its own
        self._above[lower], self._below[upper] = upper, lower
        self._edge = np.maximum(x1, np.maximum(x1[self._above], x1[self._below]))
        self._edge = np.maximum(self._edge[self._above], self._edge[self._below])
        usual_size = np.median(sizes.repeat(phrases.counts))
        font_shares = np.bincount(phrases.fonts, phrases.counts)[phrases.fonts] / phrases.counts.sum()
        self._own = np.c_[
            phrases.traits, np.log1p(np.c_[self._over, self._under, *gaps, (x1 - x0) / sizes / 4]), font_shares,
            np.log1p([np.bincount(own, minlength=len(sizes)) for own in (upper, lower)]).T,
            np.tanh(4 * np.log(sizes / usual_size)), np.log(sizes / usual_size), np.tanh((self._edge - x1) / sizes / 4),
            np.full(len(sizes), is_prose.sum() / len(sizes)),
        ]  # fmt: skip

    def link_features(self) -> Array:
        """Returns a row for each pair of neighbours."""
        phrases, a, b, rules = self.phrases, self.a, self.b, self._rendered.rules
        x0, y0, x1, y1 = phrases.corners.T
        size, above, below = np.minimum(phrases.sizes[a], phrases.sizes[b]), self._above[a], self._below[b]
        pitch, indent = (phrases.baselines[b] - phrases.baselines[a]) / size, (x0[b] - x0[a]) / size
        step = np.where(phrases.text_lines[a] < 0, -9, phrases.text_lines[b] - phrases.text_lines[a])
        between = np.c_[np.maximum(x0[a], x0[b]), phrases.baselines[a], np.minimum(x1[a], x1[b]), y0[b]]
        stacked = np.c_[
            pitch / 2, *(np.tanh(5 * (pitch - other)) for other in (self._usual_pitch, self._over[a], self._under[b])),
            np.tanh(4 * (pitch - 1.5)), np.tanh(indent), np.tanh(indent / 6), abs(indent) < 0.3,
            np.tanh((x1[b] - x1[a]) / size), abs(x1[b] - x1[a]) < 0.4 * size, abs(x0[a] + x1[a] - x0[b] - x1[b]) < size,
            np.tanh((x0[below] - x0[b]) / size), np.tanh((x0[a] - x0[above]) / size),
            np.tanh((self._edge[a] - x1[a] - phrases.first_widths[b]) / size),
            abs(x0[b] - x0[a] - phrases.first_widths[a] - 0.6 * size) < 0.6 * size,
            count_meeting(between, rules.horizontal) > 0, np.ones(len(a)),
        ]  # fmt: skip
        beside = np.c_[
            np.tanh((x0[b] - x1[a]) / size / 2), count_meeting(np.c_[x1[a], y0[a], x0[b], y1[a]], rules.vertical) > 0,
            self._above[a] == self._above[b], self._below[a] == self._below[b], np.ones(len(a)),
            *((abs(x0[own[b]] - x0[b]) < 0.3 * size) & (own[b] != b) for own in (self._above, self._below)),
        ]  # fmt: skip
        both = np.c_[
            self._own[a], self._own[b], phrases.fonts[a] == phrases.fonts[b], step == 0, step == 1, step == -9,
            np.tanh(8 * abs(np.log(phrases.sizes[a] / phrases.sizes[b]))), phrases.traits[a, 1] != phrases.traits[b, 0],
        ]  # fmt: skip
        is_stacked = self.is_stacked[:, None]
        return np.hstack([both, stacked * is_stacked, beside * ~is_stacked], dtype=np.float32)

    def group_features(self, groups: Sequence[Sequence[int]], corners: Array) -> Array:
        """Returns a row for each group of phrases, whose boxes are `corners`."""
        phrases, rendered = self.phrases, self._rendered
        members, counts = np.concatenate(groups), np.array([len(group) for group in groups])
        starts = counts.cumsum() - counts
        first, last, (x0, y0, x1, y1) = members[starts], members[starts + counts - 1], corners.T
        size, (width, height) = phrases.sizes[first], rendered.box[2:]
        (left, top), (right, bottom) = corners[:, :2].min(axis=0), corners[:, 2:].max(axis=0)
        near, far = (corners + np.outer(size, [-reach, -reach, reach, reach]) for reach in (1.5, 7))
        drawn = [
            np.log1p(count_meeting(areas, boxes))
            for boxes in (rendered.pictures, rendered.rules.horizontal, rendered.rules.vertical)
            for areas in (near, far)
        ]
        area, phrase = phrases.meeting(far)
        around = [np.bincount(area, own[phrase], len(groups)) for own in (np.ones(len(members)), *self._own[:, 4:11].T)]
        place = [
            np.exp(-12 * y0 / height), np.exp(12 * (y1 / height - 1)), y0 / height, np.tanh((y0 - top) / size / 2),
            np.tanh((bottom - y1) / size / 2), np.tanh((x0 - left) / size / 3), (x1 - x0) / width, x0 / width,
            np.tanh(abs(x0 + x1 - left - right) / size / 3), np.log(counts), counts == 1, np.log1p((y1 - y0) / size),
            np.log(np.add.reduceat(phrases.counts[members], starts)) / 2,
            np.tanh((phrases.corners[last, 0] - x0) / size),
            *(phrases.fonts[own] == phrases.fonts[first] for own in (self._above[first], self._below[last])),
            np.log1p(around[0]), *(own / around[0].clip(1) for own in around[1:]),
        ]  # fmt: skip
        means = np.add.reduceat(self._own[members], starts) / counts[:, None]
        above, below = self._own[self._above[first]], self._own[self._below[last]]
        return np.asarray(np.c_[self._own[first], self._own[last], means, above, below, *drawn, *place], np.float32)
