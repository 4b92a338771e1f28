"""Finds ruled lines and dot leaders, the ink that is not writing. Lengths are in glyph heights."""

from collections.abc import Sequence
from typing import cast

import cv2
import numpy as np

from layout.boxes import Box, bounding_box, box_array, cluster_boxes, nearby_groups
from layout.page.blobs import Blobs
from layout.page.ink import Ink, morph
from layout.page.rendered import Leader, Pixels, Rules

MIN_RULE_LENGTH = 3.5  # longer than any dash, or any stem of a heading's letters
MIN_DIVIDER_LENGTH = 1.3  # a vertical rule this short counts if it joins two horizontal ones
MAX_THICKNESS = 0.7
MAX_HAIRLINE = 0.2  # a divider this thin counts if it stands on one rule
MAX_DOT_SIZE = 0.36  # the tallest dot or dash
MAX_DASH_GAP = 0.55  # between the dashes of a dashed rule
MAX_LEADER_GAP = 2.8  # IRS forms set their leaders 12 pt apart


def find_rules(ink: Ink, layer_boxes: Sequence[Box]) -> tuple[Rules, list[Leader], Pixels]:
    """Returns a page's rules, its leaders, and its ink without them. `ink` lacks the words in `layer_boxes`."""
    glyph = ink.glyph
    if not ink.mask.any() and not ink.edges.any():
        return Rules((), ()), [], ink.mask.copy()
    across = _horizontal_strokes(ink.mask, glyph)
    down = _transposed(_horizontal_strokes(_transposed(ink.mask), glyph))
    down |= _dividers(ink.mask, across, glyph)
    rest = ink.mask & ~morph(across | down, cv2.MORPH_DILATE, 3, 3)

    blobs = Blobs(rest)
    leaders, dashed, dots = _leaders(blobs.boxes, layer_boxes, glyph)
    dotted, more_dots = _dotted_columns(blobs.boxes, glyph)
    blobs.paint(rest, dots + more_dots, 0)

    across |= _runs_across(ink.edges, MIN_RULE_LENGTH * glyph)
    down |= _runs_down(ink.edges, MIN_RULE_LENGTH * glyph)
    horizontal = cluster_boxes(Blobs(across).boxes + dashed, 0.5 * glyph, 0)
    vertical = cluster_boxes(Blobs(down).boxes + dotted, 0, 0.5 * glyph)
    return Rules(tuple(horizontal), tuple(vertical)), leaders, rest


def _transposed(mask: Pixels) -> Pixels:
    return cast(Pixels, cv2.transpose(mask))


def _runs_across(mask: Pixels, length: float) -> Pixels:
    """Returns the horizontal runs of ink that are this long. Few rows have enough ink, and only those are searched."""
    runs, counts = np.zeros_like(mask), cv2.reduce(mask, 1, cv2.REDUCE_SUM, dtype=cv2.CV_32S)
    if len(rows := np.flatnonzero(counts > length // 2)):  # half of the length will do at the page's edge
        runs[rows] = morph(mask[rows], cv2.MORPH_OPEN, length, 1)
    return runs


def _runs_down(mask: Pixels, length: float) -> Pixels:
    runs, counts = np.zeros_like(mask), cv2.reduce(mask, 0, cv2.REDUCE_SUM, dtype=cv2.CV_32S)
    if not len(columns := np.flatnonzero(counts > length // 2)):
        return runs
    span = slice(columns[0], columns[-1] + 1)
    runs[:, span] = morph(mask[:, span], cv2.MORPH_OPEN, 1, length)
    return runs


def _horizontal_strokes(mask: Pixels, glyph: float) -> Pixels:
    """Returns the long, thin, horizontal strokes. A run of serifs is as long, but lies mostly under letters."""
    strokes = _runs_across(mask, MIN_RULE_LENGTH * glyph)
    blobs = Blobs(strokes)
    for index, (box, area) in enumerate(zip(blobs.boxes, blobs.areas, strict=True)):
        beside = mask[box.grown(0, 0.3 * glyph).pixels]
        crowded = box.width < 12 * glyph and np.mean(beside.sum(axis=0) > area / box.width + 2) > 0.45
        if crowded or area / box.width > MAX_THICKNESS * glyph:
            blobs.paint(strokes, [index], 0)
    return strokes


def _dividers(mask: Pixels, across: Pixels, glyph: float) -> Pixels:
    """Returns the short vertical strokes that join two horizontal rules, or are thin and stand on one."""
    rest = mask & ~across
    strokes = _runs_down(rest, MIN_DIVIDER_LENGTH * glyph)
    blobs, kept = Blobs(strokes), np.zeros_like(strokes)
    for index, box in enumerate(blobs.boxes):
        ends = (Box(box.x0, y, box.x1, y).grown(2, 3) for y in (box.y0, box.y1))
        joins = sum(bool(across[end.pixels].any()) for end in ends)
        fine = box.width < MAX_HAIRLINE * glyph and box.height > 1.6 * glyph  # no letter is this tall and thin
        is_thin = box.width < MAX_THICKNESS * glyph
        if is_thin and (joins == 2 or (joins and fine and not _is_in_word(box, rest, glyph))):
            blobs.paint(kept, [index], 1)
    return kept


def _is_in_word(stroke: Box, ink: Pixels, glyph: float) -> bool:
    """Returns whether letters are close on both sides of a stroke, as they are of a j or an l that touches a rule."""
    left, right = stroke.x0 - 1 - 0.45 * glyph, stroke.x1 + 1
    areas = (Box(x, stroke.y0, x + 0.45 * glyph, stroke.y1) for x in (left, right))
    return all(ink[area.grown(0, -0.2 * glyph).pixels].any() for area in areas)


def _leaders(boxes: list[Box], layer_boxes: Sequence[Box], glyph: float) -> tuple[list[Leader], list[Box], list[int]]:
    """Finds rows of dots with no letter among them. Returns them, those that are dashed rules, and their blobs."""
    corners = box_array(boxes)
    is_dot = corners[:, 3] - corners[:, 1] <= MAX_DOT_SIZE * glyph
    letters, dots = np.vstack([corners[~is_dot], box_array(layer_boxes)]), np.flatnonzero(is_dot).tolist()
    leaders, dashed, used = [], [], []
    for group in nearby_groups(
        [Box(b.x0, b.cy, b.x1, b.cy) for b in (boxes[i] for i in dots)], MAX_LEADER_GAP * glyph, 2
    ):
        if len(group) < 3:
            continue
        row = sorted((dots[index] for index in group), key=lambda index: boxes[index].x0)
        for run in _split_at_letters(row, boxes, letters, glyph):
            box = bounding_box(boxes[index] for index in run)
            narrow = np.median([boxes[index].width for index in run]) <= MAX_DOT_SIZE * glyph
            close = box.width - sum(boxes[index].width for index in run) < len(run) * MAX_DASH_GAP * glyph
            is_long = box.width > 2 * MIN_RULE_LENGTH * glyph
            if close and is_long and not (narrow and _follows_text(box, letters, glyph)):
                dashed.append(box)
            elif not narrow or len(run) < 3 + close:  # a row of minus signs, or an ellipsis
                continue
            leaders.append(Leader(box, len(run)))
            used += run
    return leaders, dashed, used


def _follows_text(dots: Box, letters: np.ndarray, glyph: float) -> bool:
    """Returns whether the dots continue a line of text, on its baseline."""
    gaps = dots.x0 - letters[:, 2]
    is_on_baseline = np.abs(letters[:, 3] - 0.15 * glyph - dots.y1) < 0.27 * glyph
    return bool(np.any((gaps > -2) & (gaps < 2 * glyph) & is_on_baseline))


def _split_at_letters(row: list[int], boxes: list[Box], letters: np.ndarray, glyph: float) -> list[list[int]]:
    """Splits a row of dots wherever a letter stands between two, since those are decimal points or dotted i's."""
    line = bounding_box(boxes[index] for index in row)
    near = letters[(letters[:, 1] < line.cy + 0.4 * glyph) & (letters[:, 3] > line.cy - 0.15 * glyph)]
    middles = np.sort((near[:, 0] + near[:, 2]) / 2)
    runs: dict[int, list[int]] = {}
    for index in row:
        runs.setdefault(int(np.searchsorted(middles, boxes[index].cx)), []).append(index)
    return [run for run in runs.values() if len(run) >= 3]


def _dotted_columns(boxes: list[Box], glyph: float) -> tuple[list[Box], list[int]]:
    """Returns the dotted or dashed vertical rules, and the indexes of their blobs."""

    def is_dot(box: Box) -> bool:
        is_dash = box.width <= MAX_HAIRLINE * glyph and box.height < 1.2 * glyph
        return is_dash or (box.width <= MAX_DOT_SIZE * glyph and box.height < 0.6 * glyph)

    dots = [index for index, box in enumerate(boxes) if is_dot(box)]
    columns, used = [], []
    for group in nearby_groups([boxes[index] for index in dots], 0, MAX_DASH_GAP * glyph):
        if len(group) < 5:
            continue
        box = bounding_box(boxes[dots[index]] for index in group)
        middles = [dot.cx for dot in sorted((boxes[dots[index]] for index in group), key=lambda dot: dot.y0)]
        is_in_file = np.median(np.abs(np.diff(middles))) <= 1  # specks are not, and would take decimal points with them
        if is_in_file and box.width < MAX_THICKNESS * glyph and box.height > MIN_DIVIDER_LENGTH * glyph:
            columns.append(box)
            used += [dots[index] for index in group]
    return columns, used
