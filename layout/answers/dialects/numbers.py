"""The numbers in a model's markup: boxes and spans."""

import re

from layout.boxes import Box

WIDEST_SPAN = 200

_NUMBER = re.compile(r"-?\d{1,6}(?:\.\d+)?")


def boxes(text: str, scale: tuple[int, int]) -> list[Box]:
    """In fractions of the image, whose far corner is at `scale`. None at all, unless the numbers come in fours."""
    numbers = [float(number) / scale[index % 2] for index, number in enumerate(_NUMBER.findall(text))]
    return [] if len(numbers) % 4 else [Box(*numbers[at : at + 4]) for at in range(0, len(numbers), 4)]


def box(text: str, scale: tuple[int, int]) -> Box | None:
    """The box round all that `text` gives."""
    if not (found := boxes(text, scale)):
        return None
    x0, y0, x1, y1 = zip(*found, strict=True)
    return Box(min(x0), min(y0), max(x1), max(y1))


def span(text: str) -> int:
    digits = re.match(r"\s*([0-9]{1,6})", text)
    return min(max(int(digits[1]), 1), WIDEST_SPAN) if digits else 1
