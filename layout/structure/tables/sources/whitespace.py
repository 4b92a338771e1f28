"""Proposes grids from the white space between a region's words, and from whatever rules it has."""

from collections.abc import Iterator, Sequence
from dataclasses import replace
from itertools import zip_longest

from layout.boxes import Box, bounding_box
from layout.page.grids import Slot, slot_at
from layout.page.lines import Line, TextChunk
from layout.page.rendered import Word
from layout.structure.tables.candidate import Candidate, PageIndex
from layout.structure.tables.columns import ColumnEdges, vertical_rules_in
from layout.structure.tables.header import MAX_HEADER_ROWS, header_rows
from layout.structure.tables.rows import PlacedLine, Row, row_groupings
from layout.structure.tables.spans import widen_headings, with_row_spans

MAX_TITLE_OFFSET = 0.04  # of the table's width, from its centre to that of a section's title


def from_whitespace(lines: Sequence[Line], page: PageIndex) -> Iterator[Candidate]:
    """Yields the grids of a region's lines, and those of the lines finely split, if that splits most of them."""
    yield from _grids(lines, page)
    if 2 * sum(line.finely_split is not None for line in lines) > len(lines):
        yield from _grids([line.finely_split or line for line in lines], page)


def _grids(lines: Sequence[Line], page: PageIndex) -> Iterator[Candidate]:
    """Yields a grid for each way to group the lines under the header into rows."""
    box = bounding_box(line.box for line in lines)
    vertical_rules = vertical_rules_in(page.rendered.rules.vertical, box, page.glyph)
    header_lines = next((n for n, line in enumerate(lines[: MAX_HEADER_ROWS + 1]) if line.has_figures), 0)
    place = page.memoized(_place_line)  # most of a page's regions place a line alike
    for _ in range(2):  # the header is known only once there are columns, and those depend on it
        columns = ColumnEdges(lines[:header_lines], lines[header_lines:], vertical_rules, page)
        if len(columns) < 2:
            return
        parts = [tuple([part for chunk in line.chunks for part in columns.place(chunk)]) for line in lines]
        placed = list(map(place, lines, parts))
        _widen_header(placed, header_lines, columns, box, page)
        by_line = _candidate([[line] for line in placed], page)
        found = header_rows(by_line, page)
        if found == header_lines or found >= len(lines):
            break
        header_lines = found
    header_lines = min(header_lines, len(lines) - 1)
    header = [[line] for line in placed[:header_lines]]
    for rows in row_groupings(placed[header_lines:], columns, box, page):
        table = by_line if header_lines + len(rows) == len(lines) else _candidate(header + rows, page)
        table.marked_header_rows = header_lines
        yield with_row_spans(_with_section_titles(table, len(columns), box))


def _widen_header(placed: list[PlacedLine], header_lines: int, columns: ColumnEdges, box: Box, page: PageIndex) -> None:
    """Lets headings span those under them. The header's last line does only if it is sparse and more may follow."""
    for n in reversed(range(min(header_lines, len(placed) - 1))):
        line, below = placed[n], placed[n + 1]
        if n < header_lines - 1 or (len(line.cells) < len(columns) - 1 and _may_be_headings(below)):
            placed[n] = widen_headings(line, below, columns, box, page)


def _may_be_headings(line: PlacedLine) -> bool:
    """Returns whether a line has no figure with a point, and nothing in the first column."""
    return not any("." in chunk.text for chunk in line.cells.values() if chunk.is_figure) and 0 not in line.columns


def _with_section_titles(table: Candidate, width: int, box: Box) -> Candidate:
    """Lets each centred title that has a row of the body to itself span the table."""
    alone = [slots[0] for row, slots in table.rows.items() if len(slots) == 1 and row >= table.marked_header_rows]
    if not (titles := {slot for slot in alone if _is_centred_title(table, slot, box)}):
        return table
    cells = {Slot(slot.row, 0, 1, width) if slot in titles else slot: words for slot, words in table.cells.items()}
    return replace(table, cells=cells)


def _is_centred_title(table: Candidate, slot: Slot, region: Box) -> bool:
    box, first_word = table.contents[slot].box, table.cells[slot][0]
    is_indented = box.x0 > region.x0 + box.height
    return abs(box.cx - region.cx) < MAX_TITLE_OFFSET * region.width and is_indented and len(first_word.text) > 2


def _place_line(line: Line, parts: tuple[tuple[TextChunk, range], ...]) -> PlacedLine:
    """Puts a line's chunks in their columns. Of two that share one, a spanning chunk gives way, or else they join."""
    cells: list[tuple[range, TextChunk]] = []
    for part, span in parts:
        if cells and cells[-1][0][-1] >= span[0]:
            last_span, last = cells[-1]
            shares_one = last_span[-1] == span[0]
            if shares_one and len(last_span) > 1:  # a long text runs on beside a short figure
                cells[-1] = last_span[:-1], last
            elif shares_one and len(span) > 1:
                span = span[1:]
            else:
                cells.pop()
                span = range(last_span[0], max(last_span.stop, span.stop))
                part = TextChunk((*last.words, *part.words))
        cells.append((span, part))
    return PlacedLine(line, dict(cells))


def _candidate(rows: Sequence[Row], page: PageIndex) -> Candidate:
    row_cells = page.memoized(_row_cells)  # a page's grids have most of their rows in common
    cells = {slot_at(n, col, 1, span): words for n, row in enumerate(rows) for col, span, words in row_cells(*row)}
    return Candidate(page, "whitespace", cells)


def _row_cells(*row: PlacedLine) -> list[tuple[int, int, list[Word]]]:
    """Returns each cell's column, span and words. Chunks that start in one column are a cell, up to the next."""
    stops: dict[int, int] = {}
    words: dict[int, list[Word]] = {}
    for line in row:
        for span, chunk in line.cells.items():
            if (start := span.start) in stops:
                stops[start] = max(stops[start], span.stop)
                words[start] += chunk.words
            else:
                stops[start], words[start] = span.stop, [*chunk.words]
    starts = sorted(stops)
    return [
        (start, (end if end and end < stops[start] else stops[start]) - start, words[start])
        for start, end in zip_longest(starts, starts[1:])
    ]
