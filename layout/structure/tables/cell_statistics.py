"""What a cell's words come to, and a column's cells, wherever they are. A page's candidates share most of both."""

from functools import cached_property
from itertools import pairwise

from layout.boxes import Box, hull
from layout.page.lines import PROSE, Line, LineBuilder, sort_of
from layout.page.rendered import Word
from layout.text.money import is_money


class Content:
    """The words of one cell."""

    def __init__(self, builder: LineBuilder, words: tuple[Word, ...]) -> None:
        self._words = words
        if len(words) == 1:
            self.lines = lines = [builder.line(builder.chunk(*words))]
        else:
            self.lines = lines = builder.lines(builder.chunks(sorted(words, key=lambda word: word.phrase)))
        chunks = [chunk for line in lines for chunk in line.chunks]
        self.box = hull([line.box for line in lines])
        self.top, self.foot = lines[0].middle, lines[-1].middle
        self.text = " ".join([chunk.text for chunk in chunks])
        self.sort = sort_of(self.text)
        self.is_money = self.sort == "number" and is_money(self.text)
        self.key = frozenset([word for word in words if not word.mark])  # by which two grids' cells are compared
        self.prose = sum([len(chunk.words) for chunk in chunks if len(chunk.words) >= PROSE])  # words in long chunks

        self.has_stacked_amounts = len(lines) > 1 and sum(line.chunks[-1].is_amount for line in lines) > 1
        self.has_gap = self.is_fused = self.has_figures_abreast = False
        if len(chunks) > len(lines):
            self.has_gap = any(_is_fused(line, may_be_numbered=False) for line in lines)
            self.is_fused = any(_is_fused(line, may_be_numbered=True) for line in lines)
            self.has_figures_abreast = any(sum(chunk.is_figure for chunk in line.chunks) > 1 for line in lines)

    @cached_property
    def boldness(self) -> int:
        """Its bold words, less twice the others."""
        return sum([1 if word.style.bold else -2 for word in self.key])

    @cached_property
    def has_value_or_key(self) -> bool:
        return any(map(_is_value_or_key, self._words))


class Column:
    """The cells of one column, below the header."""

    def __init__(self, cells: tuple[Content, ...]) -> None:
        self.cells = cells  # from the top
        boxes, sorts = [cell.box for cell in cells], [cell.sort for cell in cells]
        self.box = hull(boxes)
        self.is_numeric = sorts.count("number") > sorts.count("text")
        steps = [_misalignment(a, b) for a, b in pairwise(boxes)]
        # How far each cell is from lining up with the next or the one before, in order. A lone one lines up.
        self.offsets = sorted(map(min, [steps[0], *steps], [*steps, steps[-1]])) if steps else [0.0]


def _misalignment(a: Box, b: Box) -> float:
    """How far two boxes are from sharing a left edge, a right edge or a middle."""
    (a0, _, a1, _), (b0, _, b1, _) = a, b
    return min(abs(a0 - b0), abs(a1 - b1), abs((a0 + a1) / 2 - (b0 + b1) / 2))


def _is_value_or_key(word: Word) -> bool:
    """Whether it is a date, a number longer than a year, or a label with a colon."""
    sort = sort_of(word.text)
    return sort == "date" or (sort == "number" and len(word.text) > 4) or word.text.endswith(":")


def _is_fused(line: Line, may_be_numbered: bool) -> bool:
    """Whether a cell's line has several chunks, which may belong in several cells.

    If `may_be_numbered`, a short chunk before a label is taken for the number of a form's line.
    """
    chunks = [chunk for chunk in line.chunks if any(not word.mark for word in chunk.words)]
    if len(chunks) < 2:
        return False
    is_numbered = may_be_numbered and len(chunks[0].text) < 4 and len(chunks[1].words) > 1
    return not is_numbered
