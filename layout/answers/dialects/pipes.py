"""Parses the rows of a Markdown pipe table."""

import re

from layout.answers.dialects.events import CellStart, Event, HeaderEnd, RowEnd, Text

_DIVIDER = re.compile(r"\s*(:?-{3,}:?|:-+:?|-+:)\s*")
MAX_HOLD = 200  # characters


class PipeRow:
    """Reads one row, a character at a time, from after its first pipe to the end of its line."""

    def __init__(self) -> None:
        self._held = ""
        self._is_filled = self._has_cells = False

    def step(self, character: str) -> list[Event]:
        held, self._held = self._held, ""
        escaped = character == "|" and held.endswith("\\")
        if character in "|\n" and not escaped:
            return self._end_cell(held, row_ends=character == "\n")
        held = held[:-1] + "|" if escaped else held + character
        may_divide = not self._is_filled and not held.strip(" \t:-")
        if (character == "\\" or may_divide) and len(held) < MAX_HOLD:
            self._held = held
            return []
        begun, self._is_filled, self._has_cells = self._is_filled, True, True
        return [Text(held)] if begun else [CellStart(), Text(held)]

    def _end_cell(self, held: str, row_ends: bool) -> list[Event]:
        events: list[Event] = []
        if self._is_filled:
            events.append(Text(held))
        elif _DIVIDER.fullmatch(held) and not self._has_cells:
            events.append(HeaderEnd())
        elif held.strip() or not row_ends:
            events += [CellStart(), Text(held)]
            self._has_cells = True
        self._is_filled = False
        return [*events, RowEnd()] if row_ends and self._has_cells else events
