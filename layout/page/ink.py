"""From grey pixels to ink, whatever the paper under it: white, shaded or dark."""

from dataclasses import dataclass
from typing import cast

import cv2
import numpy as np

from layout.boxes import Box, clusters, sides
from layout.page.blobs import Blobs
from layout.page.rendered import Pixels

# Grey levels, measured on filled forms and on their noisy JPEG scans.
DARK = 150
TINTED = 205  # the lightest band that white writing is set on
FAINTEST_INK = 32  # below its paper; scanner noise stays under 20, pale labels reach 60
FAINTEST_SHADE = 14
GLYPH_RANGE = (9.0, 60.0)  # pixels
USUAL_GLYPH = 16.0  # 9 pt type at 200 dpi
SAMPLE = 2  # pixels from one to the next, in the search for bands
MOSTLY_DARK = 0.5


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


def above(image: Pixels, level: float) -> Pixels:
    """1 where `image` is over `level`."""
    return (image > level).view(np.uint8)


def grey_of(image: Pixels) -> Pixels:
    return cast(Pixels, cv2.cvtColor(image, cv2.COLOR_RGB2GRAY))


def contrast(a: Pixels, b: Pixels) -> Pixels:
    """How far two colour images differ, in the channel where they differ most."""
    red, green, blue = cv2.split(cv2.absdiff(a, b))
    return cast(Pixels, cv2.max(cv2.max(red, green), blue))


def find_ink(grey: Pixels, glyph: float) -> Ink:
    upright, panels = _invert_panels(grey, glyph, DARK)
    upright, tints = _invert_panels(upright, glyph, TINTED)
    smooth = cast(Pixels, cv2.GaussianBlur(upright, (3, 3), 0.6))
    paper = morph(smooth, cv2.MORPH_CLOSE, 1.4 * glyph, 1.4 * glyph)
    depth = cast(Pixels, cv2.subtract(paper, smooth))
    # Half the depth of the nearest stroke, so that black type is not fattened by a threshold meant for grey.
    mask = (depth > FAINTEST_INK) & (depth > morph(depth, cv2.MORPH_DILATE, 3, 3) // 2)
    hairlines = (depth > FAINTEST_SHADE) & (morph(depth, cv2.MORPH_DILATE, 5, 5) <= 2 * FAINTEST_INK)
    edges = hairlines.view(np.uint8) | above(morph(paper, cv2.MORPH_GRADIENT, 3, 3), FAINTEST_SHADE)
    for band in (*panels, *tints):
        if (upright[band.pixels] != grey[band.pixels]).mean() > 0.8:  # inverting it took its edges away
            cv2.rectangle(edges, (int(band.x0), int(band.y0)), (int(band.x1), int(band.y1)), 1, 2)
    return Ink(mask.view(np.uint8), ~cast(Pixels, cv2.subtract(paper, upright)), edges, panels, glyph)


def glyph_height(grey: Pixels) -> float:
    boxes = sides(Blobs((grey < DARK).view(np.uint8)).boxes)
    widths, heights = (boxes[:, 2:] - boxes[:, :2]).T
    heights = heights[(heights >= 7) & (heights <= 90) & (widths <= 3 * heights)]
    return float(np.clip(np.percentile(heights, 65), *GLYPH_RANGE)) if len(heights) >= 5 else USUAL_GLYPH


def _invert_panels(grey: Pixels, glyph: float, level: int) -> tuple[Pixels, list[Box]]:
    """Find the bands that are darker than `level`, and turn light writing on them into dark on white."""
    upright, panels = grey, []
    for area in _dark_areas(grey, glyph, level):
        upright = grey.copy() if upright is grey else upright
        for box in _invert(upright[area.pixels], glyph, level):
            panels.append(Box(box.x0 + area.x0, box.y0 + area.y0, box.x1 + area.x0, box.y1 + area.y0))
    return upright, panels


def _dark_areas(grey: Pixels, glyph: float, level: int) -> list[Box]:
    """Where a band could be, from a sample of the pixels, with paper round it."""
    sample = (grey[::SAMPLE, ::SAMPLE] < level).view(np.uint8) * np.uint8(255)
    shares = cast(Pixels, cv2.blur(sample, (int(3 * glyph / SAMPLE), int(1.3 * glyph / SAMPLE))))
    page, reach = Box(0, 0, grey.shape[1], grey.shape[0]), int(3 * glyph)
    found = Blobs(above(shares, MOSTLY_DARK * 255)).boxes
    areas = [Box(*(side * SAMPLE for side in box)).grown(reach, reach).clipped(page) for box in found]
    while len(joined := clusters(areas, 0, 0)) < len(areas):
        areas = joined
    return areas


def _invert(grey: Pixels, glyph: float, level: int) -> list[Box]:
    """In place."""
    light = above(grey, level - 1)
    count, found = cv2.connectedComponents(light, connectivity=8)
    labels = np.asarray(found, np.int32)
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
        darker, lighter = counts[: max(0, ground - FAINTEST_INK)].sum(), counts[ground + FAINTEST_INK + 1 :].sum()
        if 2 * (darker + lighter) > counts.sum() or ground >= level:  # a word in heavy type
            continue
        panels.append(box)
        if lighter > darker:
            levels = area[core]
            area[morph(inside, cv2.MORPH_DILATE, 5, 5) > 0] = 255
            area[core] = np.clip((255.0 - levels) * 255 / (255 - ground), 0, 255)
    return panels
