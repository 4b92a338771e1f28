"""Finding the ruled box that a text stands in, as on a form."""

from bisect import bisect_left

import numpy as np

from layout.boxes import Box, box_array
from layout.page.rendered import Rules

MAX_BOX_HEIGHT = 9.0  # glyphs: a taller frame holds more than one field


class Enclosures:
    def __init__(self, rules: Rules, glyph: float) -> None:
        self._horizontal = sorted(rules.horizontal, key=lambda rule: rule.cy)
        self._levels = [rule.cy for rule in self._horizontal]
        self._vertical, self._max_height = box_array(rules.vertical), MAX_BOX_HEIGHT * glyph

    def around(self, box: Box) -> Box | None:
        """Returns the ruled box around a text, if it has one. A side that has no rule is open, as at a form's edge."""
        low, middle, high = (bisect_left(self._levels, box.cy + way * self._max_height) for way in (-1, 0, 1))
        top, bottom = (
            next((rule.cy for rule in rules if rule.x0 <= box.cx <= rule.x1), None)
            for rules in (self._horizontal[low:middle][::-1], self._horizontal[middle:high])
        )
        xs = self._vertical[(self._vertical[:, 1] <= box.cy) & (box.cy <= self._vertical[:, 3]), 0]
        if top is None or bottom is None or bottom - top > self._max_height or not len(xs):
            return None
        return Box(xs[xs < box.cx].max(initial=-np.inf), top, xs[xs > box.cx].min(initial=np.inf), bottom)

    def are_parted(self, upper: Box, lower: Box) -> bool:
        """Returns whether a rule runs between a text and one under it."""
        between = self._horizontal[bisect_left(self._levels, upper.cy) : bisect_left(self._levels, lower.cy)]
        return any(rule.x0 <= upper.cx <= rule.x1 for rule in between)
