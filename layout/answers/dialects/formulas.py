"""Shields the formulas in a stream, so that nothing in one is taken for a tag, a cell's edge or a command.

In a formula, each character that could be markup is swapped for a Unicode noncharacter. `unshield` swaps it back.
"""

import re
from collections import deque

from layout.text.latex import formula_spans

DISPLAY_START, DISPLAY_END = "\ufdee", "\ufdef"  # round a display formula that begins a line
MAX_HOLD = 160  # characters after a dollar that may be money

_MARKUP = "<|&\\{}!~\n"
_STAND_INS = "".join(chr(0xFDD0 + index) for index in range(len(_MARKUP)))
_SHIELD = str.maketrans(_MARKUP, _STAND_INS)
_UNSHIELD = str.maketrans(_STAND_INS, _MARKUP, DISPLAY_START + DISPLAY_END)

_ENVIRONMENTS = [name + star for name in ("equation", "align", "gather", "multline", "eqnarray") for star in ("", "*")]
_CLOSERS = {"$$": "$$", r"\[": r"\]", r"\(": r"\)"} | {rf"\begin{{{e}}}": rf"\end{{{e}}}" for e in _ENVIRONMENTS}
_BEGINNINGS = {opener[:length] for opener in _CLOSERS for length in range(1, len(opener))}
_BREAKS = ("</", "<td", "<th>", "<tr", "<br", "<div", "\n\n")  # no formula runs over one
_BREAK_BEGINNINGS = tuple({mark[:length] for mark in _BREAKS for length in range(1, len(mark))})
_SURELY_LATEX = re.compile(r"(?!\s*\(?-?\d)[^<|&\\{}!~\n]*(?:\\[A-Za-z{|]|[_^]\{)")
_BETWEEN_CELLS = re.compile(
    r"(?:\s*[|&]\s|\))[^\\]*|\|[\d.,\s-]+"  # as in `| 5 $ | 6 $ |`
    r"|(?:[^\\|]*|[-(\s]*\d[\d.,)]+\s*\|[^\\]*)\|\s*"  # as in `|$500|$-|`
)


def shield(text: str) -> str:
    return text.translate(_SHIELD)


def unshield(text: str) -> str:
    return text.translate(_UNSHIELD)


class FormulaShield:
    """Holds text back from a character that could be markup, until it is known whether that is in a formula."""

    def __init__(self) -> None:
        self._queue: deque[str] = deque()
        self._out: list[str] = []
        self._opener = self._body = self._held = ""
        self._is_sure = self._is_display = self._is_closed = False
        self._begins_line = True

    def push(self, text: str) -> str:
        self._queue += text
        while self._queue:
            character = self._queue.popleft()
            if self._is_closed:
                self._resolve_dollars(character)
            elif self._opener:
                self._inside(character)
            else:
                self._outside(character)
        out, self._out = "".join(self._out), []
        return out

    def finish(self) -> str:
        return self.push("\n\n").removesuffix("\n")

    def _outside(self, character: str) -> None:
        start, self._held = self._held + character, ""
        if start in _BEGINNINGS:
            self._held = start
        elif start in _CLOSERS:
            self._is_display = self._begins_line and start != r"\("
            self._opener, self._is_sure = start, self._is_display or start == r"\("
            self._out.append(DISPLAY_START * self._is_display + shield(start))
        elif start[0] == "$":
            self._opener = "$"
            self._out.append("$")
            self._queue.appendleft(character)
        else:
            self._out.append(start)
            self._begins_line = character in "\n>" or (self._begins_line and start.isspace())

    def _inside(self, character: str) -> None:
        self._body = self._body[-2 * MAX_HOLD :] + character
        self._held += character
        is_inline = self._opener == "$"
        if self._body.endswith(_BREAKS) or (character == "\n" and is_inline):
            self._end(is_formula=False)
        elif self._body.endswith(_CLOSERS.get(self._opener, "$")) and not self._body.endswith("\\$"):
            if is_inline and not self._is_sure:
                self._is_closed = True
            else:
                self._end(is_formula=True)
        elif self._is_sure or (is_inline and character not in " \t" and _SURELY_LATEX.fullmatch(self._body)):
            self._is_sure = True
            if not self._held.endswith(_BREAK_BEGINNINGS):
                self._release(shield(self._held))
            elif len(self._held) > MAX_HOLD:
                self._out.append(shield(self._held[:-4]))
                self._held = self._held[-4:]
        elif len(self._body) > MAX_HOLD or (not is_inline and self._body.endswith(self._opener)):
            self._end(is_formula=False)
        elif self._held[0] not in _MARKUP:
            self._release(self._held)

    def _resolve_dollars(self, following: str) -> None:
        """Decides whether two dollars enclosed a formula, which shows only in the character after the second."""
        self._queue.appendleft(following)
        text = "$" + self._body
        is_formula = next(formula_spans(text + following), None) == (0, len(text))
        self._end(is_formula and not _BETWEEN_CELLS.fullmatch(text[1:-1]))

    def _release(self, text: str) -> None:
        self._out.append(text)
        self._held = ""

    def _end(self, is_formula: bool) -> None:
        if not is_formula:
            self._queue.extendleft(reversed(self._held))
        self._release(shield(self._held) * is_formula + DISPLAY_END * self._is_display)
        self._opener = self._body = ""
        self._is_sure = self._is_display = self._is_closed = self._begins_line = False
