"""Parses Markdown's blocks by how each line starts: paragraphs, headings, lists, display formulas and pipe tables."""

import re
from typing import Literal

from layout.answers.dialects.events import Close, Event, Open, Text
from layout.answers.dialects.formulas import DISPLAY_END, DISPLAY_START, unshield
from layout.answers.dialects.pipes import PipeRow
from layout.result import ElementKind

# Outside any tag all marks are Markdown's. In a `div` only the unmistakable ones are, and in a `p` none is.
Marks = Literal["all", "clear", "none"]

_UNDECIDED = re.compile(r"`{1,2}|```\w{0,12}|#{1,6}|[-*+>] ?|\d{1,3}[.)]?|([-*=_])\1{1,79} ?")
_FENCE = re.compile(r"```\w*\s")
_RULE = re.compile(r"([-*=_])\1{2,} ?\n")
_HEADINGS = {"all": re.compile(r"#{1,6} "), "clear": re.compile(r"#{2,6} ")}
_BULLETS = {"all": re.compile(r"[-*+] (.)"), "clear": re.compile(r"[-*+] ([^\W\d]|\*)")}
_NUMBERED = re.compile(r"\d{1,3}[.)] ")
_QUOTE = re.compile(r"> ([^\W\d]|\*)")  # `> 5` is a comparison
_CITATION = re.compile(r"\\\[(?:\d{0,4}|\d{1,4}\\\]?)")  # `\[12\]` is a pair of escaped brackets


class LineReader:
    """Reads the text between tags, a character at a time. Its elements have no boxes."""

    def __init__(self, marks: Marks = "all", is_one_block: bool = False, number: str = "") -> None:
        self._marks, self._is_one_block = marks, is_one_block  # a box holds paragraphs together
        self.number = number  # of an item in an HTML list, unless its text gives one
        self._start: str | None = ""  # of the line, until it is known what the line is
        self._open: ElementKind | None = None
        self._row: PipeRow | None = None
        self._after_formula = False

    @property
    def in_row(self) -> bool:
        return self._row is not None

    def push(self, text: str) -> list[Event]:
        return [event for character in text for event in self._step(character)]

    def finish(self) -> list[Event]:
        return [*self._step("\n"), *self._close()]

    def _step(self, character: str) -> list[Event]:
        if self._row:
            events = self._row.step(character)
            self._row = None if character == "\n" else self._row
            return events
        if self._start is not None:
            return self._line_start(self._start + character)
        if character == "\n":
            self._start = ""
            return self._close() if self._open in ("heading", "formula") else [Text("\n")]
        if self._after_formula and character.isalpha():
            return [*self._begin("text"), Text(character)]
        self._after_formula = (self._after_formula and character in " .,;") or (
            character == DISPLAY_END and self._open == "formula"
        )
        return [Text(character)]

    def _line_start(self, start: str) -> list[Event]:
        self._start = ""
        if start == "\n":
            return [] if self._is_one_block and self._open == "text" else self._close()
        if start.isspace():
            return []
        if _UNDECIDED.fullmatch(start):
            self._start = start
            return []
        if start[0] == DISPLAY_START:
            return self._display(start)
        if _FENCE.fullmatch(start) or (self._marks == "all" and _RULE.fullmatch(start)):
            return self._close()
        if start == "|":
            self._row = PipeRow()
            return [] if self._open == "table" else self._begin("table")
        kind, text = self._split_marker(start)
        events = self._begin(kind or "text") if kind or self._open in (None, "table") else []
        if self.number and not _NUMBERED.match(text):
            events.append(Text(self.number))
        self._start, self.number = "" if start.endswith("\n") else None, ""
        return [*events, Text(text)]

    def _display(self, start: str) -> list[Event]:
        text = unshield(start)
        is_citation = _CITATION.fullmatch(text)
        if text in ("", "\\") or (is_citation and not text.endswith("]")):
            self._start = start
            return []
        self._start = None
        if is_citation:
            return [*self._begin("text"), Text(text.replace("\\", ""))]
        return [*self._begin("formula"), Text(text)]

    def _split_marker(self, start: str) -> tuple[ElementKind | None, str]:
        """Returns the kind of element that a line's start begins, if any, and the part of it that is text."""
        if self._marks == "none":
            return None, start
        if _HEADINGS[self._marks].fullmatch(start):
            return "heading", ""
        if bullet := _BULLETS[self._marks].fullmatch(start):
            return "list_item", bullet[1]
        if self._marks == "all" and (quote := _QUOTE.fullmatch(start)):
            return None, quote[1]
        return "list_item" if _NUMBERED.fullmatch(start) else None, start

    def _begin(self, kind: ElementKind) -> list[Event]:
        events = self._close()
        self._open = kind
        return [*events, Open(kind)]

    def _close(self) -> list[Event]:
        was_open, self._open, self._after_formula = self._open, None, False
        return [Close()] if was_open else []
