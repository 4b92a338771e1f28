"""Finding the formulas in a model's text. A dollar sign may as well be money."""

import re
from collections.abc import Iterator

_DELIMITED = re.compile(
    r"\$\$[^$]+\$\$|\\\[(?:(?!\\\[).)+?\\\]|\\\((?:(?!\\\().)+?\\\)"
    r"|\\begin\{(equation|align|gather|multline|eqnarray)(\*?)\}(?:(?!\\begin\{\1\*?\}).)+?\\end\{\1\2\}"
    r"|(?<!\\)\$(?P<inline>(?:[^$\\]|\\.)+)\$(?!\d)",
    re.S,
)
_MARKUP = re.compile(r"\\[A-Za-z%{,;|]|\^|_[ {\w\\]")
_WORD = re.compile(r"[^\W\d_]{3}")
_NUMBER_FIRST = re.compile(r"\s*\(?-?\d")


def formula_spans(text: str) -> Iterator[tuple[int, int]]:
    """Where each formula starts and ends, with its delimiters."""
    at = 0
    while found := _DELIMITED.search(text, at):
        if (inline := found["inline"]) and not _is_formula(inline, text[found.end() : found.end() + 4]):
            at = found.end() - 1  # its second dollar may open one
        else:
            yield found.span()
            at = found.end()


def _is_formula(inside: str, after: str) -> bool:
    """As against what stands between two amounts of money."""
    is_even = inside[0].isspace() == inside[-1].isspace()
    if _MARKUP.search(inside):
        return is_even or not _NUMBER_FIRST.match(inside)
    if not is_even or not any(map(str.isalnum, inside)) or (_NUMBER_FIRST.match(inside) and _NUMBER_FIRST.match(after)):
        return False
    if inside[0].isspace() and (_NUMBER_FIRST.match(inside) or inside.strip()[0] in "-—–") and "=" not in inside:
        return False
    return not _WORD.search(inside) or "=" in inside
