"""Quarter turns: of an image, of the words on it, and which way its lines run."""

import math
from collections import Counter
from collections.abc import Sequence
from itertools import groupby
from typing import cast

import cv2
import numpy as np
from numpy.typing import NDArray

from layout.boxes import Box, clusters, hull
from layout.page.blobs import Blobs
from layout.page.sheet import Frame, Pixels
from layout.page.words import Label

Affine = NDArray[np.float64]  # 2 x 3

ROTATIONS = {1: cv2.ROTATE_90_COUNTERCLOCKWISE, 2: cv2.ROTATE_180, 3: cv2.ROTATE_90_CLOCKWISE}
LETTER = (5, 90)  # pixels on its longer side
LETTER_GAP = 0.45  # of a letter's size
WORD_SHAPE = 4.5  # the length over the height of a word that is good to try OCR on


def turned_back(image: Pixels, turns: int) -> tuple[Pixels, Affine]:
    """An image whose writing lies `turns` quarters clockwise made upright, and the map from that back to it."""
    height, width = image.shape[:2]
    back = [[1, 0, 0, 0, 1, 0], [0, -1, width, 1, 0, 0], [-1, 0, width, 0, -1, height], [0, 1, 0, -1, 0, height]]
    upright = cast(Pixels, cv2.rotate(image, ROTATIONS[turns])) if turns else image
    return upright, np.array(back[turns], np.float64).reshape(2, 3)


def usual_turns(labels: Sequence[Label]) -> int:
    letters = Counter[int]()
    for label in labels:
        letters[label.turns] += sum(map(str.isalnum, label.text))
    return max(range(4), key=lambda turns: letters[turns])


def carried(labels: Sequence[Label], back: Affine, turns: int) -> list[Label]:
    """`labels` on the upright image. A line that is still sideways there becomes one label, to keep its order."""
    if not np.array_equal(back, np.eye(2, 3)):
        forth = Frame(math.inf, math.inf, "px", np.asarray(cv2.invertAffineTransform(back), np.float64))
        labels = [label._replace(box=forth.place(label.box), turns=(label.turns - turns) % 4) for label in labels]
    result = []
    for (line, is_turned), found in groupby(labels, lambda label: (label.line, bool(label.turns))):
        words = list(found)
        if is_turned and line >= 0:
            words = [words[0]._replace(box=hull(w.box for w in words), text=" ".join(w.text for w in words))]
        result += words
    return result


def letters_in(ink: Pixels) -> list[Box]:
    return [box for box in Blobs(ink).boxes if LETTER[0] <= max(box.width, box.height) <= LETTER[1]]


def likely_words(letters: Sequence[Box], sideways: bool) -> list[Box]:
    """Runs of letters across the page, or down it. Those most like a word come first."""
    gap = LETTER_GAP * float(np.median([max(box.width, box.height) for box in letters]))
    runs = clusters(letters, 0, gap) if sideways else clusters(letters, gap, 0)
    shapes = {box: box.height / box.width if sideways else box.width / box.height for box in runs}
    words = [box for box in runs if shapes[box] > 2 and min(box.width, box.height) >= 1.5 * LETTER[0]]
    return sorted(words, key=lambda box: abs(shapes[box] - WORD_SHAPE))
