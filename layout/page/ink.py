"""From grey pixels to ink, whatever the paper under it: white, shaded or dark."""

from dataclasses import dataclass
from typing import cast

import cv2
import numpy as np
from numpy.typing import NDArray

from layout.boxes import Box
from layout.page.sheet import Pixels

# Grey levels, measured on filled forms and on their noisy JPEG scans.
DARK = 150
TINTED = 205  # the lightest band that white writing is set on
FAINTEST_INK = 32  # below its paper; scanner noise stays under 20, pale labels reach 60
FAINTEST_SHADE = 14
GLYPH_RANGE = (9.0, 60.0)  # pixels
USUAL_GLYPH = 16.0  # 9 pt type at 200 dpi


@dataclass(frozen=True, eq=False)
class Ink:
    mask: Pixels  # 1 on ink
    plain: Pixels  # the page as dark on white, without its shading
    edges: Pixels  # 1 where one shade of paper meets another, and on lines too faint to be ink
    panels: list[Box]  # dark areas, which may hold light writing
    glyph: float


def kernel(width: float, height: float) -> Pixels:
    """A rectangle with odd sides, so that it has a centre and shifts nothing."""
    return np.ones((int(height) | 1, int(width) | 1), np.uint8)


def morph(image: Pixels, operation: int, width: float, height: float) -> Pixels:
    return cast(Pixels, cv2.morphologyEx(image, operation, kernel(width, height)))


def blobs(mask: Pixels) -> tuple[NDArray[np.int32], list[Box], list[int]]:
    """The label image, and the box and pixel count of each blob. Blob `n` has the label `n + 1`."""
    _, labels, stats, _ = cv2.connectedComponentsWithStats(mask, connectivity=8)
    rows = stats[1:].tolist()
    return cast(NDArray[np.int32], labels), [Box(x, y, x + w, y + h) for x, y, w, h, _ in rows], [r[4] for r in rows]


def find_ink(grey: Pixels) -> Ink:
    glyph = _glyph_height(grey)
    upright, panels = _invert_panels(grey, glyph, DARK)
    upright, tints = _invert_panels(upright, glyph, TINTED)
    smooth = cast(Pixels, cv2.GaussianBlur(upright, (3, 3), 0.6))
    paper = morph(smooth, cv2.MORPH_CLOSE, 1.4 * glyph, 1.4 * glyph)
    depth = cast(Pixels, cv2.subtract(paper, smooth))
    # Half the depth of the nearest stroke, so that black type is not fattened by a threshold meant for grey.
    mask = (depth > FAINTEST_INK) & (depth > morph(depth, cv2.MORPH_DILATE, 3, 3) // 2)
    hairlines = (depth > FAINTEST_SHADE) & (morph(depth, cv2.MORPH_DILATE, 5, 5) <= 2 * FAINTEST_INK)
    edges = (hairlines | (morph(paper, cv2.MORPH_GRADIENT, 3, 3) > FAINTEST_SHADE)).astype(np.uint8)
    for band in (*panels, *tints):
        if (upright[band.pixels] != grey[band.pixels]).mean() > 0.8:  # inverting it took its edges away
            cv2.rectangle(edges, (int(band.x0), int(band.y0)), (int(band.x1), int(band.y1)), 1, 2)
    return Ink(mask.astype(np.uint8), 255 - cast(Pixels, cv2.subtract(paper, upright)), edges, panels, glyph)


def _glyph_height(grey: Pixels) -> float:
    _, boxes, _ = blobs((grey < DARK).astype(np.uint8))
    heights = [box.height for box in boxes if 7 <= box.height <= 90 and box.width <= 3 * box.height]
    return float(np.clip(np.percentile(heights, 65), *GLYPH_RANGE)) if len(heights) >= 5 else USUAL_GLYPH


def _invert_panels(grey: Pixels, glyph: float, level: int) -> tuple[Pixels, list[Box]]:
    """Find the bands that are darker than `level`, and turn light writing on them into dark on white."""
    light = (grey >= level).astype(np.uint8)
    labels, boxes, _ = blobs(light)
    is_open = np.zeros(len(boxes) + 1, bool)  # paper, as against the thin strokes of light letters
    is_open[labels[morph(light, cv2.MORPH_ERODE, 0.9 * glyph, 0.9 * glyph) > 0]] = True
    solid = morph((~is_open[labels]).astype(np.uint8), cv2.MORPH_OPEN, 3 * glyph, 1.3 * glyph)
    labels, boxes, _ = blobs(solid)
    upright, panels = grey.copy(), []
    for label, box in enumerate(boxes, 1):
        area = box.grown(2, 2).pixels
        inside = (labels[area] == label).astype(np.uint8)
        core = morph(inside, cv2.MORPH_ERODE, 3, 3) > 0
        levels = grey[area][core]
        ground = float(np.median(levels))
        if np.mean(np.abs(levels - ground) < FAINTEST_INK) < 0.5 or ground >= level:  # a word in heavy type
            continue
        panels.append(box)
        if np.sum(levels > ground + FAINTEST_INK) > np.sum(levels < ground - FAINTEST_INK):
            upright[area][morph(inside, cv2.MORPH_DILATE, 5, 5) > 0] = 255
            upright[area][core] = np.clip((255.0 - levels) * 255 / (255 - ground), 0, 255)
    return upright, panels
