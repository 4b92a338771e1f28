"""From the order in which things stand on a line to the order in which they are read."""

import re
import unicodedata
from collections.abc import Callable, Sequence
from typing import TypeVar

T = TypeVar("T")

_RIGHT_TO_LEFT = re.compile("[\u0590-\u08ff\ufb1d-\ufdff\ufe70-\ufefc]")
_NUMBER = re.compile(r"[-+]?\d+(?:[.,:/-]\d+)*%?")


def has_right_to_left(text: str) -> bool:
    return bool(_RIGHT_TO_LEFT.search(text))


def is_right_to_left(text: str) -> bool:
    directions = [unicodedata.bidirectional(character) for character in text] if has_right_to_left(text) else []
    return directions.count("R") + directions.count("AL") > directions.count("L")


def as_read(line: Sequence[T], text: Callable[[T], str]) -> list[T]:
    """`line` is from the left. A run in the other script keeps its own direction, with the numbers inside it."""
    whole = "".join(map(text, line))
    if not has_right_to_left(whole):
        return list(line)
    backwards = is_right_to_left(whole)
    ordered = list(line[::-1] if backwards else line)
    start = last = None
    for index, item in enumerate([*map(text, ordered), None]):
        has_letters = item is not None and any(map(str.isalpha, item))
        if has_letters and is_right_to_left(item or "") != backwards:
            start, last = index if start is None else start, index
        elif (has_letters or item is None) and start is not None and last is not None:
            ordered[start : last + 1] = ordered[start : last + 1][::-1]
            start = last = None
    return ordered


def spelt(letters: Sequence[str]) -> str:
    """A word from its letters as they stand from the left, with Arabic's presentation forms made plain."""
    if not has_right_to_left(text := "".join(letters)):
        return text
    shape = "".join(letter[0] for letter in letters)
    runs = re.finditer(rf"{_NUMBER.pattern}|[A-Za-z]+|.", shape, re.S)
    return unicodedata.normalize("NFKC", "".join(["".join(letters[slice(*run.span())]) for run in runs][::-1]))
