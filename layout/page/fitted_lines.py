"""Fits the detector's lines to the page's ink and rules, so that each character lies entirely in one line."""

from collections.abc import Iterator, Sequence
from itertools import pairwise

import numpy as np

from layout.boxes import Box, bounding_box, box_array, containing_boxes, nearby_groups
from layout.page.rendered import Pixels
from layout.page.text_lines import TextLine

MAX_LEVEL_ANGLE = 1.0  # degrees: on a straightened page, a line that slopes less than this is level
MAX_EXTENSION_GAP = 0.55  # of a line's height, to a sign or a letter that the detector left off its end
PADDING = 0.2  # of its height, beyond the ink at each end


def fit_lines(lines: list[TextLine], blobs: list[Box], vertical: Sequence[Box], writing: Pixels) -> list[TextLine]:
    """Joins lines that overlap, extends them over the `blobs` of `writing` that were missed, and splits at rules."""
    level = [line for line in lines if _is_level(line)]
    others = [line for line in lines if not _is_level(line)]
    boxes = [Box(line.cx, line.cy, line.cx, line.cy).grown(line.length / 2, line.height / 2) for line in level]
    boxes = _join_overlapping(boxes)
    holding = containing_boxes(
        [box.grown(-PADDING * box.height, 0) for box in boxes] + [line.box for line in others], blobs
    )
    free, rules = (
        box_array(blob for blob, indexes in zip(blobs, holding, strict=True) if not indexes),
        box_array(vertical),
    )
    boxes = _join_overlapping([_extend_to_blobs(box, free) for box in boxes])
    whole_lines = [TextLine(box.cx, box.cy, box.width, box.height) for box in boxes] + others
    return [part for line in whole_lines for part in _split_at_rules(line, rules, writing)]


def _is_level(line: TextLine) -> bool:
    rise = line.length * abs(np.tan(np.radians(line.angle)))
    is_flat = rise < 0.15 * line.height or (abs(line.angle) < MAX_LEVEL_ANGLE and rise < 0.3 * line.height)
    return is_flat and not (line.is_tall or line.sag)


def _join_overlapping(boxes: list[Box]) -> list[Box]:
    """Joins boxes that overlap end to end. If read apart, both would have the letter between them."""
    cores = [Box(box.x0, box.cy, box.x1, box.cy).grown(-0.1 * box.height, 0.1 * box.height) for box in boxes]
    result = []
    for group in ([boxes[n] for n in indexes] for indexes in nearby_groups(cores)):
        is_one_line = bounding_box(group).height < 1.5 * min(box.height for box in group)
        result += [bounding_box(group)] if is_one_line else group
    return result


def _extend_to_blobs(box: Box, free: np.ndarray) -> Box:
    top, bottom = box.y0 - 0.1 * box.height, box.y1 + 0.1 * box.height
    middles = (free[:, 1] + free[:, 3]) / 2
    level = free[(free[:, 1] > top) & (free[:, 3] < bottom) & (np.abs(middles - box.cy) < 0.35 * box.height)]
    pad = PADDING * box.height
    left, right = box.x0 + pad, box.x1 - pad
    for x0, _, x1, _ in sorted(level.tolist()):
        right = x1 if x0 - MAX_EXTENSION_GAP * box.height < right < x1 else right
    for x0, _, x1, _ in sorted(level.tolist(), reverse=True):
        left = x0 if x0 < left < x1 + MAX_EXTENSION_GAP * box.height else left
    return Box(left - pad, box.y0, right + pad, box.y1)


def _split_at_rules(line: TextLine, rules: np.ndarray, writing: Pixels) -> Iterator[TextLine]:
    """Splits a line at each vertical rule between its words. A rule that runs through a word is ignored."""
    box, near = line.box, 0.12 * line.height
    left, top, right, bottom = rules.T
    is_crossing = (top < line.cy) & (bottom > line.cy) & (left > box.x0) & (right < box.x1)
    crossing = rules[is_crossing & (bottom - top > 0.7 * line.height)]  # a shorter one is a letter's stem
    cuts = [0.0]
    for x0, _, x1, _ in sorted(crossing.tolist()) if not line.is_tall and abs(line.angle) < 10 else ():
        beside = (Box(a, line.cy, b, line.cy).grown(0, 2 * near) for a, b in ((x0 - near, x0), (x1, x1 + near)))
        if not all(writing[area.pixels].any() for area in beside):
            cuts.append((x0 + x1) / 2 - box.x0)
    for start, end in pairwise([*cuts, line.length]):
        part = line.part(start, end)
        if len(cuts) == 1 or (end - start > 0.3 * line.height and writing[part.box.grown(0, -2 * near).pixels].any()):
            yield part
