"""Parses the inside of a LaTeX `tabular`."""

from layout.answers.dialects.commands import LAYOUT, SETTINGS, STYLES, TABULARS, Command
from layout.answers.dialects.events import CellStart, Close, Event, HeaderEnd, RowEnd, Text
from layout.answers.dialects.numbers import parse_span

MAX_HEADER_ROWS = 3


class Tabular:
    def __init__(self) -> None:
        self.depth = 1  # a tabular inside a cell is read as that cell's text
        self._braces = self._row = self._col = 0
        self._row_span = self._col_span = 1
        self._reach: dict[int, tuple[int, int]] = {}  # by column: a `\multirow`'s last row, and its first column
        self._in_cell = self._is_ruled = self._header_ends = False

    def step(self, token: Command | str) -> list[Event]:
        if isinstance(token, Command):
            return self._command(token)
        if token in ("{", "}"):
            self._braces = max(0, self._braces + (1 if token == "{" else -1))
            return []
        if token == "&" and self.depth == 1:
            return self._end_cell()
        return self._text(" " if token in ("~", "&") else token)

    def _command(self, command: Command) -> list[Event]:
        name, first = command.name, command.arguments[0] if command.arguments else ""
        if name in ("begin", "end") and first in TABULARS:
            self.depth += 1 if name == "begin" else -1
            return [] if self.depth else [*self._end_row(), Close()]
        if name in ("\\", "tabularnewline"):
            return self._text(" ") if self._braces or self.depth > 1 else self._end_row()
        if name == "multicolumn":
            self._col_span = parse_span(first)
        elif name == "multirow":
            self._row_span = parse_span(first)
        elif name in ("hline", "midrule") and self._row and not self._is_ruled:
            self._is_ruled, self._header_ends = True, self._row <= MAX_HEADER_ROWS
        elif name in LAYOUT:
            return self._text(" ")
        elif name not in STYLES and name not in SETTINGS:
            return self._text(command.source)
        return []

    def _text(self, text: str) -> list[Event]:
        if self._in_cell:
            return [Text(text)]
        return [*self._begin_cell(), Text(text)] if text.strip() else []

    def _begin_cell(self) -> list[Event]:
        events: list[Event] = [HeaderEnd()] if self._header_ends else []
        self._in_cell, self._header_ends = True, False
        columns = range(self._col, self._col + self._col_span)
        self._reach.update(dict.fromkeys(columns, (self._row + self._row_span - 1, self._col)))
        return [*events, CellStart(col_span=self._col_span)]

    def _end_cell(self) -> list[Event]:
        """Ends a cell. The empty cells under a multirow are joined to it."""
        events: list[Event] = []
        last_row, first_col = self._reach.get(self._col, (-1, 0))
        if not self._in_cell and last_row >= self._row:
            columns = range(self._col, self._col + self._col_span)
            events += [CellStart(join="up" if col == first_col else "both") for col in columns]
        elif not self._in_cell:
            events += self._begin_cell()
        self._col += self._col_span
        self._in_cell, self._row_span, self._col_span, self._braces = False, 1, 1, 0
        return events

    def _end_row(self) -> list[Event]:
        if not self._col and not self._in_cell:
            return []
        events = [*self._end_cell(), RowEnd()]
        self._row, self._col = self._row + 1, 0
        return events
