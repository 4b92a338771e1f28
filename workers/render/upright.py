"""Making a page upright: turned by quarters until its writing runs across, and straightened if it is a scan."""

from collections.abc import Sequence
from dataclasses import replace
from typing import cast

import cv2
import numpy as np

from layout.boxes import Box, holders
from layout.page.sheet import Frame, Pixels
from layout.page.skew import deskew, strokes
from layout.page.turning import carried, letters_in, likely_words, turned_back, usual_turns
from layout.page.words import Label
from workers.render import ocr

MANY_WORDS = 100  # fewer may be only a stamp on a scan
STAMP = 0.4  # of the page's letters
SAMPLES = 7  # words, for each way up
LEGIBLE = 0.75  # upright words score near 1, and turned ones under 0.3
LEAST_LEGIBLE = 2  # words; one may read both ways


def make_upright(image: Pixels, frame: Frame, layer: Sequence[Label]) -> tuple[Pixels, Frame, list[Label]]:
    turns, is_scan = usual_turns(layer), False
    if len(layer) < MANY_WORDS:
        grey = cast(Pixels, cv2.cvtColor(image, cv2.COLOR_RGB2GRAY))
        ink = strokes(grey)
        letters = letters_in(ink)
        loose = [box for box, over in zip(letters, holders([w.box for w in layer], letters), strict=True) if not over]
        if len(loose) >= (1 - STAMP) * len(letters):
            found = _turns_of_scan(grey, loose)
            turns, is_scan = turns if found is None else found, found is not None or not layer
    image, back = turned_back(image, turns)
    if is_scan:
        image, unskewed = deskew(image, turned_back(ink, turns)[0])
        back = back @ np.vstack([unskewed, [0, 0, 1]])
    frame = replace(frame, from_pixels=frame.from_pixels @ np.vstack([back, [0, 0, 1]]))
    return image, frame, carried(layer, back, turns)


def _turns_of_scan(grey: Pixels, letters: Sequence[Box]) -> int | None:
    """The way up in which OCR can read most of a few words."""
    if not letters:
        return None
    across, down = likely_words(letters, sideways=False), likely_words(letters, sideways=True)
    for turns in (1, 3, 0, 2) if len(down) > len(across) else (0, 2, 1, 3):
        words = (down if turns % 2 else across)[:SAMPLES]
        needed, legible = max(LEAST_LEGIBLE, len(words) // 2 + 1), 0
        for left, box in zip(range(len(words), 0, -1), words, strict=True):
            if legible + left < needed:
                break
            legible += ocr.legibility(turned_back(grey[box.grown(2, 2).pixels], turns)[0]) > LEGIBLE
            if legible == needed:
                return turns
    return None
