"""Separates ink from paper, whether the paper is white, shaded or dark."""

from dataclasses import dataclass
from typing import cast

import cv2
import numpy as np

from layout.boxes import Box, cluster_boxes
from layout.page.blobs import Blobs
from layout.page.rendered import Pixels
from layout.page.squeezing import Squeezed

# Grey levels, measured on filled forms and on their noisy JPEG scans.
DARK_LEVEL = 150
MAX_BAND_LEVEL = 205  # the lightest band that white writing is set on
MIN_INK_CONTRAST = 32  # below its paper; scanner noise stays under 20, pale labels reach 60
MIN_SHADE_CONTRAST = 14
GLYPH_RANGE = (9.0, 60.0)  # pixels
USUAL_GLYPH = 16.0  # 9 pt type at 200 dpi
SAMPLE_STEP = 2  # pixels from one to the next, in the search for bands
MIN_DARK_SHARE = 0.5
STRIP_ROWS = 64  # of a colour image, which stay in the processor's cache from one step to the next
PAPER_WINDOW = 1.4  # glyph heights: a darker patch of this size is paper, and a thinner one is ink


@dataclass(frozen=True, eq=False)
class Ink:
    mask: Pixels  # 1 on ink
    plain: Pixels  # the page as dark on white, without its shading
    edges: Pixels  # 1 where one shade of paper meets another, and on lines too faint to be ink
    glyph: float


def morph(image: Pixels, operation: int, width: float, height: float) -> Pixels:
    """Applies a morphological operation with a rectangle whose sides are made odd, so that it shifts nothing."""
    return cast(Pixels, cv2.morphologyEx(image, operation, np.ones((int(height) | 1, int(width) | 1), np.uint8)))


def threshold(image: Pixels, level: float) -> Pixels:
    """Returns a mask that is 1 where `image` is over `level`."""
    return (image > level).view(np.uint8)


def to_grey(image: Pixels) -> Pixels:
    return cast(Pixels, cv2.cvtColor(image, cv2.COLOR_RGB2GRAY))


def contrast(a: Pixels, b: Pixels) -> Pixels:
    """Returns how far two colour images differ at each pixel, in the channel where they differ most."""
    if len(a) > STRIP_ROWS:
        return np.vstack([contrast(a[y : y + STRIP_ROWS], b[y : y + STRIP_ROWS]) for y in range(0, len(a), STRIP_ROWS)])
    red, green, blue = cv2.split(cv2.absdiff(a, b))
    return cast(Pixels, cv2.max(cv2.max(red, green), blue))


def areas_around(boxes: list[Box], margin: float, grey: Pixels) -> list[Box]:
    """Returns areas of the image that hold the boxes with a margin, merged until no two touch."""
    areas = [box.grown(margin, margin).clipped(Box(0, 0, *grey.shape[::-1])) for box in boxes]
    while len(merged := cluster_boxes(areas, 0, 0)) < len(areas):
        areas = merged
    return areas


def find_ink(grey: Pixels, glyph: float) -> Ink:
    """Binarises a page against its local background, after inverting any light writing on dark bands."""
    positive, panels = _invert_panels(grey, glyph, DARK_LEVEL)
    positive, tints = _invert_panels(positive, glyph, MAX_BAND_LEVEL)
    squeezed = Squeezed(positive, int(PAPER_WINDOW * glyph) + 10)  # the other filters reach 4 pixels each way
    mask, plain, edges = map(squeezed.restore, _binarise(squeezed.image, glyph))
    for band in (*panels, *tints):
        if (positive[band.pixels] != grey[band.pixels]).mean() > 0.8:  # inverting it took its edges away
            cv2.rectangle(edges, (int(band.x0), int(band.y0)), (int(band.x1), int(band.y1)), 1, 2)
    return Ink(mask, plain, edges, glyph)


def _binarise(positive: Pixels, glyph: float) -> tuple[Pixels, Pixels, Pixels]:
    """Returns the `mask`, the `plain` image and the `edges` of an image whose writing is all darker than its paper."""
    smooth = cast(Pixels, cv2.GaussianBlur(positive, (3, 3), 0.6))
    paper = morph(smooth, cv2.MORPH_CLOSE, PAPER_WINDOW * glyph, PAPER_WINDOW * glyph)
    depth = cast(Pixels, cv2.subtract(paper, smooth))
    # Half the depth of the nearest stroke, so that black type is not fattened by a threshold meant for grey.
    mask = (depth > MIN_INK_CONTRAST) & (depth > morph(depth, cv2.MORPH_DILATE, 3, 3) // 2)
    hairlines = (depth > MIN_SHADE_CONTRAST) & (morph(depth, cv2.MORPH_DILATE, 5, 5) <= 2 * MIN_INK_CONTRAST)
    edges = hairlines.view(np.uint8) | threshold(morph(paper, cv2.MORPH_GRADIENT, 3, 3), MIN_SHADE_CONTRAST)
    return mask.view(np.uint8), ~cast(Pixels, cv2.subtract(paper, positive)), edges


def glyph_height(grey: Pixels) -> float:
    """Returns the height of the page's typical letter, in pixels."""
    boxes = Blobs((grey < DARK_LEVEL).view(np.uint8)).corners
    widths, heights = (boxes[:, 2:] - boxes[:, :2]).T
    heights = heights[(heights >= 7) & (heights <= 90) & (widths <= 3 * heights)]
    return float(np.clip(np.percentile(heights, 65), *GLYPH_RANGE)) if len(heights) >= 5 else USUAL_GLYPH


def _invert_panels(grey: Pixels, glyph: float, level: int) -> tuple[Pixels, list[Box]]:
    """Returns the image with light writing on dark bands turned dark on white, and the bands darker than `level`."""
    positive, panels = grey, []
    for area in _dark_areas(grey, glyph, level):
        positive = grey.copy() if positive is grey else positive
        for box in _invert_in_place(positive[area.pixels], glyph, level):
            panels.append(Box(box.x0 + area.x0, box.y0 + area.y0, box.x1 + area.x0, box.y1 + area.y0))
    return positive, panels


def _dark_areas(grey: Pixels, glyph: float, level: int) -> list[Box]:
    """Returns the areas that could hold a dark band, with paper round each, from a sample of the pixels."""
    if not (is_dark := grey[::SAMPLE_STEP] < level).any():
        return []
    sample = np.ascontiguousarray(is_dark[:, ::SAMPLE_STEP]).view(np.uint8) * np.uint8(255)
    shares = cast(Pixels, cv2.blur(sample, (int(3 * glyph / SAMPLE_STEP), int(1.3 * glyph / SAMPLE_STEP))))
    boxes = [Box(*(side * SAMPLE_STEP for side in box)) for box in Blobs(threshold(shares, MIN_DARK_SHARE * 255)).boxes]
    return areas_around(boxes, int(3 * glyph), grey)


def _invert_in_place(grey: Pixels, glyph: float, level: int) -> list[Box]:
    """Inverts each dark band that holds light writing, and returns the boxes of all the dark bands."""
    light = threshold(grey, level - 1)
    count, components = cv2.connectedComponents(light, connectivity=8)
    labels = np.asarray(components, np.int32)
    is_closed = np.ones(count, np.uint8)  # dark, or the thin strokes of light letters, as against paper
    is_closed[labels[morph(light, cv2.MORPH_ERODE, 0.9 * glyph, 0.9 * glyph) > 0]] = 0
    solid, panels = Blobs(morph(is_closed.take(labels), cv2.MORPH_OPEN, 3 * glyph, 1.3 * glyph)), []
    for index, box in enumerate(solid.boxes):
        area = grey[box.grown(2, 2).pixels]
        top, left = int(min(box.y0, 2)), int(min(box.x0, 2))
        inside = np.zeros_like(area)
        inside[top : top + int(box.height), left : left + int(box.width)] = solid.shape(index)
        core = morph(inside, cv2.MORPH_ERODE, 3, 3) > 0
        counts = np.bincount(area[core], minlength=256)
        ground = int(np.searchsorted(counts.cumsum(), counts.sum() / 2))
        darker = counts[: max(0, ground - MIN_INK_CONTRAST)].sum()
        lighter = counts[ground + MIN_INK_CONTRAST + 1 :].sum()
        if 2 * (darker + lighter) > counts.sum() or ground >= level:  # a word in heavy type
            continue
        panels.append(box)
        if lighter > darker:
            levels = area[core]
            area[morph(inside, cv2.MORPH_DILATE, 5, 5) > 0] = 255
            area[core] = np.clip((255.0 - levels) * 255 / (255 - ground), 0, 255)
    return panels
