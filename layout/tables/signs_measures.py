"""The measures that several signs are made from."""

import math
from collections.abc import Iterable

from layout.boxes import Box
from layout.tables.lines import Line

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
    return min(abs(a.x0 - b.x0), abs(a.x1 - b.x1), abs(a.cx - b.cx))


def is_fused(line: Line, may_be_numbered: bool = True) -> bool:
    """Whether a cell's line has several chunks, which may belong in several cells.

    If `may_be_numbered`, a short chunk before a label is taken for the number of a form's line.
    """
    chunks = [chunk for chunk in line.chunks if any(not word.mark for word in chunk.words)]
    if len(chunks) < 2:
        return False
    is_numbered = may_be_numbered and len(chunks[0].text) < 4 and len(chunks[1].words) > 1
    return not is_numbered
