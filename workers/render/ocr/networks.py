"""The two PP-OCR networks that ship in RapidOCR's wheel, run directly.

RapidOCR's own pipeline pads every crop to 320 pixels, and gives neither the place nor the confidence of a character.
"""

from functools import cache
from importlib.metadata import distribution
from pathlib import Path
from typing import NamedTuple

import cv2
import numpy as np
import onnxruntime
from numpy.typing import NDArray

from layout.page.rendered import Pixels
from workers.render.sessions import open_session

DETECTOR, RECOGNISER = "PP-OCRv6_det_small.onnx", "PP-OCRv6_rec_small.onnx"
HEIGHT = 48  # pixels, fixed by the recogniser
UNLIKELY = 0.002
STRIDE = 32  # the detector's sides are multiples of this


class Character(NamedTuple):
    text: str
    x: float  # of its middle, roughly, in the crop
    confidence: float
    rivals: dict[str, float]  # what else it could be


def text_map(grey: Pixels) -> NDArray[np.float32]:
    """For each pixel, the chance that it is in the core of a line of text."""
    height, width = grey.shape
    padded = np.pad(grey, ((0, -height % STRIDE), (0, -width % STRIDE)), "edge")
    return _run(DETECTOR, padded)[0, :height, :width]


def recognise(crop: Pixels, stretch: float = 1) -> list[Character]:
    """The characters of one line, with spaces, and with those that are only possible."""
    width = max(16, 8 * round(stretch * crop.shape[1] * HEIGHT / crop.shape[0] / 8))
    how = cv2.INTER_AREA if crop.shape[0] > 1.5 * HEIGHT else cv2.INTER_CUBIC
    scaled = cv2.resize(crop, (width, HEIGHT), interpolation=how)
    scores = _run(RECOGNISER, np.asarray(cv2.normalize(scaled, scaled, 0, 255, cv2.NORM_MINMAX), np.uint8))
    best, step, letters = scores.argmax(axis=1), crop.shape[1] / len(scores), alphabet()
    starts, found = np.flatnonzero(np.diff(best, prepend=-1)).tolist(), []
    for start, end in zip(starts, [*starts[1:], len(best)], strict=True):
        x, index = (start + end) / 2 * step, best[start]
        if index:
            peak = scores[start + scores[start:end, index].argmax()]
            # A character that falls between two columns is shared by them, and is no less sure for that.
            there = min(1.0, float(scores[max(0, start - 1) : end + 1, index].sum())) / max(1 - float(peak[0]), 1e-6)
            rivals = {letters[n]: float(peak[n]) for n in np.flatnonzero(peak > UNLIKELY) if n and n != index}
            found.append(Character(letters[index], x, min(1.0, float(peak[index]) * max(1.0, there)), rivals))
        elif (space := float(scores[start:end, -1].max())) > UNLIKELY:
            found.append(Character(" ", x, space, {}))
    return found


@cache
def alphabet() -> list[str]:
    return ["", *_session(RECOGNISER).get_modelmeta().custom_metadata_map["character"].splitlines(), " "]


def _run(name: str, grey: Pixels) -> NDArray[np.float32]:
    session, levels = _session(name), grey.astype(np.float32) / 127.5 - 1
    found: NDArray[np.float32] = session.run(None, {session.get_inputs()[0].name: levels[None, None]})[0][0]
    return found


@cache
def _session(name: str) -> onnxruntime.InferenceSession:
    path = Path(str(distribution("rapidocr").locate_file(f"rapidocr/models/{name}")))
    return open_session(path, keeps_memory=name != DETECTOR, may_use_gpu=True)
