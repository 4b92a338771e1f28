"""What a value is called on the page, and how like a field's name that is."""

import re
from dataclasses import replace

from layout.extraction.document import Document, Spot
from layout.extraction.schema_tree import Shape
from layout.extraction.values import Doubt, Value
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


def with_rival(document: Document, shape: Shape, value: Value) -> Value:
    """In doubt, if no label of it has the field's name, and something else has that very name for its label."""
    name, meant, grid = name_words(shape.name), name_words(shape.description), value.spot.row.grid
    labels = [name_words(label) for label in _labels(value)]
    if grid and grid.rows[1:] and (header := name_words(grid.headers[value.spot.col])) != name:
        labels.remove(header)  # one row's "Line total" is not the total
    if value.doubt or not name or any(name <= label or meant & label for label in labels):
        return value
    if spot := next((spot for spot in document.spots if _is_labelled(spot, name)), None):
        told = f"Page {spot.region.page} has a label with this field's name, and the value is from elsewhere."
        return replace(value, doubt=Doubt("other_label", told))
    return value


def _is_labelled(spot: Spot, name: set[str]) -> bool:
    """Whether it is that label with a cell to its right, or has it before a colon and more text."""
    if spot.row.grid and spot.col < max(spot.row.cells) and name_words(spot.text) == name:
        return True
    labels = (part.split() for part in spot.text.split(": ")[:-1])
    return any(name_words(" ".join(label[-len(name) :] if len(name) > 1 else label)) == name for label in labels)


def _labels(value: Value) -> list[str]:
    spot, text = value.spot, value.spot.text
    before = _TICK.split(text[: value.start])[-1]
    header = [spot.row.grid.headers[spot.col]] if spot.row.grid else []
    if _TICK.match(text) and _TICK.match(text, value.start) and not value.is_whole:  # boxes come before their labels
        return [_TICK.split(text[value.start + 1 :])[0], *header]
    tails = [" ".join(before.split()[-count:]) for count in range(1, LABEL_WORDS + 1)]
    labels = [before, *tails[1:]] if isinstance(value.value, bool) else tails
    left = [other.text for col, other in spot.row.cells.items() if col < spot.col]
    right = [other.text for col, other in spot.row.cells.items() if col > spot.col and isinstance(value.value, bool)]
    return [*labels, *header, *left[:1], *left[-1:], *right[:1]]


def _overlap(a: set[str], b: set[str]) -> float:
    return len(a & b) / len(a | b) if a and b else 0
