"""Splits off figures that are only a space from a text, and may be cells of their own."""

import re
from collections.abc import Sequence

from layout.page.lines import MAX_LINE_OFFSET, MIN_PROSE_WORDS, Line
from layout.page.rendered import Word
from layout.text.cell_types import classify_text
from layout.text.money import is_money

LINES_COMPARED = 6  # above and below
MAX_TOTAL_WORDS = MIN_PROSE_WORDS - 3  # words in a label and its amount
_QUANTITY = re.compile(r"\d{1,3}[x×]?")


def with_totals_apart(lines: Sequence[Line]) -> list[Line]:
    """Returns the lines with each amount cut from its label, where it lines up with the amounts around it."""
    return [
        _split_off_total(line, [*lines[max(0, n - LINES_COMPARED) : n], *lines[n + 1 : n + 1 + LINES_COMPARED]])
        for n, line in enumerate(lines)
    ]


def _split_off_total(line: Line, around: Sequence[Line]) -> Line:
    """Cuts an amount from the end of a line's text, if the lines around end in amounts at the same place."""
    last = line.chunks[-1]
    if last.is_figure or len(last.words) > MAX_TOTAL_WORDS:
        return line
    for n in range(max(1, len(last.words) - 2), len(last.words)):
        text = " ".join(word.text for word in last.words[n:])
        if is_money(text) and classify_text(text) == "number":
            aligned = [other for other in around if abs(other.box.x1 - last.box.x1) < MAX_LINE_OFFSET * line.size]
            if sum(other.chunks[-1].is_amount for other in aligned) > 1:
                return Line([*line.chunks[:-1], *last.cut(n)])
    return line


def with_quantities_apart(lines: Sequence[Line]) -> list[Line] | None:
    """Returns the lines with each quantity cut from its description, or None if no line with a price has one."""
    split = [_split_off_quantity(line) for line in lines]
    changed = (new for old, new in zip(lines, split, strict=True) if new is not old)
    return split if any(chunk.is_amount and is_money(chunk.text) for line in changed for chunk in line.chunks) else None


def _split_off_quantity(line: Line) -> Line:
    for n, chunk in enumerate(line.chunks[:2]):
        if not chunk.is_figure and starts_with_quantity(chunk.words):
            return Line([*line.chunks[:n], *chunk.cut(1), *line.chunks[n + 1 :]])
    return line


def starts_with_quantity(words: Sequence[Word]) -> bool:
    return len(words) > 1 and bool(_QUANTITY.fullmatch(words[0].text)) and words[1].text[:1].isupper()
