"""The measures that several signs are made from."""

import math
from collections.abc import Iterable

MOST_COMPARED = 60  # lines, cells or rows, of a long table


def faults(checks: Iterable[bool]) -> float:
    """A sign from checks that are true where something is wrong.

    Half is for there being any, and half for their share, so that one fault in a large table still counts.
    """
    found = list(checks)
    count = sum(found)
    return (1 - 0.4**count + math.sqrt(count / len(found))) / 2 if count else 0.0
