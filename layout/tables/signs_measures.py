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
    return (1 - 0.4**count + math.sqrt(count / len(found))) / 2 if found else 0.0


def misalignment(a: Box, b: Box) -> float:
    """How far two boxes are from sharing a left edge, a right edge or a middle."""
    (a0, _, a1, _), (b0, _, b1, _) = a, b
    return min(abs(a0 - b0), abs(a1 - b1), abs((a0 + a1) / 2 - (b0 + b1) / 2))
