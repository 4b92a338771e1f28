"""Makes a page upright. A scan or a photo is also cropped to its sheet, evenly lit, and straightened."""

import math
from collections import Counter
from collections.abc import Sequence
from dataclasses import replace

import cv2
import numpy as np

from layout.boxes import Box
from layout.page import paper, straightening
from layout.page.ink import MIN_INK_CONTRAST, to_grey
from layout.page.rendered import SURE_CONFIDENCE, Pixels, Raster, Word
from layout.page.straightening import rotation_matrix, warp_lines, warp_page
from layout.page.text_lines import TextLine
from workers.render.ocr import tesseract
from workers.render.ocr.detection import detect_lines
from workers.render.ocr.networks import recognise
from workers.render.sizing import SMALL_LETTER, USUAL_PIXELS

MIN_LAYER_SHARE = 0.4  # of a page's strokes: with fewer in its text layer, that may be only a stamp on a scan
MANY_WORDS = 100
PREVIEW_PIXELS = 600_000  # in which the detector looks for the direction of a page's lines
MIN_PREVIEW_SCALE = 0.35  # at 70 dpi it still finds 8 pt type
SAMPLES = 5  # lines, for each way up
SYMMETRIC = "0OoxXzZsSNHIl18一二三十口日中"  # these read as well when turned
MAX_CHANCE_DENSITY = 0.6  # legible letters to a square, which a script that OCR lacks may give any way up
MAX_DENSITY = 1.4  # legible letters to a square: a way up that gives this many is not bettered
MIN_LEGIBLE = 4  # characters
MIN_FOREIGN_LENGTH = 15  # squares of writing, from which Tesseract can tell which way is up
LINE_HEIGHT = 2.1  # of a detected line, in letters
MAX_ZOOM = 3


def is_scan(page: Raster) -> bool:
    """Returns whether most of the page's writing is only in its pixels, and not in a text layer."""
    if page.textless is None or not page.words:
        return True
    if len(page.words) >= MANY_WORDS:
        return False
    strokes = (
        cv2.morphologyEx(to_grey(page.textless), cv2.MORPH_BLACKHAT, np.ones((9, 9), np.uint8)) > 2 * MIN_INK_CONTRAST
    )
    layer_ink = sum(word.ink for word in page.words)
    return bool(layer_ink < MIN_LAYER_SHARE * (layer_ink + strokes.sum()) and page.frame.has_scan)


def make_upright(page: Raster, is_scan: bool) -> Raster:
    if not is_scan:
        return warp_page(page, rotation_matrix(_main_text_angle(page.words)))
    grey = to_grey(page.image)
    lines = detect_lines(grey, min(1, max(MIN_PREVIEW_SCALE, math.sqrt(PREVIEW_PIXELS / grey.size))))
    if not page.words and (corners := paper.sheet_corners(page.image, lines)) is not None:
        matrix = straightening.perspective_matrix(corners)
        far = cv2.perspectiveTransform(corners[None], matrix)[0, 2]
        page, lines = _warp(page, lines, matrix, far)
    if page.textless is None:
        page = replace(page, image=paper.even_out_light(page.image))
    page, lines = _warp(page, lines, rotation_matrix(90 * _best_quarter_turns(to_grey(page.image), lines)))
    angle = straightening.skew_angle(to_grey(page.image), straightening.median_angle(lines))
    zoom = _zoom(page, lines)
    page, lines = _warp(page, lines, np.diag([zoom, zoom, 1]) @ rotation_matrix(angle))
    return straightening.dewarp(page, lines)


def _warp(
    page: Raster, lines: list[TextLine], matrix: np.ndarray, far: np.ndarray | None = None
) -> tuple[Raster, list[TextLine]]:
    result = warp_page(page, matrix, None if far is None else Box(0, 0, *far).grown(-4, -4))
    return result, warp_lines(lines, np.linalg.inv(result.frame.from_pixels) @ page.frame.from_pixels)


def _main_text_angle(words: Sequence[Word]) -> int:
    letters = Counter[int]()
    for word in words:
        letters[0 if word.style.vertical else round(word.angle / 90) % 4] += sum(map(str.isalnum, word.text))
    return 90 * max(range(4), key=lambda quarters: letters[quarters])


def _best_quarter_turns(grey: Pixels, lines: Sequence[TextLine]) -> int:
    """Returns the quarter turns after which OCR is sure of the most characters. If it reads few, Tesseract says."""
    across = [line for line in lines if line.height <= line.length]
    down = [line.turned(1) for line in lines if line.height > line.length]
    ways = [(0, across), (2, [line.turned(2) for line in across]), (1, down), (3, [line.turned(2) for line in down])]
    best, best_score, is_legible = 0, float(MIN_LEGIBLE), False
    for quarters, turned in ways:
        room = sum(line.length / line.height for line in turned)  # in squares, each of which holds a few letters
        if room * MAX_DENSITY > best_score:
            density = _legible_density(grey, turned)
            is_legible |= density > MAX_CHANCE_DENSITY
            if room * density > best_score and (density > MAX_CHANCE_DENSITY or not quarters):
                best, best_score = quarters, 1.2 * room * density
    length = sum(max(line.length / line.height, line.height / line.length) for line in lines)
    return best if is_legible or length < MIN_FOREIGN_LENGTH else tesseract.quarter_turns(grey)


def _legible_density(grey: Pixels, lines: list[TextLine]) -> float:
    """Returns how many letters OCR is sure of in a sample of the lines, for each square of their height."""
    samples = sorted(lines, key=lambda line: abs(line.length / line.height - 6))[:SAMPLES]
    read = [char for line in samples for char in recognise(line.crop(grey), is_draft=True) if char.text.isalnum()]
    legible = sum(-1 if char.confidence < SURE_CONFIDENCE else char.text not in SYMMETRIC for char in read)
    return legible / sum(line.length / line.height for line in samples)


def _zoom(page: Raster, lines: Sequence[TextLine]) -> float:
    """Returns the factor by which small type must be enlarged so that its letters come apart, or 1."""
    letter = float(np.median([min(line.height, line.length) for line in lines])) / LINE_HEIGHT if lines else math.inf
    zoom = min(SMALL_LETTER / letter, MAX_ZOOM, math.sqrt(USUAL_PIXELS / (page.image.size / 3)))
    return zoom if zoom > 1.3 else 1
