"""Groups blobs of ink into phrases, which are runs of writing on one line. Lengths are in glyph heights."""

from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import NamedTuple

import numpy as np
import shapely
from numpy.typing import NDArray

from layout.boxes import Box, bounding_box, box_array, box_polygons, containing_boxes
from layout.page.blobs import Blobs
from layout.page.rendered import Pixels, Rules
from layout.page.ticks import is_square, tick_state

MIN_LETTER_HEIGHT = 0.48  # below this: a dot, a comma, an accent or a dash
MAX_LETTER_HEIGHT = 6.0
REACH = 0.6  # each side of a letter: two reaches span a word space, and not a gap between columns
MAX_SPECK_AREA = 0.012  # of a glyph's square


class Blob(NamedTuple):
    box: Box
    ink: int


@dataclass(frozen=True)
class Phrase:
    blobs: tuple[Blob, ...]
    legible: bool = True  # False for a lone dash or dot

    @cached_property
    def box(self) -> Box:
        return bounding_box(blob.box for blob in self.blobs)


@dataclass(frozen=True, eq=False)
class Writing:
    """The ink of a page that is no rule or leader, classified by the size and shape of its blobs."""

    mask: Pixels
    letters: list[Blob]
    marks: list[Blob]  # too small for a letter
    art: list[Blob]  # too large
    ticks: dict[Box, str]  # tick boxes, and their states

    def outside(self, boxes: Sequence[Box]) -> "Writing":
        """Returns the writing without the blobs that lie in `boxes`, except those over twice as tall as their box."""

        def kept(blobs: list[Blob]) -> list[Blob]:
            pairs = zip(blobs, containing_boxes(boxes, [blob.box for blob in blobs]), strict=True)
            return [blob for blob, indexes in pairs if all(boxes[n].height < blob.box.height / 2 for n in indexes)]

        return Writing(self.mask, kept(self.letters), kept(self.marks), kept(self.art), self.ticks)


def classify_blobs(mask: Pixels, glyph: float) -> Writing:
    blobs = Blobs(mask)
    ticks = _find_tick_boxes(blobs, mask, glyph)
    frames, writing = list(ticks), Writing(mask, [], [], [], ticks)
    for index, (box, area, over) in enumerate(
        zip(blobs.boxes, blobs.areas, containing_boxes(frames, blobs.boxes), strict=True)
    ):
        if over and box.area <= frames[over[0]].area:
            continue
        if box.height >= glyph and glyph <= box.width < 4 * glyph and _is_empty_box(blobs.shape(index)):
            continue
        if box.height > MAX_LETTER_HEIGHT * glyph or (box.height > 2 * glyph and area < 0.08 * box.area):
            writing.art.append(Blob(box, area))
        elif box.height >= MIN_LETTER_HEIGHT * glyph:
            writing.letters.append(Blob(box, area))
        elif area >= MAX_SPECK_AREA * glyph**2:
            writing.marks.append(Blob(box, area))
    return writing


def _find_tick_boxes(blobs: Blobs, mask: Pixels, glyph: float) -> dict[Box, str]:
    corners = box_array(blobs.boxes)
    squares = [index for index, box in enumerate(blobs.boxes) if is_square(box, glyph)]
    return {blobs.boxes[index]: state for index in squares if (state := tick_state(blobs, index, mask, corners))}


def find_phrases(writing: Writing, rules: Rules, glyph: float) -> list[Phrase]:
    groups = _chain_letters(writing.letters, rules, glyph, writing.mask.shape) if writing.letters else []
    lone = _attach_marks(writing.marks, groups, glyph)
    signs = [mark for mark in lone if mark.box.width > 0.25 * glyph and mark.box.height > 1]
    phrases = [Phrase(tuple(sorted(group))) for group in _absorb_small_groups(groups)]
    return phrases + [Phrase((sign,), legible=False) for sign in signs]


def _is_empty_box(shape: NDArray[np.bool_]) -> bool:
    """Returns whether a shape is an empty rectangle with square corners. A wide one may have lost sides to rules."""
    height, width = shape.shape
    rim = max(3, min(height, width) // 6)
    bands = (shape[:rim].T, shape[-rim:].T, shape[:, :rim], shape[:, -rim:])
    sides = sum(bool(band.any(axis=1).all()) for band in bands)
    corners = sum(bool(corner.any()) for corner in (shape[:2, :2], shape[:2, -2:], shape[-2:, :2], shape[-2:, -2:]))
    framed = (sides == 4 and corners == 4) or (sides >= 2 and corners >= 3 and width > 1.2 * height)
    return framed and not shape[rim:-rim, rim:-rim].any()


def _chain_letters(letters: list[Blob], rules: Rules, glyph: float, shape: tuple[int, ...]) -> list[list[Blob]]:
    """Groups letters by their middles, which two lines do not share even where their tails touch."""
    canvas = np.zeros(shape, np.uint8)
    x0, y0, x1, y1 = box_array(letter.box for letter in letters).T
    size, cx, cy = np.clip(y1 - y0, 0.9 * glyph, 2.5 * glyph), (x0 + x1) / 2, (y0 + y1) / 2
    dx, dy = REACH * size, 0.2 * np.minimum(size, 1.4 * glyph)
    reaches = np.stack([x0 - dx, cy - dy, x1 + dx, cy + dy], 1).round().clip(0).astype(int)
    for left, top, right, bottom in reaches.tolist():
        canvas[top:bottom, left:right] = 1
    for rule in rules.vertical:
        canvas[Box(rule.cx - 1, rule.y0, rule.cx + 1, rule.y1).pixels] = 0
    groups = defaultdict(list)
    for index, chain in enumerate(Blobs(canvas).at(cx.astype(int), cy.astype(int))):
        groups[chain if chain >= 0 else -index - 1].append(letters[index])
    return list(groups.values())


def _attach_marks(marks: list[Blob], groups: list[list[Blob]], glyph: float) -> list[Blob]:
    """Adds each mark to the group beside it, and returns the marks that have none."""
    boxes = [bounding_box(blob.box for blob in group) for group in groups]
    tree = shapely.STRtree(box_polygons(box_array(box.grown(0.5 * glyph, 0.3 * glyph) for box in boxes)))
    x0, y0, x1, y1 = box_array(mark.box for mark in marks).T
    near = defaultdict(list)
    for mark, group in tree.query(shapely.box(x0, (y0 + y1) / 2, x1, (y0 + y1) / 2 + 0.1)).T.tolist():
        near[mark].append(group)
    for index, nearby in near.items():
        groups[min(nearby, key=lambda group: abs(boxes[group].cy - marks[index].box.cy))].append(marks[index])
    return [mark for index, mark in enumerate(marks) if index not in near]


def _absorb_small_groups(groups: list[list[Blob]]) -> list[list[Blob]]:
    """Merges a small group, such as a footnote mark or half of a broken letter, into the phrase round it."""
    groups = sorted(groups, key=len)
    boxes = [bounding_box(blob.box for blob in group) for group in groups]
    kept = []
    for index, (group, hosts) in enumerate(zip(groups, containing_boxes(boxes, boxes), strict=True)):
        if hosts[-1] > index and len(group) <= 3:
            groups[hosts[-1]] += group
        else:
            kept.append(group)
    return kept
