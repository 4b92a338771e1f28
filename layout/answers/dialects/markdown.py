"""Parses an answer in Markdown or HTML, and strips the YAML front matter or JSON object that olmOCR puts round it."""

import re
from typing import Literal

from layout.answers.dialects.events import Event
from layout.answers.dialects.json_text import JsonScanner
from layout.answers.dialects.markup import SCALE, MarkupParser

MAX_PREFIX_LENGTH = 100  # characters held back until an answer's format is known

_FENCE = r"\s*(?:```\w*\s+)?"
_UNDECIDED = re.compile(rf'\s*`{{1,3}}\w*|{_FENCE}(?:-{{1,3}}|---\s+[a-z_]*|\{{\s*(?:"[a-z_]*)?)?')
_YAML = re.compile(rf"{_FENCE}---\s*\n[a-z_]+:")
_JSON = re.compile(rf'{_FENCE}\{{\s*"(?:natural_text|primary_language|is_[a-z_]+|rotation_correction)"')
_YAML_LINE = re.compile(r"[a-z_]*|[a-z_]+:.*|-{1,3}\s*|\s.*")


class MarkdownParser:
    def __init__(self, scale: tuple[int, int] = SCALE) -> None:
        self._markup, self._json = MarkupParser(scale), JsonScanner()
        self._state: Literal["start", "yaml", "json", "text"] = "start"
        self._held = ""
        self._in_string = False

    @property
    def is_aside(self) -> bool:
        return self._state == "yaml" or (self._state == "json" and not self._in_string) or self._markup.is_aside

    def push(self, text: str) -> list[Event]:
        return self._markup.push(text if self._state == "text" else "".join(map(self._unwrap, text)))

    def finish(self) -> list[Event]:
        if self._in_string:
            return []  # it broke off, so its last element stays open
        return [*self._markup.push(self._held if self._state == "start" else ""), *self._markup.finish()]

    def _unwrap(self, character: str) -> str:
        if self._state == "text":
            return character
        if self._state == "json":
            tokens = [token for token in self._json.step(character) if token.key == "natural_text"]
            self._in_string = tokens[-1].role == "text" if tokens else self._in_string
            return "".join(token.text for token in tokens if token.role == "text")
        return self._in_yaml(character) if self._state == "yaml" else self._at_start(character)

    def _at_start(self, character: str) -> str:
        held, self._held = self._held + character, ""
        if _YAML.fullmatch(held):
            self._state, self._held = "yaml", held.rpartition("\n")[2]
        elif _JSON.fullmatch(held):
            self._state = "json"
            return "".join(map(self._unwrap, held))
        elif len(held) < MAX_PREFIX_LENGTH and _UNDECIDED.fullmatch(held):
            self._held = held
        else:
            self._state = "text"
            return held
        return ""

    def _in_yaml(self, character: str) -> str:
        line, self._held = self._held, ""
        if character == "\n":
            self._state = "text" if line.startswith("---") else "yaml"
        elif _YAML_LINE.fullmatch(line + character) and (":" in line or len(line) < MAX_PREFIX_LENGTH):
            self._held = (line + character)[: MAX_PREFIX_LENGTH + 1]
        else:  # the front matter was never closed
            self._state = "text"
            return line + character
        return ""
