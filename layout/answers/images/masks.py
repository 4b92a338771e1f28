"""Whiting out what was read. A mask takes whole words, and never touches one that is unread."""

from collections.abc import Collection, Iterable

import cv2
import numpy as np

from layout.boxes import Box, hull, lines
from layout.page.rendered import Pixels, RenderedPage, Word

WHITE = (255, 255, 255)
NOISE = 12  # grey levels
FRINGE = 3  # pixels of blur round a letter


def mask_boxes(groups: Iterable[list[Word]], unread: Collection[Word]) -> list[Box]:
    """For each group of read words, the fewest boxes that cover it and nothing unread."""
    spared = [word.box for word in unread]

    def cover(words: list[Word], splits: int) -> list[Box]:
        box = hull(word.box for word in words)
        if len(words) == 1 or not any(box.overlaps(other) for other in spared):
            return [box.grown(FRINGE, FRINGE)]
        parts = lines(words, lambda word: word.box) if not splits else _halves(words)
        return [box for part in parts for box in cover(part, splits + 1)]

    return [box for words in groups if words for box in cover(words, 0)]


def white_out(rendered: RenderedPage, boxes: Iterable[Box], unread: Iterable[Word]) -> Pixels:
    """The page without `boxes` and without its leaders, which models loop on."""
    image = rendered.image.copy()
    for box in (*boxes, *(leader.box.grown(2, 2) for leader in rendered.leaders)):
        corners = [round(side) for side in box]
        cv2.rectangle(image, corners[:2], corners[2:], WHITE, cv2.FILLED)
    for word in unread:
        area = word.box.grown(1, 1).pixels
        image[area] = rendered.image[area]
    return image


def only(rendered: RenderedPage, words: Iterable[Word]) -> Pixels:
    """`words` at full contrast, and everything else white: rules and shading too."""
    grey = np.full_like(rendered.writing, 255)
    for word in words:
        area = word.box.grown(1, 1).pixels
        depth = 255.0 - rendered.writing[area]
        grey[area] = 255 - np.clip((depth - NOISE) / max(depth.max() - NOISE, 1), 0, 1) * 255
    return np.dstack([grey] * 3)


def _halves(words: list[Word]) -> list[list[Word]]:
    return [words[: len(words) // 2], words[len(words) // 2 :]]
