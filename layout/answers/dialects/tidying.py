"""Strips dot leaders and inline Markdown from an element's text. Formulas are left as they are."""

import itertools
import re

from layout.answers.dialects.commands import LAYOUT, STYLES
from layout.text.latex import formula_spans

_FORMULA = "\ufdd0"  # stands for one while the text round it is tidied
_ESCAPED = "\ufdd1"  # stands before a character that is not a mark

_LEADER = re.compile(r"\.{5,}|\.{4}(?!\d)|\.?(?:\s\.(?!\d)){2,}|_{3,}|(?<!-)-{4,}+(?!\d)|[·…]{3,}")
_ESCAPE = re.compile(r"\\([*_#$%&|{}\[\]<>~`.+!-])")
_LINK = re.compile(r"\[([^\[\]]{1,300})\]\((?:[a-z]+:|[#/]|www\.)[^\s()]{0,500}\)")
_LAYOUT = re.compile(rf"(?<![\w:])\\(?:(?:{'|'.join(sorted(LAYOUT))})(?![\w\\])|(?:[hv]space\*?|label)\{{[^{{}}]*\}})")
_STYLE = re.compile(rf"\\(?:{'|'.join(sorted(STYLES))})\*?\{{([^{{}}]*)\}}")
_FREE = rf"(?<![A-Za-z0-9*_{_ESCAPED}])"
_EMPHASES = [
    re.compile(rf"{_FREE}\*\*(?![\s*])((?:[^*]|\*(?!\*))+?)(?<![\s{_ESCAPED}])\*\*(?!\*)"),
    re.compile(rf"{_FREE}\*\*\*(?=[^\W\d])([^*]+)(?<!\s)\*\*\*"),
    re.compile(rf"(?<![\w*{_ESCAPED}])\*(?![\s*,;)])([^*]+)(?<![\s({_ESCAPED}])\*(?![\w*])"),
    re.compile(rf"(?<![\w{_ESCAPED}])_(?![\s_])([^_]+)(?<![\s{_ESCAPED}])_(?!\w)"),
    re.compile(rf"(?<![\w`{_ESCAPED}])`([^`]+)`(?![\w`])"),
]


def tidy(raw: str, is_markdown: bool) -> str:
    raw = " ".join(raw.replace(_FORMULA, "").split())
    edges = [0, *(edge for span in formula_spans(raw) for edge in span), len(raw)]
    parts = [raw[start:end] for start, end in itertools.pairwise(edges)]
    text, formulas = _FORMULA.join(parts[::2]), iter(parts[1::2])
    text = _LEADER.sub(" ", _strip_markdown(text) if is_markdown else text)
    return " ".join(re.sub(_FORMULA, lambda _: next(formulas), text).split())


def _strip_markdown(text: str) -> str:
    text = _ESCAPE.sub(rf"{_ESCAPED}\1", text)
    text = _LINK.sub(lambda link: link[0] if _FORMULA in link[0][link.end(1) - link.start() :] else link[1], text)
    text = _STYLE.sub(r"\1", _LAYOUT.sub(lambda command: " " + _FORMULA * command[0].count(_FORMULA), text))
    for emphasis in _EMPHASES:
        text = emphasis.sub(r"\1", text)
    return text.replace(_ESCAPED, "")
