"""Grids from the white space between a region's words, and from whatever rules it has."""

from collections.abc import Iterator, Sequence
from dataclasses import replace
from itertools import zip_longest

from layout.boxes import Box, hull
from layout.page.grids import Slot, slot_at
from layout.page.lines import Chunk, Line
from layout.page.rendered import Word
from layout.structure.tables.candidate import Candidate, Page
from layout.structure.tables.columns import Columns, uprights_of
from layout.structure.tables.header import MOST_ROWS, header_rows
from layout.structure.tables.rows import Placed, Row, groupings
from layout.structure.tables.spans import widened, with_row_spans

CENTRED = 0.04  # of the table's width, from its middle to that of a section's title


def from_whitespace(lines: Sequence[Line], page: Page) -> Iterator[Candidate]:
    """The grids of a region, and those of its finely parted lines, if that parts most of them."""
    yield from _grids(lines, page)
    if 2 * sum(line.fine is not None for line in lines) > len(lines):
        yield from _grids([line.fine or line for line in lines], page)


def _grids(lines: Sequence[Line], page: Page) -> Iterator[Candidate]:
    """A grid for each way to group the lines under the header into rows."""
    box = hull(line.box for line in lines)
    uprights = uprights_of(page.rendered.rules.vertical, box, page.glyph)
    head = next((n for n, line in enumerate(lines[: MOST_ROWS + 1]) if line.has_figures), 0)  # lines in the header
    place = page.memoized(_joined)  # most of a page's regions place a line alike
    for _ in range(2):  # the header is known only once there are columns, and those depend on it
        columns = Columns(lines[:head], lines[head:], uprights, page)
        if len(columns) < 2:
            return
        placed = [
            place(line, tuple([part for chunk in line.chunks for part in columns.place(chunk)])) for line in lines
        ]
        _widen_headings(placed, head, columns, box, page)
        by_line = _candidate([[line] for line in placed], page)
        found = header_rows(by_line, page)
        if found == head or found >= len(lines):
            break
        head = found
    head = min(head, len(lines) - 1)
    header = [[line] for line in placed[:head]]
    for rows in groupings(placed[head:], columns, box, page):
        table = by_line if head + len(rows) == len(lines) else _candidate(header + rows, page)
        table.marked_header = head
        yield with_row_spans(_with_sections(table, len(columns), box))


def _widen_headings(placed: list[Placed], head: int, columns: Columns, box: Box, page: Page) -> None:
    """Let headings span those under them. The header's last line does so only if it is sparse and more may follow."""
    for n in reversed(range(min(head, len(placed) - 1))):
        line, below = placed[n], placed[n + 1]
        if n < head - 1 or (len(line.cells) < len(columns) - 1 and _may_head(below)):
            placed[n] = widened(line, below, columns, box, page)


def _may_head(line: Placed) -> bool:
    """Whether a line may be headings: it has no figure with a point, and nothing in the first column."""
    return not any("." in chunk.text for chunk in line.cells.values() if chunk.is_figure) and 0 not in line.columns


def _with_sections(table: Candidate, width: int, box: Box) -> Candidate:
    """A centred title that has a row of the body to itself spans the table."""
    alone = [slots[0] for row, slots in table.rows.items() if len(slots) == 1 and row >= table.marked_header]
    if not (titles := {slot for slot in alone if _is_centred_title(table, slot, box)}):
        return table
    cells = {Slot(slot.row, 0, 1, width) if slot in titles else slot: words for slot, words in table.cells.items()}
    return replace(table, cells=cells)


def _is_centred_title(table: Candidate, slot: Slot, region: Box) -> bool:
    box, first_word = table.contents[slot].box, table.cells[slot][0]
    is_indented = box.x0 > region.x0 + box.height
    return abs(box.cx - region.cx) < CENTRED * region.width and is_indented and len(first_word.text) > 2


def _joined(line: Line, parts: tuple[tuple[Chunk, range], ...]) -> Placed:
    """A line's chunks in their columns. Of two that share a column, a spanning one gives way, or else they join."""
    cells: list[tuple[range, Chunk]] = []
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
                part = Chunk((*last.words, *part.words))
        cells.append((span, part))
    return Placed(line, dict(cells))


def _candidate(rows: Sequence[Row], page: Page) -> Candidate:
    row_cells = page.memoized(_row_cells)  # a page's grids have most of their rows in common
    cells = {slot_at(n, col, 1, span): words for n, row in enumerate(rows) for col, span, words in row_cells(*row)}
    return Candidate(page, "whitespace", cells)


def _row_cells(*row: Placed) -> list[tuple[int, int, list[Word]]]:
    """Each cell's column, span and words. Chunks that start in one column are a cell, which stops at the next."""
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
