"""Measurements of a cell's words and of a column's cells. A page's candidates share most of both."""

from itertools import pairwise

from layout.boxes import Box, bounding_box
from layout.page.lines import MIN_PROSE_WORDS, Line, LineBuilder, cell_type
from layout.page.rendered import Word
from layout.text.money import is_money


class CellContent:
    """The words of one cell, with their lines, text and type, whatever grid the cell is in."""

    def __init__(self, builder: LineBuilder, words: tuple[Word, ...]) -> None:
        self.words = words
        if len(words) == 1:
            self.lines = lines = [builder.line(builder.chunk(*words))]
        else:
            self.lines = lines = builder.lines(builder.chunks(sorted(words, key=lambda word: word.phrase)))
        chunks = [chunk for line in lines for chunk in line.chunks]
        self.box = bounding_box([line.box for line in lines])
        self.top, self.bottom = lines[0].middle, lines[-1].middle
        self.text = " ".join([chunk.text for chunk in chunks])
        self.type = cell_type(self.text)
        self.is_money = self.type == "number" and is_money(self.text)
        self.key = frozenset([word for word in words if not word.mark])  # identifies it across grids
        self.boldness = sum([1 if word.style.bold else -2 for word in self.key])  # positive if over two thirds are bold
        self.prose_words = sum([len(chunk.words) for chunk in chunks if len(chunk.words) >= MIN_PROSE_WORDS])

        self.has_stacked_amounts = len(lines) > 1 and sum(line.chunks[-1].is_amount for line in lines) > 1
        self.has_gap = self.has_unnumbered_gap = self.has_figures_side_by_side = False
        if len(chunks) > len(lines):
            self.has_gap = any(_has_gap(line, may_be_numbered=False) for line in lines)
            self.has_unnumbered_gap = any(_has_gap(line, may_be_numbered=True) for line in lines)
            self.has_figures_side_by_side = any(sum(chunk.is_figure for chunk in line.chunks) > 1 for line in lines)


class Column:
    """The cells of one column, below the header."""

    def __init__(self, cells: tuple[CellContent, ...]) -> None:
        self.cells = cells  # from the top
        boxes, types = [cell.box for cell in cells], [cell.type for cell in cells]
        self.box = bounding_box(boxes)
        self.is_numeric = types.count("number") > types.count("text")
        steps = [misalignment(a, b) for a, b in pairwise(boxes)]
        # How far each cell is from lining up with the next or the one before, sorted. A lone one lines up.
        self.misalignments = sorted(map(min, [steps[0], *steps], [*steps, steps[-1]])) if steps else [0.0]


def misalignment(a: Box, b: Box) -> float:
    """Returns how far two boxes are from sharing a left edge, a right edge or a centre."""
    (a0, _, a1, _), (b0, _, b1, _) = a, b
    return min(abs(a0 - b0), abs(a1 - b1), abs((a0 + a1) / 2 - (b0 + b1) / 2))


def _has_gap(line: Line, may_be_numbered: bool) -> bool:
    """Returns whether a cell's line has several chunks, which may belong in several cells.

    If `may_be_numbered`, a short chunk before a label is taken for the number of a form's line.
    """
    chunks = [chunk for chunk in line.chunks if any(not word.mark for word in chunk.words)]
    if len(chunks) < 2:
        return False
    is_numbered = may_be_numbered and len(chunks[0].text) < 4 and len(chunks[1].words) > 1
    return not is_numbered
