"""What a value is called on the page, and how like a field's name that is."""

import re

from layout.extraction.shapes import Shape
from layout.extraction.values import Value
from layout.extraction.words import name_words

LABEL_WORDS = 4  # before a value in a paragraph
DESCRIPTION_WEIGHT = 0.25
_TICK = re.compile("[☒☑☐✓✔]")


def likeness(shape: Shape, value: Value) -> float:
    """0 if no word of the field is in any label of the value."""
    return max((resemblance(shape, label) for label in _labels(value)), default=0)


def resemblance(shape: Shape, label: str) -> float:
    said = name_words(label)
    named = max(_overlap(said, name_words(name)) for name in (shape.name, shape.title))
    return named + DESCRIPTION_WEIGHT * _overlap(said, name_words(shape.description))


def _labels(value: Value) -> list[str]:
    spot, text = value.spot, value.spot.text
    before = _TICK.split(text[: value.start])[-1]
    if _TICK.match(text) and _TICK.match(text, value.start) and not value.is_whole:  # boxes come before their labels
        return [_TICK.split(text[value.start + 1 :])[0]]
    labels = [before if isinstance(value.value, bool) else " ".join(before.split()[-LABEL_WORDS:])]
    if grid := spot.row.grid:
        left = [other.text for col, other in spot.row.cells.items() if col < spot.col]
        right = [
            other.text for col, other in spot.row.cells.items() if col > spot.col and isinstance(value.value, bool)
        ]
        labels += [grid.headers[spot.col], *left[:1], *left[-1:], *right[:1]]
    return labels


def _overlap(a: set[str], b: set[str]) -> float:
    return len(a & b) / len(a | b) if a and b else 0
