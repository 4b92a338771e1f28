"""Shortens the runs of identical rows and columns in an image, so that a filter need not go over all of them.

A digital page without its text is mostly blank paper and straight rules, and shrinks to a small part of itself.
"""

import numpy as np
from numpy.typing import NDArray

from layout.page.rendered import Pixels


class Squeezed:
    """An image in which no row or column repeats more than `longest` times."""

    def __init__(self, image: Pixels, longest: int) -> None:
        self._rows = _copies((image[1:] != image[:-1]).any(axis=1), longest)
        image = image if self._rows.all() else image[self._rows > 0]
        self._columns = _copies((image[:, 1:] != image[:, :-1]).any(axis=0), longest)
        self.image = image if self._columns.all() else image.take(np.flatnonzero(self._columns), axis=1)

    def restore(self, filtered: Pixels) -> Pixels:
        """Returns at full size the output of a filter that is even along the middle of a run of `longest`."""
        for axis, copies in ((1, self._columns), (0, self._rows)):
            if not copies.all():
                filtered = filtered.repeat(copies[copies > 0], axis=axis)
        return filtered


def _copies(differs: NDArray[np.bool_], longest: int) -> NDArray[np.int64]:
    """Returns how many lines each stands for, given which differ from the next. A long run loses its middle."""
    starts = np.flatnonzero(np.r_[True, differs, True])
    extra, copies = np.diff(starts) - longest, np.ones(len(differs) + 1, np.int64)
    for middle, count in zip((starts[:-1][extra > 0] + longest // 2).tolist(), extra[extra > 0].tolist(), strict=True):
        copies[middle], copies[middle + 1 : middle + 1 + count] = 1 + count, 0
    return copies
