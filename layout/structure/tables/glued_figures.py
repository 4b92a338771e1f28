"""Figures that are only a space from a text, and that the lines around them show to be cells of their own."""

import re
from collections.abc import Container, Sequence
from typing import TypeVar

from layout.page.lines import LEVEL, PROSE, Chunk, Line
from layout.page.rendered import Word
from layout.text.cell_types import kind_of
from layout.text.money import is_money

T = TypeVar("T")

NEAR = 6  # lines above and below
LONGEST_TOTAL = PROSE - 3  # words in a label and its amount
_COUNT = re.compile(r"\d{1,3}[x×]?")


def with_figures_apart(lines: Sequence[Line]) -> tuple[list[Line], frozenset[Word]]:
    """The lines, and the quantities or item numbers that were parted from their descriptions."""
    lines = [_with_total_apart(line, _around(lines, n)) for n, line in enumerate(lines)]
    counted = [_counted(line) for line in lines]
    counts: set[Word] = set()
    cuts: set[Word] = set()  # the words that start a chunk from now on
    for n, chunk in enumerate(counted):
        if chunk and any(other and _is_like(chunk, other) for other in _around(counted, n)):
            count, description = chunk.words[:2]
            counts.add(count)
            cuts.add(description)
            if n:
                cuts.update(_headings_over(description, lines[n - 1]))
    return [_cut(line, cuts) for line in lines], frozenset(counts)


def _headings_over(description: Word, above: Line) -> list[Word]:
    """The second words of a header's chunks that line up with a description: the two headings may be as close."""
    if len(above.chunks) < 2 or above.has_figures:
        return []
    return [
        chunk.words[1]
        for chunk in above.chunks
        if len(chunk.words) > 1 and abs(chunk.words[1].box.x0 - description.box.x0) < LEVEL * chunk.size
    ]


def _around(items: Sequence[T], n: int) -> list[T]:
    return [*items[max(0, n - NEAR) : n], *items[n + 1 : n + 1 + NEAR]]


def _with_total_apart(line: Line, around: Sequence[Line]) -> Line:
    """The line with an amount cut from the end of its text, if the lines around end in amounts at the same place."""
    last = line.chunks[-1]
    if last.is_figure or len(last.words) > LONGEST_TOTAL:
        return line
    for n in range(max(1, len(last.words) - 2), len(last.words)):
        text = " ".join(word.text for word in last.words[n:])
        if is_money(text) and kind_of(text) == "number":
            aligned = [one for one in around if abs(one.box.x1 - last.box.x1) < LEVEL * line.size]
            if sum(one.chunks[-1].is_amount for one in aligned) > 1:
                return Line([*line.chunks[:-1], Chunk(last.words[:n]), Chunk(last.words[n:])])
    return line


def _counted(line: Line) -> Chunk | None:
    """A priced line's description, if it begins with a small whole number."""
    first = next((chunk for chunk in line.chunks[:2] if not chunk.is_figure and len(chunk.words) > 1), None)
    is_priced = any(chunk.is_amount and is_money(chunk.text) for chunk in line.chunks[1:])
    is_counted = first and _COUNT.fullmatch(first.words[0].text) and first.words[1].text[:1].isupper()
    return first if is_priced and is_counted else None


def _is_like(a: Chunk, b: Chunk) -> bool:
    """Whether one is under the other, and they are not of the same unit, as in 3 Months and 6 Months."""
    is_aligned = min(abs(a.words[n].box.x0 - b.words[n].box.x0) for n in (0, 1)) < 2 * LEVEL * a.size
    return is_aligned and a.words[1].text[:4] != b.words[1].text[:4]


def _cut(line: Line, cuts: Container[Word]) -> Line:
    """The line with each chunk parted before its second word, if that is one of `cuts`."""
    chunks = []
    for chunk in line.chunks:
        is_cut = len(chunk.words) > 1 and chunk.words[1] in cuts
        chunks += [Chunk(chunk.words[:1]), Chunk(chunk.words[1:])] if is_cut else [chunk]
    return Line(chunks) if len(chunks) > len(line.chunks) else line
