"""A line of text as a detector finds it: a rectangle at any angle, with a margin round its letters."""

import math
from dataclasses import dataclass
from functools import cached_property
from typing import cast

import cv2
import numpy as np
from numpy.typing import NDArray

from layout.boxes import Box
from layout.page.frame import Matrix, mapped
from layout.page.sheet import Pixels

# As PP-OCR's detector was trained: it marks a line's core, which is then grown back.
IN_CORE, LIKELY, UNCLIP = 0.3, 0.5, 1.6
ELONGATED = 2.5  # a shorter core says nothing of its angle
MARGIN = 0.25  # of the letters' height, round a line that is made from its ink


@dataclass(frozen=True)
class TextLine:
    cx: float
    cy: float
    length: float
    height: float
    angle: float = 0  # degrees clockwise

    @classmethod
    def around(cls, box: Box) -> "TextLine":
        margin = 2 * (MARGIN * box.height + 1)
        return cls(box.cx, box.cy, box.width + margin, box.height + margin)

    @cached_property
    def to_page(self) -> Matrix:
        """From a point in the crop to the page. An upright line is cut at whole pixels, so that it is not blurred."""
        cos, sin = math.cos(math.radians(self.angle)), math.sin(math.radians(self.angle))
        x = self.cx - (cos * self.length - sin * self.height) / 2
        y = self.cy - (sin * self.length + cos * self.height) / 2
        return np.array([[cos, -sin, round(x)], [sin, cos, round(y)], [0, 0, 1]])

    @cached_property
    def box(self) -> Box:
        return mapped(Box(0, 0, self.length, self.height), self.to_page)

    @property
    def is_tall(self) -> bool:
        return self.height > 1.5 * self.length

    def turned(self, quarters: int) -> "TextLine":
        """The same rectangle, read in another direction."""
        length, height = (self.height, self.length) if quarters % 2 else (self.length, self.height)
        return TextLine(self.cx, self.cy, length, height, self.angle + 90 * quarters)

    def part(self, start: float, end: float) -> "TextLine":
        shift, angle = (start + end - self.length) / 2, math.radians(self.angle)
        cx, cy = self.cx + shift * math.cos(angle), self.cy + shift * math.sin(angle)
        return TextLine(cx, cy, end - start, self.height, self.angle)

    def crop(self, image: Pixels, interpolation: int = cv2.INTER_LINEAR) -> Pixels:
        size, flags = (max(1, round(self.length)), max(1, round(self.height))), interpolation | cv2.WARP_INVERSE_MAP
        return cast(Pixels, cv2.warpAffine(image, self.to_page[:2], size, flags=flags, borderMode=cv2.BORDER_REPLICATE))


def lines_in(chances: NDArray[np.float32], scale: float) -> list[TextLine]:
    """From the detector's map of an image that was resized by `scale`. Angles are within 45° of upright."""
    cores = cv2.dilate((chances > IN_CORE).view(np.uint8), np.ones((2, 2), np.uint8))
    found = []
    for contour in cv2.findContours(cores, cv2.RETR_EXTERNAL, cv2.CHAIN_APPROX_SIMPLE)[0]:
        x, y, width, height = cv2.boundingRect(contour)
        inside = cv2.drawContours(np.zeros((height, width), np.uint8), [contour], 0, 1, cv2.FILLED, offset=(-x, -y))
        (cx, cy), (length, across), angle = cv2.minAreaRect(contour)
        if min(length, across) < 2 or chances[y : y + height, x : x + width][inside > 0].mean() < LIKELY:
            continue
        quarters = round(angle / 90)
        angle, (length, across) = angle - 90 * quarters, (across, length) if quarters % 2 else (length, across)
        if max(length, across) < ELONGATED * min(length, across) and abs(angle) < 10:
            cx, cy, length, across, angle = x + (width - 1) / 2, y + (height - 1) / 2, width - 1, height - 1, 0
        grown = UNCLIP * length * across / (length + across)
        found.append(TextLine(cx / scale, cy / scale, (length + grown) / scale, (across + grown) / scale, angle))
    return found
