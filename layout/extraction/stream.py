"""JSON, parsed as it arrives. What is closed can be had at any moment, and nothing torn is ever in it."""

import json
import math
import re
from dataclasses import dataclass
from typing import Any

DEEPEST = 64
LONGEST_LITERAL = 64  # characters of a number
_FENCE = "```json"
_LITERAL = re.compile(r"[\w.+-]")


class Malformed(Exception):
    pass


@dataclass
class Frame:
    value: dict[str, Any] | list[Any]
    key: str | None = None  # of the member being written
    start: int = 0  # where the member being written begins


@dataclass(frozen=True)
class Closed:
    """An array's item, just ended."""

    array: list[Any]
    item: Any
    text: str


class JsonStream:
    def __init__(self) -> None:
        self.value: Any = None  # containers that are still open are in it too
        self.is_done = False
        self.frames: list[Frame] = []
        self.string: list[str] | None = None  # the characters of the one being written
        self._text: list[str] = []  # with no space between tokens
        self._literal = self._fence = ""
        self._is_escaped = False
        self._expected = "value"

    def push(self, text: str) -> list[Closed]:
        """Raises `Malformed`. Whatever follows the end of the value is passed over."""
        closed: list[Closed] = []
        for character in text:
            if not self.is_done:
                self._take(character, closed)
        return closed

    def finish(self) -> None:
        """A bare number has nothing else to end it."""
        if not self.frames and self.string is None:
            self.push(" ")

    def written(self, frame: Frame) -> str:
        """The frame's open member, so far."""
        return "".join(self._text[frame.start :])

    def whole_part(self) -> Any:
        """The value, less the item that was cut short. No more can be pushed."""
        for frame, _ in zip(self.frames, self.frames[1:], strict=False):
            if isinstance(frame.value, list):
                frame.value.pop()
                break
        return self.value

    @property
    def open_path(self) -> tuple[str, ...]:
        """The keys that lead to where it stands, as far as the first array."""
        keys = [frame.key for frame in self.frames] + [None]
        return tuple(str(key) for key in keys[: keys.index(None)])

    def _take(self, character: str, closed: list[Closed]) -> None:
        if self.string is not None:
            return self._in_string(self.string, character, closed)
        if self._literal and not _LITERAL.match(character):
            literal, self._literal = self._literal, ""
            self._add(_loaded(literal), closed)
        if character.isspace() or character == "\ufeff" or self.is_done or self._is_fence(character):
            return None
        self._text.append(character)
        if not self._literal:
            return self._begin(character, closed)
        self._literal += character
        if len(self._literal) > LONGEST_LITERAL:
            raise Malformed
        return None

    def _is_fence(self, character: str) -> bool:
        is_fence = not self._text and _FENCE.startswith(self._fence + character.lower())
        self._fence += character.lower() if is_fence else ""
        return is_fence

    def _in_string(self, string: list[str], character: str, closed: list[Closed]) -> None:
        self._text.append(character)
        if character != '"' or self._is_escaped:
            self._is_escaped = character == "\\" and not self._is_escaped
            return string.append(character)
        text, self.string = _loaded(f'"{"".join(string)}"').encode(errors="replace").decode(), None
        if "key" not in self._expected:
            return self._add(text, closed)
        if text in self.frames[-1].value:
            raise Malformed
        self.frames[-1].key, self._expected = text, ":"
        return None

    def _begin(self, character: str, closed: list[Closed]) -> None:
        expected, frame = self._expected, self.frames[-1] if self.frames else None
        in_list = bool(frame and isinstance(frame.value, list))
        if character == '"' and ("key" in expected or "value" in expected):
            self.string = []
        elif character in "{[" and "value" in expected and len(self.frames) < DEEPEST:
            opened = Frame({} if character == "{" else [], start=len(self._text))
            self._attach(opened.value)
            self.frames.append(opened)
            self._expected = "key or end" if character == "{" else "value or end"
        elif character == "}]"[in_list] and "end" in expected:
            self._ended(self.frames.pop().value, closed)
        elif character == ":" == expected:
            self._expected = "value"
        elif frame and character == "," and "," in expected:
            frame.start, self._expected = len(self._text), "value" if in_list else "key"
        elif character in "-0123456789tfn" and "value" in expected:
            self._literal = character
        else:
            raise Malformed

    def _add(self, value: Any, closed: list[Closed]) -> None:
        self._attach(value)
        self._ended(value, closed)

    def _attach(self, value: Any) -> None:
        if not self.frames:
            self.value = value
        elif isinstance(into := self.frames[-1].value, list):
            into.append(value)
        else:
            into[str(self.frames[-1].key)] = value

    def _ended(self, value: Any, closed: list[Closed]) -> None:
        self.is_done, self._expected = not self.frames, ", or end"
        if self.frames:
            frame = self.frames[-1]
            frame.key = None
            if isinstance(frame.value, list):
                closed.append(Closed(frame.value, value, self.written(frame)))


def _loaded(literal: str) -> Any:
    try:
        value = json.loads(literal, strict=False)
    except ValueError:
        raise Malformed from None
    if isinstance(value, float) and not math.isfinite(value):
        raise Malformed
    return value
