"""Sets texts and tables as PDF pages. A page is as wide as its widest table, so that no cell is cut or clipped."""

import html
import re
from collections import defaultdict
from collections.abc import Iterator, Sequence
from functools import lru_cache
from itertools import accumulate
from typing import Any

import pymupdf

from layout.errors import RefusedFile
from layout.page.declared import DeclaredTable, Part
from workers.render.convert.tables import Block, Cell, Table, Text, declare_tables

# Lengths are in points.
PAGE_WIDTH, PAGE_HEIGHT, MARGIN = 595, 842, 40
WIDE_PAGE, WIDE_PAGE_HEIGHT = 2500, 420  # a wider page is lower, which bounds its pixels
MAX_PAGE_WIDTH = 14_000
SIZE, HEADING_SIZE, LEADING = 9, 14, 1.35
PADDING, GAP = 5, 14  # within a cell, and under a block
MIN_COLUMN, MAX_TEXT_COLUMN = 24, 260
RULE_COLOUR = (0.6, 0.6, 0.6)
_FONTS = {False: pymupdf.Font("helv"), True: pymupdf.Font("hebo")}  # by boldness; other scripts fall back to Noto
_SHAPED = re.compile("[\u0590-\u0eff\u1000-\u109f\u1780-\u17ff]")  # scripts whose letters join or change places


def typeset(sections: Sequence[Sequence[Block]]) -> Any:
    """Returns a PDF in which each section starts a page. Raises `RefusedFile` if a table is too wide."""
    document = pymupdf.open()
    for blocks in sections:
        edges = {id(block): _column_edges(block) for block in blocks if isinstance(block, Table)}
        width = max([PAGE_WIDTH, *(xs[-1] + MARGIN for xs in edges.values())])
        if width > MAX_PAGE_WIDTH:
            limit = f"A table is more than {MAX_PAGE_WIDTH / 72:.0f} inches wide, which is about 200 columns."
            raise RefusedFile("too_large", f"{limit} Hide the columns that you do not need.")
        pages = _Pages(document, width)
        for block in blocks:
            if isinstance(block, Table):
                pages.add_table(block, edges[id(block)])
            else:
                pages.add_text(block)
        pages.end_page()
    return document


class _Pages:
    """Collects what goes on a page, and draws it once the page's height is known."""

    def __init__(self, document: Any, width: float) -> None:
        self._document, self._width, self._y = document, width, float(MARGIN)
        self._height = PAGE_HEIGHT if width < WIDE_PAGE else WIDE_PAGE_HEIGHT
        self._lines: list[tuple[float, float, str, float, bool]] = []  # left, top, text, size and boldness
        self._boxes: list[tuple[float, float, float, float]] = []
        self._tables: list[DeclaredTable] = []

    def add_text(self, block: Text) -> None:
        size = HEADING_SIZE if block.is_heading else SIZE
        for line in _wrapped(block.text, (PAGE_WIDTH - 2 * MARGIN) * SIZE / size, block.is_heading):
            self._make_room(LEADING * size)
            self._lines.append((MARGIN, self._y, line, size, block.is_heading))
            self._y += LEADING * size
        self._y += GAP

    def add_table(self, table: Table, xs: list[float]) -> None:
        """Adds a table, and repeats its header on each page that it runs on to."""
        lines = {cell: _wrapped(cell.text, _room(cell, xs), cell.is_bold) for cell in table.cells}
        heights = [LEADING * SIZE + PADDING] * max(cell.row + cell.row_span for cell in table.cells)
        by_row = defaultdict(list)
        for cell in table.cells:
            by_row[cell.row].append(cell)
            lacking = LEADING * SIZE * len(lines[cell]) + PADDING - sum(heights[cell.row : cell.row + cell.row_span])
            heights[cell.row] += max(0, lacking)
        header = list(range(table.header_rows or 0))
        part: Part = "file"
        self._make_room(sum(heights[: len(header) + 2]))
        rows, used = list(header), sum(heights[: len(header)])
        for band in _bands(by_row, len(header), len(heights)):
            needed = sum(heights[band.start : band.stop])
            if len(rows) > len(header) and self._y + used + needed > self._height - MARGIN:
                self._add_part(table, part, xs, {row: (heights[row], by_row[row]) for row in rows}, lines)
                self.end_page()
                rows, used, part = list(header), sum(heights[: len(header)]), "file, continued"
            rows += band
            used += needed
        self._add_part(table, part, xs, {row: (heights[row], by_row[row]) for row in rows}, lines)

    def end_page(self) -> None:
        if not self._lines:
            return
        page = self._document.new_page(width=self._width, height=max(self._height, self._y - GAP + MARGIN))
        shape, writer = page.new_shape(), pymupdf.TextWriter(page.rect)
        for box in self._boxes:
            shape.draw_rect(box)
        shape.finish(width=0.5, color=RULE_COLOUR)
        shape.commit()
        for x, y, text, size, is_bold in self._lines:
            if _SHAPED.search(text):
                box = (x, y, x + _width(text, is_bold) * size / SIZE + PADDING / 2, y + LEADING * size)
                page.insert_htmlbox(box, html.escape(text), css=f"* {{margin: 0; font-size: {size}px}}")
            else:
                writer.append((x, y + size), text, _FONTS[is_bold], size)
        writer.write_text(page)
        declare_tables(page, self._tables)
        self._y, self._lines, self._boxes, self._tables = MARGIN, [], [], []

    def _make_room(self, height: float) -> None:
        if self._y + height > self._height - MARGIN and self._y > self._height / 4:
            self.end_page()

    def _add_part(
        self,
        table: Table,
        part: Part,
        xs: list[float],
        rows: dict[int, tuple[float, list[Cell]]],
        lines: dict[Cell, list[str]],
    ) -> None:
        """Adds the rows of a table that are on this page. Each has its height and its cells."""
        ys, declared = list(accumulate((height for height, _ in rows.values()), initial=self._y)), []
        for row, (_, cells) in enumerate(rows.values()):
            for cell in cells:
                left, right = xs[cell.col], xs[cell.col + cell.col_span]
                self._boxes.append((left, ys[row], right, ys[row + cell.row_span]))
                for n, line in enumerate(lines[cell]):
                    x = right - PADDING - _width(line, cell.is_bold) if cell.is_value else left + PADDING
                    self._lines.append((x, ys[row] + PADDING / 2 + n * LEADING * SIZE, line, SIZE, cell.is_bold))
                declared.append((row, cell.col, cell.row_span, cell.col_span, cell.text))
        self._boxes.append((xs[0], ys[0], xs[-1], ys[-1]))
        header_rows = table.header_rows if part == "file" else table.header_rows or 0
        self._tables.append(DeclaredTable(xs, ys, declared, header_rows, part))
        self._y = ys[-1] + GAP


def _bands(by_row: dict[int, list[Cell]], start: int, stop: int) -> Iterator[range]:
    """Yields the runs of rows between which a page may break, since no merged cell reaches across."""
    end = start
    for row in range(start, stop):
        end = max([end, row + 1, *(row + cell.row_span for cell in by_row[row])])
        if end == row + 1:
            yield range(start, end)
            start = end


def _column_edges(table: Table) -> list[float]:
    widths = [float(MIN_COLUMN)] * max(cell.col + cell.col_span for cell in table.cells)
    for cell in sorted(table.cells, key=lambda cell: cell.col_span):
        widest = max(_width(line, cell.is_bold) for line in cell.text.split("\n"))
        needed = (widest if cell.is_value else min(widest, MAX_TEXT_COLUMN)) + 2 * PADDING + 1
        widths[cell.col] += max(0, needed - sum(widths[cell.col : cell.col + cell.col_span]))
    return list(accumulate(widths, initial=float(MARGIN)))


def _room(cell: Cell, xs: list[float]) -> float:
    return xs[cell.col + cell.col_span] - xs[cell.col] - 2 * PADDING


def _wrapped(text: str, room: float, is_bold: bool) -> list[str]:
    """Breaks a text into lines between its words, and within a word only if that is longer than a line."""
    lines = []
    for paragraph in text.split("\n"):
        line, used = "", 0.0
        for word in re.findall(r" ?[^ ]+", paragraph):
            for piece in word if _width(word, is_bold) > room + PADDING else [word]:
                if line and used + _width(piece, is_bold) > room:
                    lines.append(line)
                    line, used, piece = "", 0, piece.lstrip()
                line, used = line + piece, used + _width(piece, is_bold)
        lines.append(line)
    return lines


def _width(text: str, is_bold: bool) -> float:
    return sum(_letter_width(letter, is_bold) for letter in text)


@lru_cache(1 << 16)
def _letter_width(letter: str, is_bold: bool) -> float:
    return float(_FONTS[is_bold].text_length(letter, SIZE))
