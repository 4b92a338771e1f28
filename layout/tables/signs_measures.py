"""The measures that several signs are made from."""

import math
from collections.abc import Iterable

from layout.boxes import Box

MOST_COMPARED = 60  # lines, cells or rows, of a long table


def faults(checks: Iterable[bool]) -> float:
    """A sign from checks that are true where something is wrong.

    Half is for there being any, and half for their share, so that one fault in a large table still counts.
    """
    found = list(checks)
    count = sum(found)
    return (1 - 0.4**count + math.sqrt(count / len(found))) / 2 if count else 0.0


def lines_up(box: Box, others: Iterable[Box], slack: float) -> bool:
    """Whether a box shares a left edge, a right edge or a middle with any of the others."""
    left, _, right, _ = box
    middle = (left + right) / 2
    for x0, _, x1, _ in others:
        if -slack < left - x0 < slack or -slack < right - x1 < slack or -slack < middle - (x0 + x1) / 2 < slack:
            return True
    return False
