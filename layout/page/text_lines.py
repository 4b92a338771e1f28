"""A line of text as a detector finds it: a rectangle at any angle, with a margin round its letters."""

import math
from dataclasses import dataclass
from functools import cached_property
from typing import Any, cast

import cv2
import numpy as np
from numpy.typing import NDArray

from layout.boxes import Box
from layout.page.frame import Matrix, transform_box
from layout.page.rendered import Pixels

# As PP-OCR's detector was trained: it marks a line's core, which is then grown back.
CORE_THRESHOLD, BOX_THRESHOLD, UNCLIP_RATIO = 0.3, 0.5, 1.6
MIN_CORE_ASPECT = 2.2  # a shorter core says nothing of its angle
MIN_STRAIGHT_FILL = 0.72  # of its rectangle, which the core of a straight line fills
MARGIN = 0.25  # of the letters' height, round a line that is made from its ink


@dataclass(frozen=True)
class TextLine:
    cx: float
    cy: float
    length: float
    height: float
    angle: float = 0  # degrees clockwise
    sag: tuple[float, ...] = ()  # on crumpled paper, how far below straight it runs, at even steps along it

    @classmethod
    def around(cls, box: Box) -> "TextLine":
        margin = 2 * (MARGIN * box.height + 1)
        return cls(box.cx, box.cy, box.width + margin, box.height + margin)

    @cached_property
    def to_page(self) -> Matrix:
        """Returns the map from the crop to the page. An upright line is cut at whole pixels, to avoid blur."""
        cos, sin = math.cos(math.radians(self.angle)), math.sin(math.radians(self.angle))
        x = self.cx - (cos * self.length - sin * self.height) / 2
        y = self.cy - (sin * self.length + cos * self.height) / 2
        return np.array([[cos, -sin, round(x)], [sin, cos, round(y)], [0, 0, 1]])

    @cached_property
    def box(self) -> Box:
        return self.place(Box(0, 0, self.length, self.height))

    def place(self, box: Box) -> Box:
        """Returns where a box in the crop lies on the page."""
        sags = self._sag_at(np.array([box.x0, box.cx, box.x1])).tolist() if self.sag else [0]
        return transform_box(Box(box.x0, box.y0 + min(sags), box.x1, box.y1 + max(sags)), self.to_page)

    @property
    def is_tall(self) -> bool:
        return self.height > 1.5 * self.length

    def turned(self, quarters: int) -> "TextLine":
        """Returns the same rectangle, to be read in a direction that is turned by so many quarters."""
        length, height = (self.height, self.length) if quarters % 2 else (self.length, self.height)
        return TextLine(self.cx, self.cy, length, height, self.angle + 90 * quarters)

    def part(self, start: float, end: float) -> "TextLine":
        shift, angle = (start + end - self.length) / 2, math.radians(self.angle)
        cx, cy = self.cx + shift * math.cos(angle), self.cy + shift * math.sin(angle)
        sag = tuple(self._sag_at(np.linspace(start, end, len(self.sag))).tolist()) if self.sag else ()
        return TextLine(cx, cy, end - start, self.height, self.angle, sag)

    def crop(self, image: Pixels, interpolation: int = cv2.INTER_LINEAR) -> Pixels:
        size, flags = (max(1, round(self.length)), max(1, round(self.height))), interpolation | cv2.WARP_INVERSE_MAP
        edge = cv2.BORDER_REPLICATE
        if not self.sag:
            return cast(Pixels, cv2.warpAffine(image, self.to_page[:2], size, flags=flags, borderMode=edge))
        ys, xs = np.mgrid[: size[1], : size[0]].astype(np.float32)
        points = cv2.transform(np.dstack([xs, ys + self._sag_at(xs[0])]).astype(np.float32), self.to_page[:2])
        return cast(Pixels, cv2.remap(image, points[..., 0], points[..., 1], interpolation, borderMode=edge))

    def _sag_at(self, xs: NDArray[Any]) -> NDArray[np.float64]:
        return np.asarray(np.interp(xs, np.linspace(0, self.length, len(self.sag)), self.sag))


def lines_from_map(scores: NDArray[np.float32], scale: float) -> list[TextLine]:
    """Returns the lines in the detector's map of an image that was resized by `scale`, each within 45° of upright."""
    cores = cv2.dilate((scores > CORE_THRESHOLD).view(np.uint8), np.ones((2, 2), np.uint8))
    lines = []
    for contour in cv2.findContours(cores, cv2.RETR_EXTERNAL, cv2.CHAIN_APPROX_SIMPLE)[0]:
        x, y, width, height = cv2.boundingRect(contour)
        inside = np.zeros((height, width), np.uint8)
        cv2.drawContours(inside, [contour], 0, 1, cv2.FILLED, offset=(-x, -y))
        (cx, cy), (length, across), angle = cv2.minAreaRect(contour)
        if min(length, across) < 2 or scores[y : y + height, x : x + width][inside > 0].mean() < BOX_THRESHOLD:
            continue
        quarters = round(angle / 90)
        angle, (length, across) = angle - 90 * quarters, (across, length) if quarters % 2 else (length, across)
        if max(length, across) < MIN_CORE_ASPECT * min(length, across) and abs(angle) < 10:
            cx, cy, length, across, angle = x + (width - 1) / 2, y + (height - 1) / 2, width - 1, height - 1, 0
        sag = np.zeros(0)
        if length > 8 * across and inside.sum() < MIN_STRAIGHT_FILL * length * (across + 1):
            across, sag = _thickness_and_sag(
                TextLine(cx - x, cy - y, length, across + 2, angle).crop(inside, cv2.INTER_NEAREST)
            )
        grown = UNCLIP_RATIO * length * across / (length + across)
        cx, cy, length, across = (side / scale for side in (cx, cy, length + grown, across + grown))
        lines.append(TextLine(cx, cy, length, across, angle, tuple((sag / scale).tolist())))
    return lines


def _thickness_and_sag(core: Pixels) -> tuple[float, NDArray[np.float64]]:
    """Returns the thickness of a curved line's mask, and how far below straight it runs at even steps along it."""
    steps = np.array_split(core, max(3, core.shape[1] // (4 * len(core))), axis=1)
    rows = np.array([step.sum(axis=1) for step in steps], np.float64) + 1e-6
    middles = rows @ (np.arange(len(core)) + 0.5 - len(core) / 2) / rows.sum(axis=1)
    first, last = 1.5 * middles[0] - middles[1] / 2, 1.5 * middles[-1] - middles[-2] / 2
    sag = np.r_[first, (middles[:-1] + middles[1:]) / 2, last]
    return float(np.percentile(core.sum(axis=0), 75)), sag
