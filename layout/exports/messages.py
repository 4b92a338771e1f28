"""The API's messages as a workbook shows them: with no JSON pointers, and no advice for programmers."""

import re

from layout.result import Extraction, Flag

_SENTENCE_END = re.compile(r"(?<=\.) ")
_FOR_PROGRAMMERS = re.compile(r"`|(?<!\S)--[a-z]|WHITEOUT_")


def place_in_data(pointer: str) -> str:
    """Returns a JSON pointer in words, such as "items, row 3, unit price"."""
    keys = (key.replace("~1", "/").replace("~0", "~") for key in pointer.split("/")[1:])
    return ", ".join(f"row {int(key) + 1}" if key.isdecimal() else key.replace("_", " ") for key in keys)


def in_words(flag: Flag) -> str:
    """Returns a flag's message after the place that it is about."""
    return f"{place_in_data(flag.pointer)}: {flag.detail}" if flag.pointer else flag.detail


def why_not_complete(extraction: Extraction | None) -> str:
    """Returns the message of an extraction's error, or nothing. A pointer at its start is put in words."""
    if not extraction or not extraction.error:
        return ""
    detail, pointer = extraction.error.detail, extraction.flags[0].pointer if extraction.flags else ""
    return place_in_data(pointer) + detail[len(pointer) :] if detail.startswith(f"{pointer}: ") else detail


def without_advice(message: str) -> str:
    """Returns the message less its last sentence, if that names a field, a flag or a setting."""
    *causes, last = _SENTENCE_END.split(message)
    return " ".join(causes) if causes and _FOR_PROGRAMMERS.search(last) else message
