"""Reads JSON as it streams, so that a string's text is seen before the string ends. It checks no syntax."""

import re
from typing import Literal, NamedTuple

MAX_KEY_LENGTH = 40

# `\b` and `\f` are left out: from a model they are LaTeX's `\beta` and `\frac`, with a backslash too few.
_ESCAPES = {'\\"': '"', "\\\\": "\\", "\\/": "/", "\\n": "\n", "\\t": "\t", "\\r": ""}
_UNFINISHED = re.compile(r"\\(?:u[0-9a-fA-F]{0,3})?")
_CODE = re.compile(r"\\u([0-9a-fA-F]{4})")


class JsonToken(NamedTuple):
    """A `text` token is part of a string, and a `bare` one of another value. `end` ends a string, `close` an object."""

    role: Literal["text", "bare", "end", "close"]
    key: str
    text: str = ""


class JsonScanner:
    def __init__(self) -> None:
        self._key = self._escape = ""
        self._high = 0  # the first of a surrogate pair
        self._lists = 0  # open in the current value
        self._in_string = self._in_value = False

    def step(self, character: str) -> list[JsonToken]:
        if self._in_string:
            return self._string(character)
        if character == '"':
            self._in_string, self._key = True, self._key if self._in_value else ""
        elif character in "{}" or (character == "," and not self._lists):
            self._in_value, self._lists = False, 0
            return [JsonToken("close", "")] if character == "}" else []
        elif character == ":":
            self._in_value = True
        elif self._in_value:
            self._lists = max(0, self._lists + (character == "[") - (character == "]"))
            return [JsonToken("bare", self._key, character)]
        return []

    def _string(self, character: str) -> list[JsonToken]:
        held, self._escape = self._escape + character, ""
        if held == '"':
            self._in_string = False
            return [JsonToken("end", self._key)] if self._in_value else []
        if _UNFINISHED.fullmatch(held):
            self._escape = held
            return []
        text = self._decoded(int(code[1], 16)) if (code := _CODE.fullmatch(held)) else _ESCAPES.get(held, held)
        if self._in_value:
            return [JsonToken("text", self._key, text)]
        self._key = (self._key + text)[:MAX_KEY_LENGTH]
        return []

    def _decoded(self, code: int) -> str:
        high, self._high = self._high, code if 0xD800 <= code < 0xDC00 else 0
        if 0xDC00 <= code < 0xE000:
            return chr(0x10000 + ((high - 0xD800) << 10) + code - 0xDC00) if high else ""
        return "" if self._high else chr(code)
