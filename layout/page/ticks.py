"""Recognises tick boxes in pixels, and normalises them in text. Lengths are in the box's own side."""

import re

import numpy as np
from numpy.typing import NDArray

from layout.boxes import Box
from layout.page.blobs import Blobs
from layout.page.rendered import Pixels

TICKED, EMPTY = "☒", "☐"
TICKS = frozenset("☒☑✓✔✕✖✗✘")
SIDE_RANGE = (0.9, 3.5)  # glyphs
MIN_TICK_FILL, MAX_TICK_FILL = 0.08, 0.85  # of the inside in ink: less is a speck, and more a square bullet
MIN_CLEARANCE = 0.3  # to the next letter: an ideograph in a frame stands closer to its neighbours
_TICKS = str.maketrans(dict.fromkeys(TICKS, TICKED))
_BOXES = str.maketrans({"☑": TICKED} | dict.fromkeys("□❏❐❑❒◻", EMPTY))
_BRACKET_BOX = re.compile(r"^\[([xX ])\]")


def normalise_boxes(text: str) -> str:
    """Writes every tick box as ☒ or ☐. A tick or a cross with no box stays, since one says yes and the other no."""
    return _BRACKET_BOX.sub(lambda box: EMPTY if box[1] == " " else TICKED, text).translate(_BOXES)


def normalise_ticks(text: str) -> str:
    """Writes bare ticks and crosses as ☒ too, for comparing: a model may write a ticked box as any of them."""
    return normalise_boxes(text).translate(_TICKS)


def is_square(box: Box, glyph: float) -> bool:
    return SIDE_RANGE[0] * glyph <= box.height <= SIDE_RANGE[1] * glyph and 0.8 <= box.width / box.height <= 1.25


def tick_state(blobs: Blobs, index: int, writing: Pixels, corners: NDArray[np.float64]) -> str:
    """Returns ☒ or ☐ for a square blob, or "" if it is no tick box. `corners` are the sides of every blob."""
    box, shape = blobs.boxes[index], blobs.shape(index)
    rim = max(3, round(box.height / 6))
    tip = max(2, round(box.height / 9))  # a cross may poke out of its box by this much
    if not all(part.any() for part in (shape[:tip, :tip], shape[:tip, -tip:], shape[-tip:, :tip], shape[-tip:, -tip:])):
        return ""
    bands = (shape[:rim].T, shape[-rim:].T, shape[:, :rim], shape[:, -rim:])
    if any((~band.any(axis=1)).sum() > tip - 2 for band in bands):
        return ""
    marked = float(writing[box.pixels][rim:-rim, rim:-rim].mean())
    near = box.grown(MIN_CLEARANCE * box.width, 0)
    others = (blobs.boxes[n] for n in np.flatnonzero((corners[:, 1] < box.y1) & (corners[:, 3] > box.y0)))
    crowded = any(
        near.overlaps(other) and not box.contains_centre(other) and other.height > box.height / 2 for other in others
    )
    return "" if crowded or marked > MAX_TICK_FILL else TICKED if marked >= MIN_TICK_FILL else EMPTY
