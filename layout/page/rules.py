"""Ruled lines and dot leaders: the ink that is not writing. Lengths are in glyph heights."""

from collections.abc import Sequence
from typing import cast

import cv2
import numpy as np

from layout.boxes import Box, clusters, hull, sides, touching
from layout.page.blobs import Blobs
from layout.page.ink import Ink, morph
from layout.page.rendered import Leader, Pixels, Rules

SHORTEST_RULE = 3.5  # longer than any dash, or any stem of a heading's letters
SHORTEST_DIVIDER = 1.3  # a vertical rule this short counts if it joins two horizontal ones
THICKEST_RULE = 0.7
FINE = 0.2  # a divider this thin counts if it stands on one rule
DOT = 0.36  # the tallest dot or dash
DASH_GAP = 0.55  # between the dashes of a dashed rule
LEADER_GAP = 2.8  # IRS forms set their leaders 12 pt apart


def find_rules(ink: Ink, typed: Sequence[Box]) -> tuple[Rules, list[Leader], Pixels]:
    """The rules and leaders of a page, and its ink without them. `typed` are the words that were taken out of `ink`."""
    glyph = ink.glyph
    across = _straight(ink.mask, glyph)
    down = _transposed(_straight(_transposed(ink.mask), glyph))
    down |= _dividers(ink.mask, across, glyph)
    rest = ink.mask & ~morph(across | down, cv2.MORPH_DILATE, 3, 3)

    found = Blobs(rest)
    leaders, dashed, dots = _leaders(found.boxes, typed, glyph)
    dotted, more_dots = _dotted_columns(found.boxes, glyph)
    found.paint(rest, dots + more_dots, 0)

    across |= _runs_across(ink.edges, SHORTEST_RULE * glyph)
    down |= _runs_down(ink.edges, SHORTEST_RULE * glyph)
    horizontal = clusters(Blobs(across).boxes + dashed, 0.5 * glyph, 0)
    vertical = clusters(Blobs(down).boxes + dotted, 0, 0.5 * glyph)
    return Rules(tuple(horizontal), tuple(vertical)), leaders, rest


def _transposed(mask: Pixels) -> Pixels:
    return cast(Pixels, cv2.transpose(mask))


def _runs_across(mask: Pixels, length: float) -> Pixels:
    """The level runs of ink that are this long. Few rows have enough ink, and only those are searched."""
    runs, counts = np.zeros_like(mask), cv2.reduce(mask, 1, cv2.REDUCE_SUM, dtype=cv2.CV_32S)
    if len(rows := np.flatnonzero(counts > length // 2)):  # half of the length will do at the page's edge
        runs[rows] = morph(mask[rows], cv2.MORPH_OPEN, length, 1)
    return runs


def _runs_down(mask: Pixels, length: float) -> Pixels:
    return _transposed(_runs_across(_transposed(mask), length))


def _straight(mask: Pixels, glyph: float) -> Pixels:
    """Long, thin, horizontal strokes. A run of serifs is as long, but lies mostly under letters."""
    strokes = _runs_across(mask, SHORTEST_RULE * glyph)
    found = Blobs(strokes)
    for index, (box, area) in enumerate(zip(found.boxes, found.areas, strict=True)):
        beside = mask[box.grown(0, 0.3 * glyph).pixels]
        crowded = box.width < 12 * glyph and np.mean(beside.sum(axis=0) > area / box.width + 2) > 0.45
        if crowded or area / box.width > THICKEST_RULE * glyph:
            found.paint(strokes, [index], 0)
    return strokes


def _dividers(mask: Pixels, across: Pixels, glyph: float) -> Pixels:
    rest = mask & ~across
    strokes = _runs_down(rest, SHORTEST_DIVIDER * glyph)
    found, kept = Blobs(strokes), np.zeros_like(strokes)
    for index, box in enumerate(found.boxes):
        ends = (Box(box.x0, y, box.x1, y).grown(2, 3) for y in (box.y0, box.y1))
        joins = sum(bool(across[end.pixels].any()) for end in ends)
        fine = box.width < FINE * glyph and box.height > 1.6 * glyph  # no letter is this tall and thin
        if box.width < THICKEST_RULE * glyph and (joins == 2 or (joins and fine and not _is_in_word(box, rest, glyph))):
            found.paint(kept, [index], 1)
    return kept


def _is_in_word(stroke: Box, ink: Pixels, glyph: float) -> bool:
    """Whether letters stand close on both sides, as they do of a j or an l that touches a rule."""
    left, right = (
        Box(x, stroke.y0, x + 0.45 * glyph, stroke.y1) for x in (stroke.x0 - 1 - 0.45 * glyph, stroke.x1 + 1)
    )
    return all(ink[side.grown(0, -0.2 * glyph).pixels].any() for side in (left, right))


def _leaders(boxes: list[Box], typed: Sequence[Box], glyph: float) -> tuple[list[Leader], list[Box], list[int]]:
    """Rows of dots with no letter among them: the leaders, those that are dashed rules, and their blobs."""
    corners = sides(boxes)
    is_dot = corners[:, 3] - corners[:, 1] <= DOT * glyph
    letters, dots = np.vstack([corners[~is_dot], sides(typed)]), np.flatnonzero(is_dot).tolist()
    leaders, dashed, used = [], [], []
    for group in touching([Box(b.x0, b.cy, b.x1, b.cy) for b in (boxes[i] for i in dots)], LEADER_GAP * glyph, 2):
        if len(group) < 3:
            continue
        row = sorted((dots[index] for index in group), key=lambda index: boxes[index].x0)
        for run in _unbroken(row, boxes, letters, glyph):
            box = hull(boxes[index] for index in run)
            narrow = np.median([boxes[index].width for index in run]) <= DOT * glyph
            close = box.width - sum(boxes[index].width for index in run) < len(run) * DASH_GAP * glyph
            if close and box.width > 2 * SHORTEST_RULE * glyph and not (narrow and _follows_text(box, letters, glyph)):
                dashed.append(box)
            elif not narrow or len(run) < 3 + close:  # a row of minus signs, or an ellipsis
                continue
            leaders.append(Leader(box, len(run)))
            used += run
    return leaders, dashed, used


def _follows_text(dots: Box, letters: np.ndarray, glyph: float) -> bool:
    """Whether the dots carry on a line of text, on its baseline."""
    gaps = dots.x0 - letters[:, 2]
    return bool(
        np.any((gaps > -2) & (gaps < 2 * glyph) & (np.abs(letters[:, 3] - 0.15 * glyph - dots.y1) < 0.27 * glyph))
    )


def _unbroken(row: list[int], boxes: list[Box], letters: np.ndarray, glyph: float) -> list[list[int]]:
    """Split a row of dots wherever a letter stands between two: those are decimal points or dotted i's."""
    line = hull(boxes[index] for index in row)
    near = letters[(letters[:, 1] < line.cy + 0.4 * glyph) & (letters[:, 3] > line.cy - 0.15 * glyph)]
    middles = np.sort((near[:, 0] + near[:, 2]) / 2)
    runs: dict[int, list[int]] = {}
    for index in row:
        runs.setdefault(int(np.searchsorted(middles, boxes[index].cx)), []).append(index)
    return [run for run in runs.values() if len(run) >= 3]


def _dotted_columns(boxes: list[Box], glyph: float) -> tuple[list[Box], list[int]]:
    def is_dot(box: Box) -> bool:
        is_dash = box.width <= FINE * glyph and box.height < 1.2 * glyph
        return is_dash or (box.width <= DOT * glyph and box.height < 0.6 * glyph)

    dots = [index for index, box in enumerate(boxes) if is_dot(box)]
    columns, used = [], []
    for group in touching([boxes[index] for index in dots], 0, DASH_GAP * glyph):
        if len(group) < 5:
            continue
        box = hull(boxes[dots[index]] for index in group)
        if box.width < THICKEST_RULE * glyph and box.height > SHORTEST_DIVIDER * glyph:
            columns.append(box)
            used += [dots[index] for index in group]
    return columns, used
