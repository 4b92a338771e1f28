"""From blobs of ink to phrases: runs of writing on one line. Lengths are in glyph heights."""

from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import NamedTuple

import numpy as np
import shapely
from numpy.typing import NDArray

from layout.boxes import Box, hull
from layout.page.ink import blobs
from layout.page.sheet import Pixels, Rules
from layout.page.ticks import state_of

SMALLEST_LETTER = 0.48  # below this: a dot, a comma, an accent or a dash
TALLEST_LETTER = 6.0
REACH = 0.6  # each side of a letter: two reaches span a word space, and not a gap between columns
SPECK = 0.012  # of a glyph's square


class Blob(NamedTuple):
    box: Box
    ink: int
    hollow: bool  # no ink at its centre


@dataclass(frozen=True)
class Phrase:
    blobs: tuple[Blob, ...]
    legible: bool = True  # False for a lone dash or a box
    tick: str = ""  # for a tick box, its state

    @cached_property
    def box(self) -> Box:
        return hull(blob.box for blob in self.blobs)


def find_phrases(
    writing: Pixels, rules: Rules, glyph: float, known: Sequence[Blob] = ()
) -> tuple[list[Phrase], list[Box]]:
    """The phrases in `writing` and `known`, and the boxes of what is too big to be writing."""
    labels, boxes, areas = blobs(writing)
    letters, marks, squares, art = list(known), [], [], []
    ticks = {
        box: state
        for label, box in enumerate(boxes, 1)
        if (state := state_of(box, labels[box.pixels] == label, writing[box.pixels], boxes, glyph))
    }
    ticked: dict[Box, list[Blob]] = defaultdict(list)
    for label, (box, area) in enumerate(zip(boxes, areas, strict=True), 1):
        blob = Blob(box, area, not writing[box.grown(-0.35 * box.width, -0.35 * box.height).pixels].any())
        if frame := next((frame for frame in ticks if frame.holds(box) and box.area <= frame.area), None):
            ticked[frame].append(blob)
        elif (
            glyph <= min(box.width, box.height) and box.width < 4 * glyph and _is_empty_box(labels[box.pixels] == label)
        ):
            squares.append(blob)
        elif box.height > TALLEST_LETTER * glyph or (box.height > 2 * glyph and blob.ink < 0.08 * box.area):
            art += [] if any(word.box.holds(box) for word in known) else [box]
        elif box.height >= SMALLEST_LETTER * glyph:
            letters.append(blob)
        elif blob.ink >= SPECK * glyph**2:
            marks.append(blob)
    groups = _chains(letters, rules, glyph, writing.shape)
    lone = _attach(marks, groups, glyph)
    signs = squares + [mark for mark in lone if mark.box.width > 0.25 * glyph and mark.box.height > 1]
    phrases = [Phrase(tuple(sorted(group))) for group in _absorb(groups)]
    phrases += [Phrase(tuple(found), legible=False, tick=ticks[frame]) for frame, found in ticked.items()]
    return phrases + [Phrase((sign,), legible=False) for sign in signs], art


def _is_empty_box(shape: NDArray[np.bool_]) -> bool:
    """Straight sides with square corners, and nothing between them. A wide box may have lost sides to rules."""
    height, width = shape.shape
    rim = max(3, min(height, width) // 6)
    bands = (shape[:rim].T, shape[-rim:].T, shape[:, :rim], shape[:, -rim:])
    sides = sum(bool(band.any(axis=1).all()) for band in bands)
    corners = sum(bool(corner.any()) for corner in (shape[:2, :2], shape[:2, -2:], shape[-2:, :2], shape[-2:, -2:]))
    framed = (sides == 4 and corners == 4) or (sides >= 2 and corners >= 3 and width > 1.2 * height)
    return framed and not shape[rim:-rim, rim:-rim].any()


def _chains(letters: list[Blob], rules: Rules, glyph: float, shape: tuple[int, ...]) -> list[list[Blob]]:
    """Join letters by their middles, which lines do not share even where their tails touch."""
    canvas = np.zeros(shape, np.uint8)
    for box, *_ in letters:
        size = min(max(box.height, 0.9 * glyph), 2.5 * glyph)
        canvas[Box(box.x0, box.cy, box.x1, box.cy).grown(REACH * size, 0.2 * min(size, 1.4 * glyph)).pixels] = 1
    for rule in rules.vertical:
        canvas[Box(rule.cx - 1, rule.y0, rule.cx + 1, rule.y1).pixels] = 0
    labels = blobs(canvas)[0]
    groups = defaultdict(list)
    for index, letter in enumerate(letters):
        groups[int(labels[int(letter.box.cy), int(letter.box.cx)]) or -index - 1].append(letter)
    return list(groups.values())


def _attach(marks: list[Blob], groups: list[list[Blob]], glyph: float) -> list[Blob]:
    """Add each mark to the group beside it, and return those that have none."""
    boxes = [hull(blob.box for blob in group) for group in groups]
    tree = shapely.STRtree([shapely.box(*box.grown(0.5 * glyph, 0.3 * glyph)) for box in boxes])
    lone = []
    for mark in marks:
        near = tree.query(shapely.box(mark.box.x0, mark.box.cy, mark.box.x1, mark.box.cy + 0.1)).tolist()
        if near:
            groups[min(near, key=lambda index: abs(boxes[index].cy - mark.box.cy))].append(mark)
        else:
            lone.append(mark)
    return lone


def _absorb(groups: list[list[Blob]]) -> list[list[Blob]]:
    """Give a stray part, such as a footnote mark or half of a broken letter, to the phrase round it."""
    groups = sorted(groups, key=len)
    boxes = [hull(blob.box for blob in group) for group in groups]
    tree = shapely.STRtree([shapely.box(*box) for box in boxes])
    kept = []
    for index, (group, box) in enumerate(zip(groups, boxes, strict=True)):
        hosts = [n for n in tree.query(shapely.Point(box.cx, box.cy)).tolist() if n > index]
        if hosts and len(group) <= 3:
            groups[max(hosts)] += group
        else:
            kept.append(group)
    return kept
