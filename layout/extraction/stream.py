"""Parses JSON as it arrives. The values that are complete can be had at any moment, and a partial one never."""

import json
import math
import re
from dataclasses import dataclass
from typing import Any

MAX_DEPTH = 64
MAX_LITERAL_CHARS = 64  # of a number
_FENCE = "```json"
_LITERAL = re.compile(r"[\w.+-]")


class MalformedJson(Exception):
    pass


@dataclass
class OpenContainer:
    value: dict[str, Any] | list[Any]
    key: str | None = None  # of the member being written
    start: int = 0  # where the member being written begins


@dataclass(frozen=True)
class ClosedItem:
    array: list[Any]
    item: Any
    text: str


class JsonStream:
    def __init__(self) -> None:
        self.value: Any = None  # containers that are still open are in it too
        self.is_done = False
        self.containers: list[OpenContainer] = []
        self.string: list[str] | None = None  # the characters of the one being written
        self._text: list[str] = []  # with no space between tokens
        self._literal = self._fence = ""
        self._is_escaped = False
        self._expected = "value"

    def push(self, text: str) -> list[ClosedItem]:
        """Parses text up to the value's end, and returns the array items that it closes. Raises `MalformedJson`."""
        closed: list[ClosedItem] = []
        for character in text:
            if not self.is_done:
                self._push_character(character, closed)
        return closed

    def finish(self) -> None:
        """Ends the stream, since a bare number has nothing else to end it."""
        if not self.containers and self.string is None:
            self.push(" ")

    def written(self, container: OpenContainer) -> str:
        """Returns the text of the container's open member, so far."""
        return "".join(self._text[container.start :])

    def complete_part(self) -> Any:
        """Returns the value, less the item that was cut short. No more can be pushed."""
        for container, _ in zip(self.containers, self.containers[1:], strict=False):
            if isinstance(container.value, list):
                container.value.pop()
                break
        return self.value

    @property
    def open_path(self) -> tuple[str, ...]:
        """Returns the keys that lead to the parser's position, as far as the first array."""
        keys = [container.key for container in self.containers] + [None]
        return tuple(str(key) for key in keys[: keys.index(None)])

    def _push_character(self, character: str, closed: list[ClosedItem]) -> None:
        if self.string is not None:
            return self._in_string(self.string, character, closed)
        if self._literal and not _LITERAL.match(character):
            literal, self._literal = self._literal, ""
            self._add(_parse_literal(literal), closed)
        if character.isspace() or character == "\ufeff" or self.is_done or self._is_fence(character):
            return None
        self._text.append(character)
        if not self._literal:
            return self._begin(character, closed)
        self._literal += character
        if len(self._literal) > MAX_LITERAL_CHARS:
            raise MalformedJson
        return None

    def _is_fence(self, character: str) -> bool:
        is_fence = not self._text and _FENCE.startswith(self._fence + character.lower())
        self._fence += character.lower() if is_fence else ""
        return is_fence

    def _in_string(self, string: list[str], character: str, closed: list[ClosedItem]) -> None:
        self._text.append(character)
        if character != '"' or self._is_escaped:
            self._is_escaped = character == "\\" and not self._is_escaped
            return string.append(character)
        text, self.string = _parse_literal(f'"{"".join(string)}"').encode(errors="replace").decode(), None
        if "key" not in self._expected:
            return self._add(text, closed)
        if text in self.containers[-1].value:
            raise MalformedJson
        self.containers[-1].key, self._expected = text, ":"
        return None

    def _begin(self, character: str, closed: list[ClosedItem]) -> None:
        expected, container = self._expected, self.containers[-1] if self.containers else None
        in_list = bool(container and isinstance(container.value, list))
        if character == '"' and ("key" in expected or "value" in expected):
            self.string = []
        elif character in "{[" and "value" in expected and len(self.containers) < MAX_DEPTH:
            opened = OpenContainer({} if character == "{" else [], start=len(self._text))
            self._attach(opened.value)
            self.containers.append(opened)
            self._expected = "key or end" if character == "{" else "value or end"
        elif character == "}]"[in_list] and "end" in expected:
            self._ended(self.containers.pop().value, closed)
        elif character == ":" == expected:
            self._expected = "value"
        elif container and character == "," and "," in expected:
            container.start, self._expected = len(self._text), "value" if in_list else "key"
        elif character in "-0123456789tfn" and "value" in expected:
            self._literal = character
        else:
            raise MalformedJson

    def _add(self, value: Any, closed: list[ClosedItem]) -> None:
        self._attach(value)
        self._ended(value, closed)

    def _attach(self, value: Any) -> None:
        if not self.containers:
            self.value = value
        elif isinstance(into := self.containers[-1].value, list):
            into.append(value)
        else:
            into[str(self.containers[-1].key)] = value

    def _ended(self, value: Any, closed: list[ClosedItem]) -> None:
        self.is_done, self._expected = not self.containers, ", or end"
        if self.containers:
            container = self.containers[-1]
            container.key = None
            if isinstance(container.value, list):
                closed.append(ClosedItem(container.value, value, self.written(container)))


def _parse_literal(literal: str) -> Any:
    try:
        value = json.loads(literal, strict=False)
    except ValueError:
        raise MalformedJson from None
    if isinstance(value, float) and not math.isfinite(value):
        raise MalformedJson
    return value
