"""Parses the boxes and cell spans in a model's markup."""

import re

from layout.boxes import Box, bounding_box

MAX_SPAN = 200

_NUMBER = re.compile(r"-?\d{1,6}(?:\.\d+)?")


def parse_boxes(text: str, scale: tuple[int, int]) -> list[Box]:
    """Returns boxes in fractions of the image, whose far corner is `scale`, or none unless the numbers are in fours."""
    numbers = [float(number) / scale[index % 2] for index, number in enumerate(_NUMBER.findall(text))]
    return [] if len(numbers) % 4 else [Box(*numbers[at : at + 4]) for at in range(0, len(numbers), 4)]


def parse_box(text: str, scale: tuple[int, int]) -> Box | None:
    """Returns the bounding box of all the boxes in `text`."""
    return bounding_box(found) if (found := parse_boxes(text, scale)) else None


def parse_span(text: str) -> int:
    digits = re.match(r"\s*([0-9]{1,6})", text)
    return min(max(int(digits[1]), 1), MAX_SPAN) if digits else 1
