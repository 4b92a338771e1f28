"""Splits a stream into text and LaTeX commands, each with the arguments that are not text."""

import re
from dataclasses import dataclass

MAX_COMMAND_LENGTH = 200  # characters

_STYLES = (
    "textbf textit textsc texttt textrm textsf textnormal text emph underline mbox makecell thead shortstack caption "
    "section subsection subsubsection paragraph"
)
_LAYOUT = (
    "hfill vfill centering raggedright raggedleft noindent newline newpage clearpage pagebreak linebreak quad qquad "
    "smallskip medskip bigskip par tiny scriptsize footnotesize small normalsize large Large bf it bfseries itshape "
    "hline toprule midrule bottomrule addlinespace endhead endfirsthead endfoot endlastfoot arraybackslash"
)
STYLES = frozenset(_STYLES.split())  # their argument is text
LAYOUT = frozenset(_LAYOUT.split())  # they print nothing
SETTINGS = {
    **dict.fromkeys(("begin", "end", "cline", "cmidrule", "hhline", "label", "vspace", "hspace", "noalign"), 1),
    **dict.fromkeys(("rowcolor", "cellcolor", "textcolor", "color", "rotatebox", "scalebox", "parbox"), 1),
    **dict.fromkeys(("multicolumn", "multirow", "resizebox", "setlength", "renewcommand"), 2),
}  # how many of their arguments are not text
TABULARS = {"tabular": 1, "longtable": 1, "tabular*": 2, "tabularx": 2}  # and how many follow their name

_NAME = re.compile(r"\\[A-Za-z]*")
_WITH_OPTIONS = {"\\", "toprule", "midrule", "bottomrule", "addlinespace", "makecell", "shortstack", "caption"}
_CLOSERS = {"{": "}", "[": "]", "(": ")"}


@dataclass(frozen=True)
class Command:
    name: str
    arguments: tuple[str, ...]
    source: str


class CommandScanner:
    def __init__(self) -> None:
        self._held = self._name = self._bracket = ""
        self._arguments: list[str] = []
        self._depth = self._argument_at = 0

    def step(self, character: str) -> list[Command | str]:
        if not self._held:
            self._held = "\\" * (character == "\\")
            return [] if self._held else [character]
        if len(self._held) > MAX_COMMAND_LENGTH or (self._depth and character == "\n"):
            return [*self._take().source, *self.step(character)]
        if self._depth:
            self._in_argument(character)
        elif self._held == "\\" or (_NAME.fullmatch(self._held + character)):
            self._name += character
        elif self._opens_argument(character):
            self._bracket, self._depth, self._argument_at = character, 1, len(self._held) + 1
        elif not (character == "*" and self._held[1:] == self._name and self._name in STYLES | SETTINGS.keys()):
            return [self._take(), *self.step(character)]
        self._held += character
        return []

    def _in_argument(self, character: str) -> None:
        self._depth += (character == self._bracket) - (character == _CLOSERS[self._bracket])
        if not self._depth and self._bracket == "{":
            self._arguments.append(self._held[self._argument_at :])

    def _opens_argument(self, character: str) -> bool:
        expected, environment = SETTINGS.get(self._name, 0), self._arguments[0] if self._arguments else ""
        if self._name == "begin":
            expected += TABULARS.get(environment, 0)
        needs_argument = len(self._arguments) < expected
        if character == "[":
            is_float = self._name == "begin" and environment.startswith("table")
            return needs_argument or is_float or self._name in _WITH_OPTIONS
        return needs_argument and (character == "{" or (character == "(" and self._name == "cmidrule"))

    def _take(self) -> Command:
        command = Command(self._name, tuple(self._arguments), self._held)
        self._held, self._name, self._arguments, self._depth = "", "", [], 0
        return command
