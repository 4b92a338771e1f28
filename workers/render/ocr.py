"""A second reading of a phrase, by the PP-OCR recogniser that ships in RapidOCR.

RapidOCR's own pipeline pads every crop to 320 pixels and estimates word boxes afterwards. The
phrases are already found, so the network is run directly, and each character's column is kept.
"""

import re
from functools import cache
from importlib.metadata import distribution
from itertools import pairwise

import cv2
import numpy as np
import onnxruntime
from numpy.typing import NDArray

from layout.boxes import Box
from layout.page.phrases import Phrase
from layout.page.sheet import Pixels
from layout.page.words import Label

MODEL = "rapidocr/models/PP-OCRv6_rec_small.onnx"
HEIGHT = 48  # pixels, fixed by the network
SURE = 0.8  # mean confidence below which a word stays unlabelled
SURE_ALONE = 0.6  # for a phrase of a few characters, which has no context to be sure by


def read_phrase(plain: Pixels, phrase: Phrase) -> list[Label]:
    box = phrase.box
    margin = _margin(box.height)
    crop = np.pad(plain[box.grown(1, 1).pixels], margin, constant_values=255)
    scores, alphabet = _scores(crop), _network()[1]
    best, step = scores.argmax(axis=1), crop.shape[1] / len(scores)
    words: list[list[int]] = [[]]
    for column in np.flatnonzero((best != 0) & (np.diff(best, prepend=0) != 0)).tolist():
        if alphabet[best[column]].isspace():
            words.append([])
        else:
            words[-1].append(column)
    words = [word for word in words if word]
    middles = [box.x0 - margin + (a[-1] + b[0] + 1) / 2 * step for a, b in pairwise(words)]
    edges = [box.x0, *(_widest_gap(phrase, x) for x in middles), box.x1]
    return [
        Label(Box(x0 + 2, box.y0, x1 - 2, box.y1), "".join(alphabet[n] for n in best[word]), "ocr")
        for word, x0, x1 in zip(words, edges, edges[1:], strict=False)
        if scores[word, best[word]].mean() >= (SURE_ALONE if len(phrase.blobs) <= 3 else SURE)
    ]


def legibility(word: Pixels) -> float:
    """From 0 to 1: how sure the network is of the least sure letters, in a grey crop of one word."""
    scores = _scores(np.pad(word, _margin(len(word)), constant_values=int(word.max())))
    sure = scores.max(axis=1)[scores.argmax(axis=1) != 0]
    return float(np.prod(sure)) if len(sure) >= 3 else 0.0


def can_read(text: str) -> bool:
    """Whether the network knows its letters. It has Latin, Chinese and Japanese."""
    return _known().issuperset(c for c in text if c.isalpha()) and not re.search("[\u0370-\u052f]", text)


@cache
def _known() -> frozenset[str]:
    return frozenset(_network()[1])


def _margin(height: float) -> int:
    return round(0.22 * height) + 1


def _scores(crop: Pixels) -> NDArray[np.float32]:
    """For each column of the crop, the chance of each character."""
    width = max(16, round(crop.shape[1] * HEIGHT / crop.shape[0]))
    scaled = cv2.resize(cv2.normalize(crop, crop, 0, 255, cv2.NORM_MINMAX), (width, HEIGHT)).astype(np.float32)
    session = _network()[0]
    found: NDArray[np.float32] = session.run(
        None, {session.get_inputs()[0].name: np.tile(scaled / 127.5 - 1, (1, 3, 1, 1))}
    )[0][0]
    return found


def _widest_gap(phrase: Phrase, x: float) -> float:
    """The space between letters that the network's coarse column `x` stands for."""
    gaps, reached = [(0.0, x)], phrase.box.x0
    for box, *_ in phrase.blobs:
        middle = (reached + box.x0) / 2
        if abs(middle - x) < 0.5 * phrase.box.height:
            gaps.append((box.x0 - reached, middle))
        reached = max(reached, box.x1)
    return max(gaps)[1]


@cache
def _network() -> tuple[onnxruntime.InferenceSession, list[str]]:
    options = onnxruntime.SessionOptions()
    options.log_severity_level = 3
    options.intra_op_num_threads = 1  # pages are rendered side by side
    path = str(distribution("rapidocr").locate_file(MODEL))
    session = onnxruntime.InferenceSession(path, options, providers=["CPUExecutionProvider"])
    return session, ["", *session.get_modelmeta().custom_metadata_map["character"].splitlines(), " "]
