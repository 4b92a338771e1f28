"""Checks a figure that OCR has read against its ink, and against further readings."""

import re
import unicodedata
from dataclasses import replace

import numpy as np

from layout.boxes import Box
from layout.page.line_ink import LineInk, is_dash, letters_box
from layout.page.rendered import Pixels, Word
from layout.text.numbers import CURRENCY_SIGNS
from workers.render.ocr.characters import DASHES, resolve_look_alikes
from workers.render.ocr.networks import Character, recognise

CERTAIN_CONFIDENCE = 0.98  # of the least sure character: a figure above this is read only once
MIN_CONFIRMED = 0.8  # the confidence that will do for a figure that is read the same way again
MIN_LEGIBLE = 0.5
# No amount is written like 4.484.83.
_IMPOSSIBLE = re.compile(r"(?<![\d.,])\d{1,3}([.,])\d{3}\1\d\d(?![\d.,])|\d[.,]{2}\d|\d[.,]\d{4,}[.,]\d\d$|[¼-¾]\d")
_FIGURE = re.compile(r"[-(]?\d+(?:[.,:/-]\d+)*[-)%]?|(?<=\d)[^\W\d]|[^\W\d](?=\d)")
_PLAIN = str.maketrans(DASHES, "-" * len(DASHES))


def count_skipped(ink: LineInk, box: Box, characters: list[Character]) -> int:
    """Counts the letters of ink that have no character near. The recogniser skips what it does not know."""
    xs = np.array([char.x for char in characters])
    is_wide = [char.text in "%mwMW@&" or unicodedata.east_asian_width(char.text) in "WF" for char in characters]
    reach = np.where(is_wide, 0.65, 0.25) * ink.height
    blobs = ink.within(box.x0, box.x1)
    letters = [blob for blob in blobs if _is_letter(blob, blobs, ink)]
    near = [int(((xs > blob.x0 - reach) & (xs < blob.x1 + reach)).sum()) for blob in letters]
    too_few = max(0, len(letters) - sum(char.text not in ".,-" for char in characters))
    joined = sum(max(0, int(blob.width / (1.4 * ink.height)) - n) for blob, n in zip(letters, near, strict=True))
    return max(min(near.count(0), too_few), joined)


def _is_letter(blob: Box, blobs: list[Box], ink: LineInk) -> bool:
    """Returns whether a blob is a letter, and not a dot, half of a broken letter, or the emblem beside a name."""
    is_broken = blob.width < 0.5 * ink.height and sum(blob.x_overlap(other) >= -1 for other in blobs) > 1
    is_emblem = blob.height > 1.3 * ink.height or ink.mask[blob.pixels].mean() > 0.65
    return blob.height > 0.55 * ink.height and blob.width > 0.3 * ink.height and not (is_broken or is_emblem)


def is_skipped_again(ink: LineInk, box: Box) -> bool:
    """Returns whether a word lacks letters when it is read alone too, as one in a script that OCR lacks does."""
    return bool(_reread(ink.cleaned, ink, box, 0.3, 1.3).skipped)


def verify_figure(word: Word, ink: LineInk, box: Box, characters: list[Character]) -> Word:
    """Returns the word with its best reading, marked unsure unless that is confirmed. `box` is in the line's crop."""
    readings = _readings(_FigureReading(characters, ink, box), ink, box)

    def support(reading: _FigureReading) -> tuple[bool, float]:
        return not reading.is_suspect, sum(other.confidence for other in readings if other.figure == reading.figure)

    best = max(readings, key=lambda reading: (*support(reading), reading is readings[0]))
    agreeing = [reading.confidence for reading in readings if reading.figure == best.figure]
    rivals = [reading for reading in readings if reading.figure != best.figure and not reading.is_suspect]
    confidence = max(agreeing)
    if not best.text or (not word.text and (confidence < MIN_LEGIBLE or best.skipped)):
        return word
    rival = max(rivals, key=lambda reading: reading.confidence, default=None)
    is_confident = confidence >= (MIN_CONFIRMED if len(agreeing) > 1 else CERTAIN_CONFIDENCE)
    unsure = best.is_suspect or not is_confident or bool(rival and rival.confidence > MIN_CONFIRMED)
    other = rival.text if rival and unsure else None
    return replace(word, text=best.text, source="ocr", confidence=confidence, unsure=unsure, other_text=other)


class _FigureReading:
    def __init__(self, characters: list[Character], ink: LineInk, box: Box) -> None:
        blobs = ink.within(box.x0, box.x1)
        self.text = _restore_minus("".join(char.text for char in characters), blobs)
        self.figure = _FIGURE.findall(self.text.translate(_PLAIN))
        digits = [n for n, char in enumerate(characters) if char.text.isdecimal()]
        counted = characters[max(0, digits[0] - 1) : digits[-1] + 2] if digits else characters
        while len(counted) > 1 and counted[-1].text in ".,:;'\"":
            counted = counted[:-1]
        self.confidence = min((char.confidence for char in counted), default=0.0)
        self.skipped = count_skipped(ink, box, characters)
        is_fraction = bool(re.search(r"\d\d/\d", self.text)) and _has_small_digits(blobs)
        lacks_point = _count_separators(blobs) > sum(map(self.text.rstrip(".,").count, ".,:;"))
        is_impossible = not self.text or bool(_IMPOSSIBLE.search(self.text))
        self.is_suspect = bool(self.skipped) or is_impossible or is_fraction or lacks_point


def _readings(first: _FigureReading, ink: LineInk, box: Box) -> list[_FigureReading]:
    """Returns the first reading, with a second if it is unsure, and a third if those two differ."""
    readings = [first]
    if first.confidence < CERTAIN_CONFIDENCE or first.is_suspect:
        readings.append(_reread(ink.cleaned, ink, box, 0.3, 1.3))
        if readings[1].figure != first.figure or first.is_suspect:
            readings.append(_reread(ink.image, ink, box, 0.15, 1.0))
    return readings


def _reread(image: Pixels, ink: LineInk, box: Box, margin: float, stretch: float) -> _FigureReading:
    """Reads the word alone, with another margin and at another width."""
    pad = round(margin * ink.height) + 1
    rows, columns = box.grown(1, 2).pixels
    crop = np.pad(image[rows, columns], pad, constant_values=int(ink.cleaned.max()))
    chars = [char._replace(x=char.x + columns.start - pad) for char in recognise(crop, stretch) if char.text.strip()]
    return _FigureReading(resolve_look_alikes(chars, ink, box), ink, box)


def _count_separators(blobs: list[Box]) -> int:
    """Counts the points and commas that stand on the baseline between a figure's digits."""
    if len(blobs) < 3:
        return 0
    digits = letters_box(blobs)
    inner = [blob for blob in blobs if digits.x0 < blob.cx < digits.x1 and blob.y0 > digits.cy]
    inner = [blob for blob in inner if blob.y1 > digits.y1 - 0.12 * digits.height]  # a hyphen stands higher
    apart = [blob for blob in inner if sum(blob.x_overlap(other) > 0 for other in blobs) == 1]
    return sum(0.12 < min(blob.width, blob.height) / digits.height < 0.35 for blob in apart)


def _has_small_digits(blobs: list[Box]) -> bool:
    """Returns whether a figure has small, raised digits, as 1¼ has, which is read as 11/4."""
    tall = (blob for blob in blobs if blob.height > 0.4 * blobs[0].height)
    return len(blobs) > 1 and any(blob.y1 < blobs[0].y1 - 0.3 * blobs[0].height for blob in tall)


def _restore_minus(text: str, blobs: list[Box]) -> str:
    """Restores a minus that the ink shows at either end, which the recogniser often drops."""
    if len(blobs) < 2 or not text:
        return text
    letters = letters_box(blobs)
    starts_amount = text[0].isdigit() or text[0] in CURRENCY_SIGNS
    before = is_dash(blobs[0], letters) and blobs[0].x1 <= letters.x0 and starts_amount
    after = is_dash(blobs[-1], letters) and blobs[-1].x0 >= letters.x1 and text[-1].isdigit()
    return "-" * before + text + "-" * after
