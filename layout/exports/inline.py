"""A document's text as Markdown. It is escaped only where it would otherwise be taken for markup."""

import re
from collections.abc import Iterator, Sequence
from urllib.parse import quote

from layout.exports.presentation import printable
from layout.result import Span
from layout.text.latex import formula_spans
from layout.text.marks import STRUCK

_ALWAYS_ESCAPED = r"[\\`*]|(?<![^\W_])_|_(?![^\W_])"
# Each of these is escaped all through a text that has the pattern beside it.
_ESCAPED_IF = {
    r"[\[\]]": re.compile(r"\][(\[:]|^\[[ xX]\]"),
    "~": re.compile("~.*~", re.S),
    r"\$": re.compile(r"\$[^$]*\S\$(?!\d)|\$\$"),
}
_TAG = re.compile(r"<(?:[A-Za-z/!?]|[^\s<>]*>)")
_URL_SIGNS = "%/:?#@!$&'*+,;=~"


def inline(text: str, spans: Sequence[Span] = (), has_formulas: bool = False, in_table: bool = False) -> str:
    """Returns the text as Markdown. Only a model writes formulas: anywhere else a dollar is a dollar."""
    formulas = list(formula_spans(text)) if has_formulas else []
    escaper = _escaper(text, formulas, spans, in_table)
    styled = {span.start: span for span in spans if not any(a < span.end and span.start < b for a, b in formulas)}
    cuts = sorted([*formulas, *((span.start, span.end) for span in styled.values())] if "~~" not in text else formulas)
    parts = []
    for start, end, is_cut in _segments(len(text), cuts):
        if (start, end) in formulas:
            parts.append(escaper.formula(text[start:end]))
        else:
            parts.append(escaper.styled(text[start:end], styled[start]) if is_cut else escaper.prose(text[start:end]))
    return "".join(parts).strip().replace("\n", "<br>")


def _escaper(text: str, formulas: list[tuple[int, int]], spans: Sequence[Span], in_table: bool) -> "_Escaper":
    """Returns an escaper for only the signs that Markdown would act on in this text."""
    prose = "".join(text[start:end] for start, end, is_formula in _segments(len(text), formulas) if not is_formula)
    needed = [signs for signs, pattern in _ESCAPED_IF.items() if pattern.search(prose) or (formulas and signs == r"\$")]
    needed += [r"\|"] * in_table + [r"[\[\]]"] * any(span.link for span in spans)
    return _Escaper(re.compile("|".join([_ALWAYS_ESCAPED, *needed])), bool(_TAG.search(prose)), in_table)


def _bare_address(address: str) -> str:
    return re.sub(r"^(?:mailto:|\w+://)?(?:www\.)?|\W+$", "", address)


def _segments(length: int, cuts: Sequence[tuple[int, int]]) -> Iterator[tuple[int, int, bool]]:
    at = 0
    for start, end in cuts:
        yield from ((at, start, False), (start, end, True))
        at = end
    yield at, length, False


class _Escaper:
    def __init__(self, signs: re.Pattern[str], has_tags: bool, in_table: bool) -> None:
        self._signs, self._has_tags, self._in_table = signs, has_tags, in_table

    def prose(self, text: str) -> str:
        parts = [self._escaped(part) for part in STRUCK.split(printable(text))]
        padded = [f" {parts[0]}", *parts[1:-1], f"{parts[-1]} "]
        for at in range(1, len(parts), 2):  # Markdown ignores some tildes that touch other text, as in a~~(b)~~
            stands_apart = padded[at - 1].endswith(" ") and padded[at + 1].startswith(" ")
            parts[at] = f"~~{parts[at]}~~" if stands_apart else f"<del>{parts[at]}</del>"
        return "".join(parts)

    def styled(self, text: str, span: Span) -> str:
        """Returns the text with its span's marks. Punctuation stays outside them, as they would not close after it."""
        before, own, after = re.fullmatch(r"(?s)(\W*)(.*?)(\W*)", text).groups("")  # type: ignore[union-attr]
        if span.code and "`" not in text:
            before, own, after = "", text, ""
        if not own:
            return self.prose(text)
        marks = "**" * span.bold + "*" * span.italic
        shown = f"`{printable(own)}`" if span.code and "`" not in text else f"{marks}{self.prose(own)}{marks}"
        if span.link and _bare_address(own) != _bare_address(span.link):
            shown = f"[{shown}]({quote(span.link, _URL_SIGNS)})"
        return self.prose(before).replace("!", "\\!") + shown + self.prose(after)

    def formula(self, text: str) -> str:
        """Adds spaces, which LaTeX ignores, so that a reader that knows no formulas sees no tag or link."""
        text = re.sub(r"<(?=\S)|\](?=[(\[:])", r"\g<0> ", printable(text).replace("\n", " "))
        return text.replace("|", "\\|") if self._in_table else text

    def _escaped(self, text: str) -> str:
        text = re.sub(r"&(?=#?\w+;)", "&amp;", self._signs.sub(r"\\\g<0>", text))
        return text.replace("<", "&lt;").replace(">", "&gt;") if self._has_tags else text
