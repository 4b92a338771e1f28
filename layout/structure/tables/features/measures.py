"""What the features of rows, columns and cells share."""

import math
from collections.abc import Iterable

MAX_COMPARED = 60  # lines, cells or rows, of a long table
FAULT_DECAY = 0.4  # what each further fault adds, against the one before


def fault_score(checks: Iterable[bool]) -> float:
    """Returns a feature from 0 to 1, given checks that are true where something is wrong.

    Half is for how many faults there are, and half for their share, so that one fault in a large table still counts.
    """
    found = list(checks)
    count = sum(found)
    return (1 - FAULT_DECAY**count + math.sqrt(count / len(found))) / 2 if count else 0.0
