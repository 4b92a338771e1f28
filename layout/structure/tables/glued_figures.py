"""Splits off figures that are only a space from a text, where nearby lines show them to be cells of their own."""

import re
from collections.abc import Container, Sequence
from typing import TypeVar

from layout.page.lines import MAX_LINE_OFFSET, MIN_PROSE_WORDS, Line, TextChunk
from layout.page.rendered import Word
from layout.text.cell_types import classify_text
from layout.text.money import is_money

T = TypeVar("T")

LINES_COMPARED = 6  # above and below
MAX_TOTAL_WORDS = MIN_PROSE_WORDS - 3  # words in a label and its amount
_QUANTITY = re.compile(r"\d{1,3}[x×]?")


def split_glued_figures(lines: Sequence[Line]) -> tuple[list[Line], frozenset[Word]]:
    """Returns the split lines, and the quantities or item numbers that were split from their descriptions."""
    lines = [_split_off_total(line, _around(lines, n)) for n, line in enumerate(lines)]
    described = [_quantity_and_description(line) for line in lines]
    quantities: set[Word] = set()
    cuts: set[Word] = set()  # the words that start a chunk from now on
    for n, chunk in enumerate(described):
        if chunk and any(other and _is_like(chunk, other) for other in _around(described, n)):
            quantity, description = chunk.words[:2]
            quantities.add(quantity)
            cuts.add(description)
            if n:
                cuts.update(_headings_over(description, lines[n - 1]))
    return [_cut(line, cuts) for line in lines], frozenset(quantities)


def with_quantities_apart(lines: Sequence[Line]) -> list[Line] | None:
    """Returns the lines with every quantity cut from its description, or None if they have no such quantity."""
    cuts = {chunk.words[1] for line in lines if (chunk := _quantity_and_description(line))}
    return [_cut(line, cuts) for line in lines] if cuts else None


def starts_with_quantity(words: Sequence[Word]) -> bool:
    return len(words) > 1 and bool(_QUANTITY.fullmatch(words[0].text)) and words[1].text[:1].isupper()


def _headings_over(description: Word, above: Line) -> list[Word]:
    """Returns the second words of headings that line up with a description, since two headings may be as close."""
    if len(above.chunks) < 2 or above.has_figures:
        return []
    return [
        chunk.words[1]
        for chunk in above.chunks
        if len(chunk.words) > 1 and abs(chunk.words[1].box.x0 - description.box.x0) < MAX_LINE_OFFSET * chunk.size
    ]


def _around(items: Sequence[T], n: int) -> list[T]:
    return [*items[max(0, n - LINES_COMPARED) : n], *items[n + 1 : n + 1 + LINES_COMPARED]]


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


def _quantity_and_description(line: Line) -> TextChunk | None:
    """Returns the description on a line with a price, if it begins with a small whole number."""
    first = next((chunk for chunk in line.chunks[:2] if not chunk.is_figure and len(chunk.words) > 1), None)
    is_priced = any(chunk.is_amount and is_money(chunk.text) for chunk in line.chunks[1:])
    return first if is_priced and first and starts_with_quantity(first.words) else None


def _is_like(a: TextChunk, b: TextChunk) -> bool:
    """Returns whether two chunks line up, and are not counts of one unit, as 3 Months and 6 Months are."""
    is_aligned = min(abs(a.words[n].box.x0 - b.words[n].box.x0) for n in (0, 1)) < 2 * MAX_LINE_OFFSET * a.size
    return is_aligned and a.words[1].text[:4] != b.words[1].text[:4]


def _cut(line: Line, cuts: Container[Word]) -> Line:
    """Returns the line with each chunk cut before its second word, if that is one of `cuts`."""
    chunks: list[TextChunk] = []
    for chunk in line.chunks:
        chunks += chunk.cut(1) if len(chunk.words) > 1 and chunk.words[1] in cuts else [chunk]
    return Line(chunks) if len(chunks) > len(line.chunks) else line
