"""Finding the LaTeX formulas in a model's text, where a dollar sign may also be money, and making them plain text."""

import re
import unicodedata
from collections.abc import Iterator
from contextlib import suppress

_DELIMITED = re.compile(
    r"\$\$[^$]+\$\$|\\\[(?:(?!\\\[).)+?\\\]|\\\((?:(?!\\\().)+?\\\)"
    r"|\\begin\{(equation|align|gather|multline|eqnarray)(\*?)\}(?:(?!\\begin\{\1\*?\}).)+?\\end\{\1\2\}"
    r"|(?<!\\)\$(?P<inline>(?:[^$\\]|\\.)+)\$(?!\d)",
    re.S,
)
_MARKUP = re.compile(r"\\[A-Za-z%{,;|]|\^|_[ {\w\\]")
_WORD = re.compile(r"[^\W\d_]{3}")
_NUMBER_FIRST = re.compile(r"\s*\(?-?\d")
_UNPRINTED = re.compile(
    r"\\begin\{array\}\s*\{[^{}]*\}|\\(?:begin|end|label|color|textcolor|[hv]space|phantom)\s*\{[^{}]*\}"
)
_TOKEN = re.compile(r"\\(?:([A-Za-z]+)|([%$#&{}_])|.)|[${}^_&~]", re.S)
_OPERATORS = re.compile("(?:arc)?(?:sin|cos|tan|cot)h?|arg|deg|det|dim|exp|gcd|inf|ker|lim|ln|log|max|min|mod|sup")
_SIGNS = {
    "pm": "±", "times": "×", "le": "≤", "leq": "≤", "ge": "≥", "geq": "≥", "sim": "~", "approx": "≈", "circ": "°",
    "uparrow": "↑", "downarrow": "↓", "checkmark": "✓", "dagger": "†", "ell": "l", "lambda": "λ", "Lambda": "Λ",
}  # fmt: skip


def formula_spans(text: str) -> Iterator[tuple[int, int]]:
    """Yields where each formula starts and ends, with its delimiters."""
    at = 0
    while found := _DELIMITED.search(text, at):
        if (inline := found["inline"]) and not _is_formula(inline, text[found.end() : found.end() + 4]):
            at = found.end() - 1  # its second dollar may open one
        else:
            yield found.span()
            at = found.end()


def plain_text(formula: str) -> str:
    """Returns roughly what a formula prints: its letters and digits, and the signs that are common beside figures."""
    return " ".join(_TOKEN.sub(_printed_token, _UNPRINTED.sub("", formula)).split())


def with_plain_formulas(text: str) -> str:
    """Returns the text with each formula replaced by what it prints."""
    for start, end in reversed(list(formula_spans(text))):
        text = text[:start] + plain_text(text[start:end]) + text[end:]
    return text


def _printed_token(token: re.Match[str]) -> str:
    if not (name := token[1]):
        return token[2] or " " * (token[0] in "^_&~")
    if _OPERATORS.fullmatch(name):
        return name
    with suppress(KeyError):
        case = "CAPITAL" if name[0].isupper() else "SMALL"
        return _SIGNS.get(name) or unicodedata.lookup(f"GREEK {case} LETTER {name.removeprefix('var')}")
    return ""


def _is_formula(inside: str, after: str) -> bool:
    """Returns whether the text between two dollar signs is a formula, and not what stands between two amounts."""
    if "__" in inside:  # a form's blank
        return False
    is_padded_evenly = inside[0].isspace() == inside[-1].isspace()
    if _MARKUP.search(inside):
        return is_padded_evenly or not _NUMBER_FIRST.match(inside)
    if (
        not is_padded_evenly
        or not any(map(str.isalnum, inside))
        or (_NUMBER_FIRST.match(inside) and _NUMBER_FIRST.match(after))
    ):
        return False
    if inside[0].isspace() and (_NUMBER_FIRST.match(inside) or inside.strip()[0] in "-—–") and "=" not in inside:
        return False
    return not _WORD.search(inside) or "=" in inside
