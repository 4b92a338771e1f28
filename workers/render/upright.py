"""Making a page upright. A scan or a photo is also cut from its desk, evenly lit, and straightened."""

import math
from collections import Counter
from collections.abc import Sequence
from dataclasses import replace

import cv2
import numpy as np

from layout.boxes import Box
from layout.page import paper, straightening
from layout.page.ink import FAINTEST_INK, grey_of
from layout.page.rendered import SURE, Pixels, Raster, Word
from layout.page.scale import SMALL_LETTER, USUAL_PIXELS
from layout.page.straightening import carried, turning, warped
from layout.page.text_lines import TextLine
from workers.render.ocr.detection import detect
from workers.render.ocr.networks import recognise

TYPED = 0.4  # of a page's strokes: with fewer in its own text, that may be only a stamp on a scan
MANY_WORDS = 100
GLANCE = 600_000  # pixels in which the detector looks for the lie of a page's lines
LEAST_SCALE = 0.35  # for that: at 70 dpi it still finds 8 pt type
SAMPLES = 5  # lines, for each way up
SYMMETRIC = "0OoxXzZsSNHIl18一二三十口日中"  # these read as well when turned
DEBRIS = 0.6  # legible letters to a square, which a script that OCR lacks may give any way up
FULL = 1.4  # legible letters to a square: a way up that gives this many is not bettered
LEAST_LEGIBLE = 4  # characters
LINE_HEIGHT = 2.1  # of a detected line, in letters
MOST_ZOOM = 3


def is_scan(page: Raster) -> bool:
    """Whether the page's writing is mostly in its pixels alone."""
    if page.bare is None or not page.words:
        return True
    if len(page.words) >= MANY_WORDS:
        return False
    strokes = cv2.morphologyEx(grey_of(page.bare), cv2.MORPH_BLACKHAT, np.ones((9, 9), np.uint8)) > 2 * FAINTEST_INK
    typed = sum(word.ink for word in page.words)
    return bool(typed < TYPED * (typed + strokes.sum()) and page.frame.has_scan)


def make_upright(page: Raster, is_scan: bool) -> Raster:
    if not is_scan:
        return warped(page, turning(_usual_angle(page.words)))
    grey = grey_of(page.image)
    lines = detect(grey, min(1, max(LEAST_SCALE, math.sqrt(GLANCE / grey.size))))
    if not page.words and (corners := paper.sheet_corners(page.image, lines)) is not None:
        matrix = straightening.squaring(corners)
        far = cv2.perspectiveTransform(corners[None], matrix)[0, 2]
        page, lines = _through(page, lines, matrix, far)
    if page.bare is None:
        page = replace(page, image=paper.evenly_lit(page.image))
    page, lines = _through(page, lines, turning(90 * _quarters(grey_of(page.image), lines)))
    angle = straightening.skew_angle(grey_of(page.image), straightening.usual_angle(lines))
    zoom = _zoom(page, lines)
    page, lines = _through(page, lines, np.diag([zoom, zoom, 1]) @ turning(angle))
    return straightening.unbent(page, lines)


def _through(
    page: Raster, lines: list[TextLine], matrix: np.ndarray, far: np.ndarray | None = None
) -> tuple[Raster, list[TextLine]]:
    result = warped(page, matrix, None if far is None else Box(0, 0, *far).grown(-4, -4))
    return result, carried(lines, np.linalg.inv(result.frame.from_pixels) @ page.frame.from_pixels)


def _usual_angle(words: Sequence[Word]) -> int:
    letters = Counter[int]()
    for word in words:
        letters[round(word.angle / 90) % 4] += sum(map(str.isalnum, word.text))
    return 90 * max(range(4), key=lambda quarters: letters[quarters])


def _quarters(grey: Pixels, lines: Sequence[TextLine]) -> int:
    """The way up in which OCR reads most. Of a script that it lacks, it reads the figures."""
    across = [line for line in lines if line.height <= line.length]
    down = [line.turned(1) for line in lines if line.height > line.length]
    ways = [(0, across), (2, [line.turned(2) for line in across]), (1, down), (3, [line.turned(2) for line in down])]
    best, most = 0, float(LEAST_LEGIBLE)
    for quarters, found in ways:
        room = sum(line.length / line.height for line in found)  # in squares, each of which holds a few letters
        if room * FULL > most:
            density = _density(grey, found)
            if room * density > most and (density > DEBRIS or not quarters):
                best, most = quarters, 1.2 * room * density
    return best


def _density(grey: Pixels, lines: list[TextLine]) -> float:
    """The letters that OCR is sure of in a sample, for each square of line."""
    samples = sorted(lines, key=lambda line: abs(line.length / line.height - 6))[:SAMPLES]
    read = [one for line in samples for one in recognise(line.crop(grey)) if one.text.isalnum()]
    legible = sum(-1 if one.confidence < SURE else one.text not in SYMMETRIC for one in read)
    return legible / sum(line.length / line.height for line in samples)


def _zoom(page: Raster, lines: Sequence[TextLine]) -> float:
    """Small type is enlarged, so that its letters come apart."""
    letter = float(np.median([min(line.height, line.length) for line in lines])) / LINE_HEIGHT if lines else math.inf
    zoom = min(SMALL_LETTER / letter, MOST_ZOOM, math.sqrt(USUAL_PIXELS / (page.image.size / 3)))
    return zoom if zoom > 1.3 else 1
