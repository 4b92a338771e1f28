"""Parses the text between tags, which is Markdown that may hold LaTeX tables."""

from layout.answers.dialects.commands import LAYOUT, SETTINGS, STYLES, TABULARS, Command, CommandScanner
from layout.answers.dialects.events import Event, Open
from layout.answers.dialects.lines import LineReader
from layout.answers.dialects.tabular import Tabular

_FLOATS = ("table", "table*")


class ProseReader:
    def __init__(self, lines: LineReader) -> None:
        self.lines = lines
        self._commands = CommandScanner()
        self._tabular: Tabular | None = None
        self._in_float = False

    @property
    def in_tabular(self) -> bool:
        return self._tabular is not None

    def push(self, text: str) -> list[Event]:
        return [event for character in text for token in self._commands.step(character) for event in self._step(token)]

    def finish(self) -> list[Event]:
        return [*self.push("\n"), *self.lines.finish()]

    def _step(self, token: Command | str) -> list[Event]:
        if self._tabular:
            events = self._tabular.step(token)
            self._tabular = self._tabular if self._tabular.depth else None
            return events
        if isinstance(token, str):
            return [] if self._in_float and token in "{}" else self.lines.push(token)
        environment = token.arguments[0] if token.name in ("begin", "end") and token.arguments else ""
        if token.name == "begin" and environment in TABULARS and not self.lines.in_row:
            self._tabular = Tabular()
            return [*self.lines.finish(), Open("table")]
        if environment in (*_FLOATS, "center"):
            self._in_float = token.name == "begin" if environment in _FLOATS else self._in_float
            return self.lines.finish()
        if self._in_float and (token.name in STYLES or token.name in SETTINGS):
            return []
        is_layout = token.name in LAYOUT and token.source == f"\\{token.name}"
        return self.lines.push(" " if is_layout and self._in_float else token.source)
