"""The ruled box that a text stands in, as on a form."""

from bisect import bisect_left

import numpy as np

from layout.boxes import Box, sides
from layout.page.rendered import Rules

TALLEST = 9.0  # glyphs: a taller frame holds more than one field


class Enclosures:
    def __init__(self, rules: Rules, glyph: float) -> None:
        self._across = sorted(rules.horizontal, key=lambda rule: rule.cy)
        self._levels = [rule.cy for rule in self._across]
        self._down, self._reach = sides(rules.vertical), TALLEST * glyph

    def around(self, box: Box) -> Box | None:
        """A side that has no rule is open, as at a form's edge."""
        low, middle, high = (bisect_left(self._levels, box.cy + way * self._reach) for way in (-1, 0, 1))
        top, bottom = (
            next((rule.cy for rule in rules if rule.x0 <= box.cx <= rule.x1), None)
            for rules in (self._across[low:middle][::-1], self._across[middle:high])
        )
        xs = self._down[(self._down[:, 1] <= box.cy) & (box.cy <= self._down[:, 3]), 0]
        if top is None or bottom is None or bottom - top > self._reach or not len(xs):
            return None
        return Box(xs[xs < box.cx].max(initial=-np.inf), top, xs[xs > box.cx].min(initial=np.inf), bottom)
