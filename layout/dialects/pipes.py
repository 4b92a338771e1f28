"""The Markdown that a model falls back on in place of HTML: fences, headings and pipe tables."""

import re
from typing import Literal

from layout.boxes import Box
from layout.dialects.events import Cell, Close, Event, HeaderEnd, Open, RowEnd, Text

_UNDECIDED = re.compile(r"[ \t]*(`{1,2}|```\w{0,12}|#{1,6})?")
_FENCE = re.compile(r"[ \t]*```\w*\s?")
_HEADING = re.compile(r"[ \t]*#{1,6} ")
_DIVIDER = re.compile(r"\s*(:?-{3,}:?|:-+:?|-+:)\s*")
LONGEST_HOLD = 200  # characters


class PipeReader:
    """Reads the text between tags, a character at a time."""

    def __init__(self, box: Box | None = None, headings: bool = True) -> None:
        self._box, self._headings = box, headings
        self._state: Literal["line", "text", "heading", "cell", "filled"] = "line"
        self._held = ""
        self._in_table = False
        self._row_has_cells = False

    def push(self, text: str) -> list[Event]:
        return [event for character in text for event in self._step(character)]

    def finish(self) -> list[Event]:
        return [*self._step("\n"), *self._leave_table()]

    def _step(self, character: str) -> list[Event]:
        if self._state == "line":
            return self._line_start(character)
        if self._state in ("cell", "filled"):
            return self._in_row(character)
        if character != "\n":
            return [Text(character)]
        ended, self._state = self._state, "line"
        return [Close() if ended == "heading" else Text("\n")]

    def _line_start(self, character: str) -> list[Event]:
        start, self._held = self._held + character, ""
        if _UNDECIDED.fullmatch(start):
            self._held = start.lstrip()
            return []
        if _FENCE.fullmatch(start):
            return self._leave_table()
        if start.isspace():  # a blank line ends a paragraph, unless a box holds it together
            return self._leave_table() or ([] if self._box else [Close()])
        if start.strip() == "|":
            opened, self._in_table, self._state = not self._in_table, True, "cell"
            return [Open("table", self._box)] if opened else []
        if self._headings and _HEADING.fullmatch(start):
            self._state = "heading"
            return [*self._leave_table(), Open("heading", self._box)]
        self._state = "line" if character == "\n" else "text"
        return [*self._leave_table(), Text(start)]

    def _in_row(self, character: str) -> list[Event]:
        held, self._held = self._held, ""
        escaped = character == "|" and held.endswith("\\")
        if character in "|\n" and not escaped:
            return self._end_cell(held, row_ends=character == "\n")
        held = held[:-1] + "|" if escaped else held + character
        if character == "\\" or (self._state == "cell" and not held.strip(" \t:-") and len(held) < LONGEST_HOLD):
            self._held = held
            return []
        begun, self._state, self._row_has_cells = self._state == "filled", "filled", True
        return [Text(held)] if begun else [Cell(), Text(held)]

    def _end_cell(self, held: str, row_ends: bool) -> list[Event]:
        events: list[Event] = []
        if self._state == "filled":
            events.append(Text(held))
        elif _DIVIDER.fullmatch(held) and not self._row_has_cells:
            events.append(HeaderEnd())
        elif held.strip() or not row_ends:
            events += [Cell(), Text(held)]
            self._row_has_cells = True
        self._state = "line" if row_ends else "cell"
        if row_ends and self._row_has_cells:
            events.append(RowEnd())
            self._row_has_cells = False
        return events

    def _leave_table(self) -> list[Event]:
        was_in, self._in_table = self._in_table, False
        return [Close()] if was_in else []
