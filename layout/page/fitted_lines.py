"""A detector's lines fitted to the page's ink and rules, so that each character is in one line, whole."""

from collections.abc import Iterator, Sequence
from itertools import pairwise

import numpy as np

from layout.boxes import Box, holders, hull, sides, touching
from layout.page.rendered import Pixels
from layout.page.text_lines import TextLine

LEVEL = 1.0  # degrees: on a straightened page, a line that slopes less than this is level
REACH = 0.55  # of a line's height, to a sign or a letter that the detector left off its end
PAD = 0.2  # of its height, beyond the ink at each end


def fitted(lines: Sequence[TextLine], blobs: Sequence[Box], uprights: Sequence[Box], writing: Pixels) -> list[TextLine]:
    """`blobs` are those of `writing`."""
    level = [line for line in lines if _is_level(line)]
    others = [line for line in lines if not _is_level(line)]
    boxes = _joined([Box(n.cx, n.cy, n.cx, n.cy).grown(n.length / 2, n.height / 2) for n in level])
    holding = holders([box.grown(-PAD * box.height, 0) for box in boxes] + [line.box for line in others], blobs)
    free, walls = sides(blob for blob, over in zip(blobs, holding, strict=True) if not over), sides(uprights)
    boxes = _joined([_extended(box, free) for box in boxes])
    found = [TextLine(box.cx, box.cy, box.width, box.height) for box in boxes] + others
    return [part for line in found for part in _cut(line, walls, writing)]


def _is_level(line: TextLine) -> bool:
    rise = line.length * abs(np.tan(np.radians(line.angle)))
    return not (line.is_tall or line.sag) and (
        rise < 0.15 * line.height or (abs(line.angle) < LEVEL and rise < 0.3 * line.height)
    )


def _joined(boxes: list[Box]) -> list[Box]:
    """Boxes that overlap end to end are one line: read apart, both would have the letter between them."""
    cores = [Box(box.x0, box.cy, box.x1, box.cy).grown(-0.1 * box.height, 0.1 * box.height) for box in boxes]
    result = []
    for group in ([boxes[n] for n in found] for found in touching(cores)):
        is_one = hull(group).height < 1.5 * min(box.height for box in group)
        result += [hull(group)] if is_one else group
    return result


def _extended(box: Box, free: np.ndarray) -> Box:
    top, bottom = box.y0 - 0.1 * box.height, box.y1 + 0.1 * box.height
    middles = (free[:, 1] + free[:, 3]) / 2
    level = free[(free[:, 1] > top) & (free[:, 3] < bottom) & (np.abs(middles - box.cy) < 0.35 * box.height)]
    pad = PAD * box.height
    left, right = box.x0 + pad, box.x1 - pad
    for x0, _, x1, _ in sorted(level.tolist()):
        right = x1 if x0 - REACH * box.height < right < x1 else right
    for x0, _, x1, _ in sorted(level.tolist(), reverse=True):
        left = x0 if x0 < left < x1 + REACH * box.height else left
    return Box(left - pad, box.y0, right + pad, box.y1)


def _cut(line: TextLine, walls: np.ndarray, writing: Pixels) -> Iterator[TextLine]:
    """At each upright rule that runs between its words. One that runs through a word is passed over."""
    box, near = line.box, 0.12 * line.height
    crossing = walls[
        (walls[:, 1] < line.cy) & (walls[:, 3] > line.cy) & (walls[:, 0] > box.x0) & (walls[:, 2] < box.x1)
    ]
    crossing = crossing[crossing[:, 3] - crossing[:, 1] > 0.7 * line.height]  # a shorter one is a letter's stem
    cuts = [0.0]
    for x0, _, x1, _ in sorted(crossing.tolist()) if not line.is_tall and abs(line.angle) < 10 else ():
        beside = (Box(a, line.cy, b, line.cy).grown(0, 2 * near) for a, b in ((x0 - near, x0), (x1, x1 + near)))
        if not all(writing[area.pixels].any() for area in beside):
            cuts.append((x0 + x1) / 2 - box.x0)
    for start, end in pairwise([*cuts, line.length]):
        part = line.part(start, end)
        if len(cuts) == 1 or (end - start > 0.3 * line.height and writing[part.box.grown(0, -2 * near).pixels].any()):
            yield part
