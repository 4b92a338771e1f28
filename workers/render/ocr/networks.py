"""Runs the two PP-OCR networks that ship in RapidOCR's wheel directly.

RapidOCR's own pipeline pads every crop to 320 pixels, and gives neither the place nor the confidence of a character.
The recogniser also has a draft form, in int8 and for smaller lines, which costs under half as much and errs more.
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
from workers.render.sessions import open_session, runs_on_gpu

DETECTOR, RECOGNISER = "PP-OCRv6_det_small.onnx", "PP-OCRv6_rec_small.onnx"
HEIGHT = 48  # pixels, fixed by the recogniser
DRAFT_HEIGHT = 32  # likewise
MID_GREY = 128  # with which the recogniser's lines were padded in training
MIN_PROBABILITY = 0.002
STRIDE = 32  # the detector's sides are multiples of this
# CUDA plans its convolutions afresh whenever an input's shape changes, so on a GPU inputs are padded to a few shapes.
GPU_STRIDE, GPU_WIDTHS = 256, (128, 256, 512, 1024, 2048, 4096)


class Character(NamedTuple):
    text: str
    x: float  # of its middle, roughly, in the crop
    confidence: float
    rivals: dict[str, float]  # what else it could be
    is_draft: bool = False


def text_map(grey: Pixels) -> NDArray[np.float32]:
    """Returns, for each pixel, the probability that it is in the core of a line of text."""
    height, width = grey.shape
    stride = GPU_STRIDE if runs_on_gpu(_session(DETECTOR)) else STRIDE
    padded = np.pad(grey, ((0, -height % stride), (0, -width % stride)), "edge")
    return _run(DETECTOR, padded)[0, :height, :width]


def recognise(crop: Pixels, stretch: float = 1, is_draft: bool = False) -> list[Character]:
    """Returns the characters of one line, including spaces, even those that are only possible."""
    height = DRAFT_HEIGHT if is_draft and has_draft() else HEIGHT
    width = max(16, 8 * round(stretch * crop.shape[1] * height / crop.shape[0] / 8))
    interpolation = cv2.INTER_AREA if crop.shape[0] > 1.5 * height else cv2.INTER_CUBIC
    scaled = cv2.resize(crop, (width, height), interpolation=interpolation)
    scores = _column_scores(np.asarray(cv2.normalize(scaled, scaled, 0, 255, cv2.NORM_MINMAX), np.uint8))
    best, step, letters = scores.argmax(axis=1), crop.shape[1] / len(scores), alphabet()
    starts, chars = np.flatnonzero(np.diff(best, prepend=-1)).tolist(), []
    for start, end in zip(starts, [*starts[1:], len(best)], strict=True):
        x, index = (start + end) / 2 * step, best[start]
        if index:
            peak = scores[start + scores[start:end, index].argmax()]
            # A character that falls between two columns is shared by them, and is no less sure for that.
            total = min(1.0, float(scores[max(0, start - 1) : end + 1, index].sum())) / max(1 - float(peak[0]), 1e-6)
            rivals = {letters[n]: float(peak[n]) for n in np.flatnonzero(peak > MIN_PROBABILITY) if n and n != index}
            confidence = min(1.0, float(peak[index]) * max(1.0, total))
            chars.append(Character(letters[index], x, confidence, rivals, height == DRAFT_HEIGHT))
        elif (space := float(scores[start:end, -1].max())) > MIN_PROBABILITY:
            chars.append(Character(" ", x, space, {}))
    return chars


def has_draft() -> bool:
    """Returns whether a draft is cheaper than an exact reading. On a GPU it is not."""
    return not runs_on_gpu(_session(RECOGNISER))


@cache
def alphabet() -> list[str]:
    return ["", *_session(RECOGNISER).get_modelmeta().custom_metadata_map["character"].splitlines(), " "]


def _column_scores(line: Pixels) -> NDArray[np.float32]:
    """Returns each character's probability in each column of a line. On a GPU each padded width has its own session."""
    width = line.shape[1]
    if not runs_on_gpu(_session(RECOGNISER)) or width > GPU_WIDTHS[-1]:
        return _run(RECOGNISER, line)
    padded = next(step for step in GPU_WIDTHS if step >= width)
    scores = _run(RECOGNISER, np.pad(line, ((0, 0), (0, padded - width)), constant_values=MID_GREY), padded)
    return scores[: len(scores) * width // padded]


def _run(name: str, grey: Pixels, *width: int) -> NDArray[np.float32]:
    session = _session(name, is_draft=True) if name == RECOGNISER and len(grey) < HEIGHT else _session(name, *width)
    levels = grey.astype(np.float32) / 127.5 - 1
    output: NDArray[np.float32] = session.run(None, {session.get_inputs()[0].name: levels[None, None]})[0][0]
    return output


@cache
def _session(name: str, _width: int = 0, is_draft: bool = False) -> onnxruntime.InferenceSession:
    path = Path(str(distribution("rapidocr").locate_file(f"rapidocr/models/{name}")))
    return open_session(path, keeps_memory=name != DETECTOR, is_draft=is_draft)
