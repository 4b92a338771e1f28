"""Converts right-to-left text from visual order to logical (reading) order."""

import re
import unicodedata
from collections.abc import Callable, Sequence
from typing import TypeVar

T = TypeVar("T")

_RIGHT_TO_LEFT = re.compile("[\u0590-\u08ff\ufb1d-\ufdff\ufe70-\ufefc]")
_NUMBER = re.compile("[-+−]?\\d+(?:[.,:/\u060c\u066b\u066c-]\\d+)*[%\u066a]?")  # with Arabic's separators
_MIRRORED = str.maketrans("()[]«»", ")(][»«")
_OUTWARD_BRACKET = re.compile(r"^[^(\[«]*[)\]»]\w|\w[(\[«][^\w)\]»]*$")


def has_right_to_left(text: str) -> bool:
    return bool(_RIGHT_TO_LEFT.search(text))


def is_right_to_left(text: str) -> bool:
    directions = [unicodedata.bidirectional(character) for character in text] if has_right_to_left(text) else []
    return directions.count("R") + directions.count("AL") > directions.count("L")


def in_logical_order(line: Sequence[T], text: Callable[[T], str]) -> list[T]:
    """Reorders a line that is given from the left. A run in the other script keeps its direction, and its numbers."""
    line_text = "".join(map(text, line))
    if not has_right_to_left(line_text):
        return list(line)
    backwards = is_right_to_left(line_text)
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


def word_from_letters(letters: Sequence[str], is_line_backwards: bool = False) -> str:
    """Joins letters that are given from the left into a word, and makes Arabic's presentation forms plain.

    In a line that runs from the right, the full stop after a figure is at its left, where it would be a decimal point.
    """
    if not has_right_to_left(text := "".join(letters)):
        rest = text.lstrip(".,:;!?%")
        return _with_brackets_inward(rest + text.removesuffix(rest)[::-1]) if is_line_backwards else text
    shape = "".join(letter[0] for letter in letters)
    runs = re.finditer(rf"{_NUMBER.pattern}|[A-Za-z]+|.", shape, re.S)
    text = "".join(["".join(letters[slice(*run.span())]) for run in runs][::-1])
    return _with_brackets_inward(unicodedata.normalize("NFKC", text))


def _with_brackets_inward(text: str) -> str:
    """Turns a word's brackets to face it. Some PDFs code a mirrored bracket by its shape, and others by its meaning."""
    return text.translate(_MIRRORED) if _OUTWARD_BRACKET.search(text) else text
