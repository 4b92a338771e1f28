"""Whites out what has been read. A mask covers entire words, and never touches an unread one."""

from collections.abc import Collection, Iterable

import cv2
import numpy as np

from layout.boxes import Box, bounding_box, group_into_lines
from layout.page.rendered import Pixels, RenderedPage, Word

WHITE = (255, 255, 255)
NOISE_LEVELS = 12  # of grey
FRINGE = 3  # pixels of blur round a letter


def mask_boxes(groups: Iterable[list[Word]], unread: Collection[Word]) -> list[Box]:
    """Returns, for each group of read words, the fewest boxes that cover it and nothing unread."""
    spared = [word.box for word in unread]

    def cover(words: list[Word], splits: int) -> list[Box]:
        box = bounding_box(word.box for word in words)
        if len(words) == 1 or not any(box.overlaps(other) for other in spared):
            return [box.grown(FRINGE, FRINGE)]
        half = len(words) // 2
        parts = [words[:half], words[half:]] if splits else group_into_lines(words, lambda word: word.box)
        return [box for part in parts for box in cover(part, splits + 1)]

    return [box for words in groups if words for box in cover(words, 0)]


def white_out(rendered: RenderedPage, boxes: Iterable[Box], unread: Iterable[Word]) -> Pixels:
    """Returns the page's image with `boxes` white, and its leaders too, since models loop on them."""
    image = rendered.image.copy()
    for box in (*boxes, *(leader.box.grown(2, 2) for leader in rendered.leaders)):
        corners = [round(side) for side in box]
        cv2.rectangle(image, corners[:2], corners[2:], WHITE, cv2.FILLED)
    for word in unread:
        area = word.box.grown(1, 1).pixels
        image[area] = rendered.image[area]
    return image


def isolate_words(rendered: RenderedPage, words: Iterable[Word]) -> Pixels:
    """Returns an image of `words` at full contrast, with everything else white, even rules and shading."""
    grey = np.full_like(rendered.writing, 255)
    for word in words:
        area = word.box.grown(1, 1).pixels
        depth = 255.0 - rendered.writing[area]
        grey[area] = 255 - np.clip((depth - NOISE_LEVELS) / max(depth.max() - NOISE_LEVELS, 1), 0, 1) * 255
    return np.dstack([grey] * 3)
