"""The ink of one line of text, in the line's own crop. It shows the gaps between words, and what OCR skipped."""

from dataclasses import dataclass
from functools import cached_property
from typing import cast

import cv2
import numpy as np

from layout.boxes import Box, bounding_box, merge_intervals
from layout.page.blobs import Blobs
from layout.page.ink import morph
from layout.page.rendered import Pixels
from layout.page.text_lines import TextLine

MIN_REDACTION_LENGTH = 1.2  # of a line's height: solid ink this long is a redaction, and no letter
RULE, CLUTTER = 1, 2  # in a map of the ink that is not writing: horizontal rules; vertical ones, leaders, tick boxes


@dataclass(frozen=True, eq=False)
class LineInk:
    line: TextLine
    image: Pixels  # dark on light, with its horizontal rules, which a comma or a tail may run into
    cleaned: Pixels  # without them, and without what the lines above and below let in
    mask: Pixels  # 1 on its own ink
    blobs: list[Box]

    @cached_property
    def height(self) -> float:
        """Returns the height of the line's taller letters."""
        heights = [blob.height for blob in self.blobs if blob.height > 0.25 * self.line.height]
        return float(np.percentile(heights, 80)) if heights else 0.55 * self.line.height

    def runs(self, gap: float) -> list[tuple[float, float]]:
        """Returns the first and last column of each run of ink, bridging gaps that are narrower than `gap`."""
        return merge_intervals(((blob.x0, blob.x1) for blob in self.blobs), gap)

    def within(self, start: float, end: float) -> list[Box]:
        return [blob for blob, middle in zip(self.blobs, self._middles, strict=True) if start <= middle < end]

    @cached_property
    def _middles(self) -> list[float]:
        return [blob.cx for blob in self.blobs]

    def extent(self, start: float, end: float) -> tuple[Box, int]:
        """Returns the bounding box of the ink between two columns, and its count of pixels."""
        left = max(0, round(start))
        area = self.mask[:, left : round(end)]
        if not (area.size and (count := cv2.countNonZero(area))):
            return Box(start, 0.2 * self.line.height, end, 0.8 * self.line.height), 1
        x, y, width, height = cv2.boundingRect(area)
        return Box(left + x, y, left + x + width, y + height), count


def crop_line_ink(line: TextLine, grey: Pixels, clutter: Pixels | None = None) -> LineInk:
    """Crops a line and finds its own ink. `clutter` is the page's map of `RULE` and `CLUTTER`."""
    image = line.crop(grey)
    margin = len(image) // 8
    core = image[margin : len(image) - margin]
    clutter = np.zeros_like(image) if clutter is None else line.crop(clutter, cv2.INTER_NEAREST)
    if _is_light_on_dark(core):
        image, core, clutter = ~image, ~core, np.zeros_like(clutter)  # its strokes were not seen as ink
    paper = int(np.percentile(core, 65))
    image = np.where(clutter == CLUTTER, np.uint8(paper), image)
    cleaned = np.where(clutter == RULE, np.uint8(paper), np.minimum(image, paper))
    darkest = np.percentile(cleaned[margin : len(image) - margin], 1.5)
    dark = (cleaned < paper - max(16, 0.45 * (paper - darkest))).view(np.uint8)
    bars = morph(np.pad(dark, 1), cv2.MORPH_OPEN, MIN_REDACTION_LENGTH * len(image), 0.3 * len(image))[1:-1, 1:-1]
    if bars.any():
        is_bar = morph(bars, cv2.MORPH_DILATE, 3, 5) > 0
        image[is_bar], cleaned[is_bar], dark[is_bar] = paper, paper, 0
    blobs = Blobs(dark)
    noise = {n for n, blob in enumerate(blobs.boxes) if _is_noise(blob, blobs.areas[n], image.shape)}
    own = set(range(len(blobs.boxes))) - noise
    mask, foreign = np.zeros_like(image), np.zeros_like(image)
    blobs.paint(mask, own, 1)
    blobs.paint(foreign, noise, 1)
    cleaned[cast(Pixels, cv2.dilate(foreign, np.ones((3, 3), np.uint8))) > mask] = paper
    return LineInk(line, image, cleaned, mask, sorted(blobs.boxes[n] for n in own))


def is_dash(blob: Box, line: Box) -> bool:
    """Returns whether a blob is flat, and half-way up `line`."""
    is_flat = blob.height < 0.3 * line.height and blob.width > 1.4 * blob.height and blob.width > 0.22 * line.height
    return is_flat and blob.width < 1.6 * line.height and 0.3 < (blob.cy - line.y0) / line.height < 0.75


def is_lone_dash(box: Box, ink: int, glyph: float) -> bool:
    return box.height < 0.3 * glyph and 1.5 * box.height < box.width < 2.2 * glyph and ink > 0.6 * box.area


def letters_box(blobs: list[Box]) -> Box:
    """Returns the bounding box of the blobs of full height, which leaves out commas and dashes."""
    tallest = max(blob.height for blob in blobs)
    return bounding_box(blob for blob in blobs if blob.height > 0.6 * tallest)


def _is_light_on_dark(core: Pixels) -> bool:
    """Returns whether a crop is inverted. Paper is its commonest level, and ink pulls the mean away from that."""
    counts = np.convolve(np.bincount(core.ravel(), minlength=256), np.ones(17), "same")
    paper = int(counts.argmax())
    if paper > 225 or not core.size:
        return False
    rim = np.median(np.r_[core[0], core[-1], core[:, 0], core[:, -1]])
    return bool(core.mean() > paper + 4 and core.mean() > rim)


def _is_noise(blob: Box, area: int, shape: tuple[int, ...]) -> bool:
    """Returns whether a blob is a speck, or part of something else that the crop cuts through."""
    height, width = shape
    is_cut = blob.y0 == 0 or blob.y1 == height
    is_edge = (blob.x0 == 0 or blob.x1 == width) and blob.width < 0.15 * height
    return area < (height / 24) ** 2 or is_edge or (is_cut and abs(blob.cy / height - 0.5) > 0.3)
