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
FAINTEST_INK = 32  # below its paper; scanner noise stays under 20, pale labels reach 60
FAINTEST_SHADE = 14
GLYPH_RANGE = (9.0, 60.0)  # pixels
USUAL_GLYPH = 16.0  # 9 pt type at 200 dpi


@dataclass(frozen=True, eq=False)
class Ink:
    mask: Pixels  # 1 on ink
    plain: Pixels  # the page as dark on white, without its shading
    edges: Pixels  # 1 where one shade of paper meets another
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
    upright, panels = _invert_panels(grey, glyph)
    smooth = cast(Pixels, cv2.GaussianBlur(upright, (3, 3), 0.6))
    paper = morph(smooth, cv2.MORPH_CLOSE, 1.4 * glyph, 1.4 * glyph)
    depth = cast(Pixels, cv2.subtract(paper, smooth))
    # Half the depth of the nearest stroke, so that black type is not fattened by a threshold meant for grey.
    mask = (depth > FAINTEST_INK) & (depth > morph(depth, cv2.MORPH_DILATE, 3, 3) // 2)
    edges = (morph(paper, cv2.MORPH_GRADIENT, 3, 3) > FAINTEST_SHADE).astype(np.uint8)
    for panel in panels:
        cv2.rectangle(edges, (int(panel.x0), int(panel.y0)), (int(panel.x1), int(panel.y1)), 1, 2)
    return Ink(mask.astype(np.uint8), 255 - cast(Pixels, cv2.subtract(paper, upright)), edges, panels, glyph)


def _glyph_height(grey: Pixels) -> float:
    _, boxes, _ = blobs((grey < DARK).astype(np.uint8))
    heights = [box.height for box in boxes if 7 <= box.height <= 90 and box.width <= 3 * box.height]
    return float(np.clip(np.percentile(heights, 65), *GLYPH_RANGE)) if len(heights) >= 5 else USUAL_GLYPH


def _invert_panels(grey: Pixels, glyph: float) -> tuple[Pixels, list[Box]]:
    """Turn light writing on dark bands into dark on white."""
    light = (grey >= DARK).astype(np.uint8)
    labels, boxes, _ = blobs(light)
    is_open = np.zeros(len(boxes) + 1, bool)  # paper, as against the thin strokes of light letters
    is_open[labels[morph(light, cv2.MORPH_ERODE, 0.9 * glyph, 0.9 * glyph) > 0]] = True
    solid = morph((~is_open[labels]).astype(np.uint8), cv2.MORPH_OPEN, 3 * glyph, 1.3 * glyph)
    labels, boxes, _ = blobs(solid)
    upright, panels = grey.copy(), []
    for label, box in enumerate(boxes, 1):
        area = box.grown(2, 2).pixels
        inside = (labels[area] == label).astype(np.uint8)
        levels = grey[area][inside > 0]
        if np.mean(levels < DARK) < 0.6:  # a word in heavy type
            continue
        ground = float(np.median(levels))
        inverted = np.clip((255.0 - grey[area]) * 255 / (255 - ground), 0, 255).astype(np.uint8)
        upright[area][morph(inside, cv2.MORPH_DILATE, 5, 5) > 0] = 255
        core = morph(inside, cv2.MORPH_ERODE, 3, 3) > 0
        upright[area][core] = inverted[core]
        panels.append(box)
    return upright, panels
