"""Checks a figure that OCR has read against its ink, and against further readings."""

import re
import unicodedata
from dataclasses import replace

import numpy as np

from layout.boxes import Box
from layout.page.line_ink import LineInk, is_dash, letters_box
from layout.page.rendered import SURE_CONFIDENCE, Pixels, Word
from layout.text.numbers import CURRENCY_SIGNS
from workers.render.ocr.characters import DASHES, resolve_look_alikes
from workers.render.ocr.networks import Character, recognise

CERTAIN_CONFIDENCE = 0.98  # of the least sure character: a figure above this is read only once
MIN_CONFIRMED = 0.8  # the confidence that will do for a figure that is read the same way again
MAX_DIGIT_CHANCE = 0.05  # of a letter or a symbol beside a figure, for it to be no part of the figure
MIN_LEGIBLE = 0.5
# No amount is written like 4.484.83.
_IMPOSSIBLE = re.compile(r"(?<![\d.,])\d{1,3}([.,])\d{3}\1\d\d(?![\d.,])|\d[.,]{2}\d|\d[.,]\d{4,}[.,]\d\d$|[¼-¾]\d")
_FIGURE = re.compile(r"[-(]?\d+(?:[.,:/-]\d+)*[-)%]?|(?<=\d)a|a(?=\d)")  # with each letter as an a
_LETTER = re.compile(r"[^\W\d_]|×")
_FUSED_FRACTION = re.compile(r"(?<![\d/])\d+\d/([2-8]|16|32|64)(?![\d/A-Z])")
_SWAPPED = str.maketrans(".,", ",.")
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

    def support(reading: _FigureReading) -> tuple[bool, float, float]:
        alike = [other for other in readings if other.shape == reading.shape]
        same = [other for other in alike if other.figure == reading.figure]
        return not reading.is_suspect, sum(r.confidence for r in alike), sum(r.confidence for r in same)

    best = max(readings, key=lambda reading: (*support(reading), "_" not in reading.text, reading is readings[0]))
    confidence = max(reading.confidence for reading in readings if reading.figure == best.figure)
    if not best.text or (not word.text and (confidence < MIN_LEGIBLE or best.skipped)):
        return word
    unsure, other = _doubt(best, readings)
    return replace(word, text=best.text, source="ocr", confidence=confidence, unsure=unsure, other_text=other)


def _doubt(best: "_FigureReading", readings: list["_FigureReading"]) -> tuple[bool, str | None]:
    """Returns whether the best reading is unsure, and what else it could be.

    If only a comma or a point is in doubt, the other text differs in no more, so that the page's amounts can decide.
    """
    same = [reading for reading in readings if reading.digits == best.digits]
    agreeing = [reading for reading in same if reading.figure == best.figure]
    rivals = [reading for reading in readings if reading not in same and reading.digits and not reading.is_suspect]
    if len(agreeing) > 1 and not _LETTER.search(best.text):
        rivals = [reading for reading in rivals if not _is_misspelling(reading.text, best.text)]
    rival = max(rivals, key=lambda reading: reading.confidence, default=None)
    needed = MIN_CONFIRMED if len(same) > 1 else CERTAIN_CONFIDENCE
    if not best.digits:  # a word after all, unless it was also read as nothing but a number
        is_number = rival is not None and len(rival.digits) > 1 and not _LETTER.search(rival.text)
        return is_number, rival.text if rival and is_number else None
    is_contested = rival is not None and rival.confidence > MIN_CONFIRMED
    if best.is_suspect or is_contested or max(reading.digit_confidence for reading in same) < needed:
        return True, rival.text if rival else None
    others = [other for other in same if other not in agreeing and not other.is_suspect]
    if sum(reading.shape == best.shape for reading in same) > 1:  # against two readings, a dropped point is no rival
        others = [other for other in others if len(other.shape) >= len(best.shape)]
    if len(agreeing) > 1:  # nor is a colon for a point, or a point for a colon
        others = [other for other in others if other.shape != best.shape or ":" not in other.text + best.text]
    if strong := [other for other in others if other.confidence > MIN_CONFIRMED]:
        return True, strong[0].text
    is_faint = max(reading.separator_confidence for reading in agreeing) < MIN_CONFIRMED
    return is_faint, best.text.translate(_SWAPPED) if is_faint else None


def _is_misspelling(text: str, figure: str) -> bool:
    """Returns whether `text` is the figure with letters for some of its characters, and so is no other number."""
    return len(text) == len(figure) and all(a == b or a.isalpha() for a, b in zip(text, figure, strict=True))


class _FigureReading:
    def __init__(self, characters: list[Character], ink: LineInk, box: Box) -> None:
        blobs = ink.within(box.x0, box.x1)
        self.text = _restore_minus(characters, blobs)
        self.figure = _FIGURE.findall(_LETTER.sub("a", self.text.translate(_PLAIN)))
        self.shape = re.sub("[,:]", ".", "".join(self.figure))  # with every separator as a point
        self.digits = self.shape.replace(".", "")  # with their signs
        digits = [n for n, char in enumerate(characters) if char.text.isdecimal()]
        counted = characters[max(0, digits[0] - 1) : digits[-1] + 2] if digits else characters
        while len(counted) > 1 and counted[-1].text in ".,:;'\"":
            counted = counted[:-1]
        chances = [_confidence(char) if digits else char.confidence for char in counted if char.text not in ".,"]
        self.digit_confidence = min(chances, default=0.0)
        self.separator_confidence = min((char.confidence for char in counted if char.text in ".,"), default=1.0)
        self.confidence = min(self.digit_confidence, self.separator_confidence)
        self.skipped = count_skipped(ink, box, characters)
        is_fraction = bool(_FUSED_FRACTION.search(self.text)) and _has_small_digits(blobs)
        lacks_point = _lacks_point(characters, blobs)
        is_impossible = not self.text or bool(_IMPOSSIBLE.search(self.text))
        self.is_suspect = bool(self.skipped) or is_impossible or is_fraction or lacks_point


def _confidence(character: Character) -> float:
    """Returns OCR's confidence in a character of a figure. Of a letter or a symbol it asks only that it is no digit."""
    if character.text.isdecimal() or character.text in "()" + DASHES:
        return character.confidence
    as_figure = sum(chance for rival, chance in character.rivals.items() if rival.isdecimal() or rival in DASHES)
    return max(character.confidence, SURE_CONFIDENCE * (as_figure < MAX_DIGIT_CHANCE))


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


def _lacks_point(characters: list[Character], blobs: list[Box]) -> bool:
    """Returns whether the ink has a point that the text lacks. In broken type, only one before the cents counts."""
    text, points = "".join(char.text for char in characters).rstrip(".,"), _find_points(blobs)
    written = sum(map(text.count, ".,:;_"))
    if len(blobs) - len(points) <= len(text) - written:
        return len(points) > written and sum(map(str.isdecimal, text)) > 1
    sides = ([char.x > point.cx for char in characters if char.text.isdecimal()] for point in points)
    return not (written or "/" in text) and any(sum(after) == 2 and 2 < len(after) < 7 for after in sides)


def _find_points(blobs: list[Box]) -> list[Box]:
    """Returns the points and commas that stand on the baseline between a figure's digits."""
    if len(blobs) < 3:
        return []
    digits = letters_box(blobs)
    inner = [blob for blob in blobs if digits.x0 < blob.cx < digits.x1 and blob.y0 > digits.cy]
    inner = [blob for blob in inner if blob.y1 > digits.y1 - 0.12 * digits.height]  # a hyphen stands higher
    apart = [blob for blob in inner if sum(blob.x_overlap(other) > 0 for other in blobs) == 1]
    return [blob for blob in apart if 0.12 < min(blob.width, blob.height) / digits.height < 0.35]


def _has_small_digits(blobs: list[Box]) -> bool:
    """Returns whether a figure has small, raised digits, as 1¼ has, which is read as 11/4."""
    tall = (blob for blob in blobs if blob.height > 0.4 * blobs[0].height)
    return len(blobs) > 1 and any(blob.y1 < blobs[0].y1 - 0.3 * blobs[0].height for blob in tall)


def _restore_minus(characters: list[Character], blobs: list[Box]) -> str:
    """Restores a minus that the ink shows at either end, which the recogniser often drops."""
    text = "".join(char.text for char in characters)
    if len(blobs) < 2 or not text:
        return text
    letters = letters_box(blobs)

    def is_minus(blob: Box, digit: Character) -> bool:
        gap = -blob.x_overlap(letters)
        is_apart = gap > 0.12 * letters.height or abs(blob.cx - digit.x) > 0.4 * letters.height  # not a broken 4's bar
        return is_dash(blob, letters) and gap >= 0 and is_apart

    starts_amount = text[0].isdigit() or text[0] in CURRENCY_SIGNS
    before = starts_amount and is_minus(blobs[0], characters[0])
    after = text[-1].isdigit() and is_minus(blobs[-1], characters[-1])
    return "-" * before + text + "-" * after
