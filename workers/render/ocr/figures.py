"""A figure that OCR has read, against its ink and against a second reading."""

import re
import unicodedata
from dataclasses import replace

import numpy as np

from layout.boxes import Box
from layout.page.line_ink import LineInk, is_dash, letters_box
from layout.page.rendered import Pixels, Word
from layout.text.numbers import CURRENCY_SIGNS
from workers.render.ocr.characters import DASHES, in_context
from workers.render.ocr.networks import Character, recognise

CERTAIN = 0.98  # of the least sure character: a figure above this is read only once
SETTLED = 0.8  # for a figure that is read the same way again
LEGIBLE = 0.5
_IMPOSSIBLE = re.compile(
    r"(?<![\d.,])\d{1,3}([.,])\d{3}\1\d\d(?![\d.,])|\d[.,]{2}\d|\d[.,]\d{4,}[.,]\d\d$|[¼-¾]\d"
)  # as 4.484.83
_FIGURE = re.compile(r"[-(]?\d+(?:[.,:/-]\d+)*[-)%]?|(?<=\d)[^\W\d]|[^\W\d](?=\d)")
_PLAIN = str.maketrans(DASHES, "-" * len(DASHES))


def passed_over(ink: LineInk, box: Box, characters: list[Character]) -> int:
    """How many letters of ink have no character near. The recogniser skips what it does not know."""
    xs = np.array([one.x for one in characters])
    is_wide = [one.text in "%mwMW@&" or unicodedata.east_asian_width(one.text) in "WF" for one in characters]
    reach = np.where(is_wide, 0.65, 0.25) * ink.height
    blobs = ink.within(box.x0, box.x1)
    letters = [blob for blob in blobs if _is_letter(blob, blobs, ink)]
    near = [int(((xs > blob.x0 - reach) & (xs < blob.x1 + reach)).sum()) for blob in letters]
    too_few = max(0, len(letters) - sum(one.text not in ".,-" for one in characters))
    joined = sum(max(0, int(blob.width / (1.4 * ink.height)) - n) for blob, n in zip(letters, near, strict=True))
    return max(min(near.count(0), too_few), joined)


def _is_letter(blob: Box, blobs: list[Box], ink: LineInk) -> bool:
    """As against a dot, half of a broken letter, or the emblem beside a name."""
    is_broken = blob.width < 0.5 * ink.height and sum(blob.x_overlap(other) >= -1 for other in blobs) > 1
    is_emblem = blob.height > 1.3 * ink.height or ink.mask[blob.pixels].mean() > 0.65
    return blob.height > 0.55 * ink.height and blob.width > 0.3 * ink.height and not (is_broken or is_emblem)


def is_skipped_again(ink: LineInk, box: Box) -> bool:
    """Whether a word lacks letters when it is read alone too, as one in a script that OCR lacks does."""
    return bool(_again(ink.cleaned, ink, box, 0.3, 1.3).skipped)


def settled(word: Word, ink: LineInk, box: Box, characters: list[Character]) -> Word:
    """`box` is the word's in the line's crop. A figure that further readings do not settle is marked unsure."""
    readings = _readings(_Reading(characters, ink, box), ink, box)

    def support(reading: _Reading) -> tuple[bool, float]:
        return not reading.is_odd, sum(other.confidence for other in readings if other.figure == reading.figure)

    best = max(readings, key=lambda reading: (*support(reading), reading is readings[0]))
    agreeing = [reading.confidence for reading in readings if reading.figure == best.figure]
    rivals = [reading for reading in readings if reading.figure != best.figure and not reading.is_odd]
    confidence = max(agreeing)
    if not best.text or (not word.text and (confidence < LEGIBLE or best.skipped)):
        return word
    rival = max(rivals, key=lambda reading: reading.confidence, default=None)
    is_settled = confidence >= (SETTLED if len(agreeing) > 1 else CERTAIN) and not (
        rival and rival.confidence > SETTLED
    )
    unsure = best.is_odd or not is_settled
    other = rival.text if rival and unsure else None
    return replace(word, text=best.text, source="ocr", confidence=confidence, unsure=unsure, other_text=other)


class _Reading:
    def __init__(self, characters: list[Character], ink: LineInk, box: Box) -> None:
        self.text = _with_signs("".join(one.text for one in characters), ink.within(box.x0, box.x1))
        self.figure = _FIGURE.findall(self.text.translate(_PLAIN))
        digits = [n for n, one in enumerate(characters) if one.text.isdecimal()]
        counted = characters[max(0, digits[0] - 1) : digits[-1] + 2] if digits else characters
        while len(counted) > 1 and counted[-1].text in ".,:;'\"":
            counted = counted[:-1]
        self.confidence = min((one.confidence for one in counted), default=0.0)
        self.skipped = passed_over(ink, box, characters)
        is_fraction = bool(re.search(r"\d\d/\d", self.text)) and _has_small_digits(ink.within(box.x0, box.x1))
        lacks_point = _points(ink.within(box.x0, box.x1)) > sum(map(self.text.rstrip(".,").count, ".,:;"))
        self.is_odd = bool(self.skipped or _IMPOSSIBLE.search(self.text)) or is_fraction or lacks_point or not self.text


def _readings(first: _Reading, ink: LineInk, box: Box) -> list[_Reading]:
    """A second if the first is unsure, and a third if the two differ."""
    readings = [first]
    if first.confidence < CERTAIN or first.is_odd:
        readings.append(_again(ink.cleaned, ink, box, 0.3, 1.3))
        if readings[1].figure != first.figure or first.is_odd:
            readings.append(_again(ink.image, ink, box, 0.15, 1.0))
    return readings


def _again(image: Pixels, ink: LineInk, box: Box, margin: float, stretch: float) -> _Reading:
    """The word alone, with another margin and at another width."""
    pad = round(margin * ink.height) + 1
    rows, columns = box.grown(1, 2).pixels
    crop = np.pad(image[rows, columns], pad, constant_values=int(ink.cleaned.max()))
    found = [one._replace(x=one.x + columns.start - pad) for one in recognise(crop, stretch) if one.text.strip()]
    return _Reading(in_context(found, ink, box), ink, box)


def _points(blobs: list[Box]) -> int:
    """How many points and commas stand on the baseline between a figure's digits."""
    if len(blobs) < 3:
        return 0
    digits = letters_box(blobs)
    inner = [blob for blob in blobs if digits.x0 < blob.cx < digits.x1 and blob.y0 > digits.cy]
    inner = [blob for blob in inner if blob.y1 > digits.y1 - 0.12 * digits.height]  # a hyphen stands higher
    apart = [blob for blob in inner if sum(blob.x_overlap(other) > 0 for other in blobs) == 1]
    return sum(0.12 < min(blob.width, blob.height) / digits.height < 0.35 for blob in apart)


def _has_small_digits(blobs: list[Box]) -> bool:
    """As 1¼ has, which is read as 11/4."""
    return len(blobs) > 1 and any(
        blob.y1 < blobs[0].y1 - 0.3 * blobs[0].height for blob in blobs if blob.height > 0.4 * blobs[0].height
    )


def _with_signs(text: str, blobs: list[Box]) -> str:
    """The recogniser often drops a minus at either end."""
    if len(blobs) < 2 or not text:
        return text
    letters = letters_box(blobs)
    before = (
        is_dash(blobs[0], letters) and blobs[0].x1 <= letters.x0 and (text[0].isdigit() or text[0] in CURRENCY_SIGNS)
    )
    after = is_dash(blobs[-1], letters) and blobs[-1].x0 >= letters.x1 and text[-1].isdigit()
    return "-" * before + text + "-" * after
