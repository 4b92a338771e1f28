"""Finds writing that the usual thresholds miss: faint, blurred, on dark shading, or very large.

The page is shrunk first, which averages a halftone or a scanner's noise away. Lengths are in glyph heights.
"""

from collections.abc import Sequence
from typing import NamedTuple, cast

import cv2
import numpy as np

from layout.boxes import Box, bounding_box, merge_intervals, nearby_groups
from layout.page.blobs import Blobs
from layout.page.ink import DARK_LEVEL, morph, threshold
from layout.page.rendered import Pixels, Rules

SMALL_GLYPH = 8  # pixels, in the shrunk page
MIN_DEPTH, MIN_BLUR_DEPTH = 6, 40  # grey levels below the paper: the faintest type, and black type out of focus
MIN_HEIGHT, MAX_HEIGHT = 0.6, 2.8  # of a line of the page's usual type, with its blur or its shading
MIN_BAND_LENGTH = 20.0  # even darkness of this length is shading or a rule; blurred words can run together for less
MAX_BLUR_SLOPE = 0.65  # of its depth, over three small pixels; a sharp edge has nearly all of it
MAX_SHADE_LEVEL = 180  # the first pass reads print on a lighter ground
MIN_LARGE_HEIGHT = 4.5


class Leftover(NamedTuple):
    box: Box
    is_blurred: bool = False  # dark, with soft edges, and with clear paper round it
    is_shaded: bool = False  # on a dark ground


def find_leftovers(grey: Pixels, covered: Sequence[Box], rules: Rules, glyph: float) -> list[Leftover]:
    """Returns the patches in the shape of a word or a line that are darker than their ground, outside `covered`."""
    if _has_only_rules(grey, rules, glyph):
        return []
    scale = SMALL_GLYPH / glyph
    small = _shrunk(grey, scale)
    paper = morph(small, cv2.MORPH_CLOSE, MAX_HEIGHT * SMALL_GLYPH, MAX_HEIGHT * SMALL_GLYPH)
    depth = morph(paper - small, cv2.MORPH_TOPHAT, MIN_BAND_LENGTH * SMALL_GLYPH, 1)
    depth = morph(depth, cv2.MORPH_TOPHAT, 1, 2 * MAX_HEIGHT * SMALL_GLYPH)
    known = np.zeros_like(small)
    for box in covered:
        known[_scaled(box, scale).grown(2, 2).pixels] = 1
    depth[known > 0] = 0
    sharp = _patches(depth, small)
    # A blur runs into the rules beside it, so it is sought without them. Those inside a patch are its own edges.
    reaches = [box.grown(SMALL_GLYPH, SMALL_GLYPH / 2) for box in sharp]
    for rule in (_scaled(rule, scale) for rule in (*rules.horizontal, *rules.vertical)):
        if not any(reach.overlaps(rule) and rule.clipped(reach) == rule for reach in reaches):
            known[rule.grown(2, 2).pixels] = 1
            depth[rule.grown(1, 1).pixels] = 0
    blurs = [box for box in _patches(depth, small) if _is_blurred(box, small, known)]
    sharp = [box for box in sharp if not any(map(box.contains_centre, blurs))]
    found = [Leftover(_scaled(box, 1 / scale), is_shaded=_is_shaded(box, small)) for box in sharp]
    return found + [Leftover(_scaled(box, 1 / scale), is_blurred=True) for box in blurs]


def _has_only_rules(grey: Pixels, rules: Rules, glyph: float) -> bool:
    """Returns whether an image is nothing but thin rules and flat boxes, so that all its corners are on the rules."""
    steps = grey[:, 1:] - grey[:, :-1]
    corners = steps[1:] != steps[:-1]
    for rule in (*rules.horizontal, *rules.vertical):
        if min(rule.width, rule.height) < MIN_HEIGHT * glyph:
            corners[rule.grown(3, 3).pixels] = False
    return not corners.any()


def _patches(depth: Pixels, small: Pixels) -> list[Box]:
    """Returns the boxes of the word-like patches in a map of how far each pixel is below its ground."""
    soft = cast(Pixels, cv2.GaussianBlur(depth, (0, 0), 0.8))
    marked = threshold(soft, MIN_DEPTH) & (soft > morph(soft, cv2.MORPH_DILATE, SMALL_GLYPH, SMALL_GLYPH) // 3)
    joined = morph(morph(marked, cv2.MORPH_CLOSE, SMALL_GLYPH, 1), cv2.MORPH_OPEN, 3, 3)
    return [box for box in Blobs(joined).boxes if _could_be_word(box, small)]


def find_large_type(grey: Pixels, covered: Sequence[Box], glyph: float) -> list[Box]:
    """Returns the rows of shapes that could be letters, and are so large that their strokes pass for rules."""
    scale = SMALL_GLYPH / 2 / glyph
    bands = merge_intervals([(y, y + 1) for y in np.flatnonzero(grey.min(axis=1) < DARK_LEVEL).tolist()], glyph)
    if all(bottom - top < (MIN_LARGE_HEIGHT - 1) * glyph for top, bottom in bands):
        return []
    blobs = Blobs((_shrunk(grey, scale) < DARK_LEVEL).view(np.uint8))
    shapes = [
        _scaled(box, 1 / scale)
        for box, area in zip(blobs.boxes, blobs.areas, strict=True)
        if box.height > MIN_LARGE_HEIGHT * glyph * scale and box.width < 2 * box.height and area / box.area > 0.15
    ]
    letters = [shape for shape in shapes if not any(box.contains_centre(shape) for box in covered)]
    reaches = [box.grown(0.4 * box.height, -0.4 * box.height) for box in letters]
    return [bounding_box(letters[n] for n in row) for row in nearby_groups(reaches) if len(row) > 1]


def is_texture(box: Box, grey: Pixels, glyph: float) -> bool:
    """Returns whether a patch is as uneven on every side as within, as wood grain and halftones are."""
    area, side = grey[box.grown(glyph / 2, glyph / 2).pixels], SMALL_GLYPH // 2 - 1
    if min(area.shape) <= glyph:
        return False
    small = cv2.GaussianBlur(_shrunk(area, SMALL_GLYPH / glyph), (0, 0), 0.8)
    inner = small[side:-side, side:-side]
    strips = small[:side], small[-side:], small[side:-side, :side], small[side:-side, -side:]
    return bool(min(strip.std() for strip in strips) > 0.5 * inner.std())


def enhanced(patch: Pixels, glyph: float) -> Pixels:
    """Returns a patch with its grain smoothed, its ground white, and its darkest strokes black."""
    smooth = cv2.GaussianBlur(patch, (0, 0), 0.06 * glyph).astype(np.float32)
    ground = np.percentile(smooth, 70, axis=1, keepdims=True)  # row by row, since a band may not fill the patch
    depth = (ground - smooth).clip(0)
    return cast(Pixels, (255 - 255 * depth / max(MIN_DEPTH, np.percentile(depth, 99))).clip(0).astype(np.uint8))


def dark_runs(patch: Pixels, glyph: float) -> list[Box]:
    """Returns the word-sized parts of an enhanced patch that are nearly as dark as its darkest."""
    depth = cast(Pixels, cv2.GaussianBlur(~patch, (0, 0), 0.2 * glyph))
    level = (float(np.median(depth)) + float(depth.max())) / 2
    runs = Blobs(morph(threshold(depth, level), cv2.MORPH_CLOSE, glyph, 1)).boxes
    return [box for box in runs if min(box.width, box.height) > MIN_HEIGHT * glyph]


def _could_be_word(box: Box, small: Pixels) -> bool:
    """Returns whether a patch has the size of writing, and is not one flat shade, as a bar or a bare ground is."""
    has_size = MIN_HEIGHT < box.height / SMALL_GLYPH < MAX_HEIGHT and box.width > MIN_HEIGHT * SMALL_GLYPH
    return has_size and bool(np.ptp(np.percentile(small[box.grown(-1, -1).pixels], (2, 98))) > MIN_DEPTH)


def _is_shaded(box: Box, small: Pixels) -> bool:
    """Returns whether a patch is part of a dark band that runs on for several letters."""
    middle = Box(box.x0, box.cy, box.x1, box.cy).grown(max(0, 3 * SMALL_GLYPH - box.width / 2), SMALL_GLYPH / 2)
    return bool(np.percentile(small[middle.pixels].mean(axis=0), 85) < MAX_SHADE_LEVEL)


def _is_blurred(box: Box, small: Pixels, known: Pixels) -> bool:
    """Returns whether a patch is dark, soft at its edges, and on clear paper, ignoring what is `known`."""
    around = box.grown(4, 4).pixels
    area, is_free = small[around], known[around] == 0
    is_rim = is_free.copy()
    is_rim[1:-1, 1:-1] = False
    if not is_rim.any() or area.shape != (box.height + 8, box.width + 8):  # at the image's edge it is a shadow
        return False
    stained, paper = np.percentile(area[is_rim], (20, 80))
    depth = paper - area[is_free].min()
    is_soft = morph(area, cv2.MORPH_GRADIENT, 1, 3)[is_free].max() < MAX_BLUR_SLOPE * depth
    is_full = paper - np.median(small[box.pixels]) > 0.3 * depth  # unlike the hairlines of a form
    return bool(depth > MIN_BLUR_DEPTH and paper - stained < 0.2 * depth and is_soft and is_full)


def _shrunk(grey: Pixels, scale: float) -> Pixels:
    size = max(1, round(grey.shape[1] * scale)), max(1, round(grey.shape[0] * scale))
    return cast(Pixels, cv2.resize(grey, size, interpolation=cv2.INTER_AREA))


def _scaled(box: Box, scale: float) -> Box:
    return Box(*(side * scale for side in box))
