"""Grids from the white space between a region's words, and from whatever rules it has."""

from collections import Counter
from collections.abc import Iterator, Sequence

from layout.boxes import Box, hull
from layout.page.grids import Slot
from layout.tables.candidate import Candidate, Cells, Page
from layout.tables.columns import Columns, uprights_of
from layout.tables.header import MOST_ROWS, header_rows
from layout.tables.lines import Chunk, Line, finely
from layout.tables.rows import Placed, Row, groupings
from layout.tables.spans import widened, with_row_spans


def from_whitespace(lines: Sequence[Line], page: Page) -> Iterator[Candidate]:
    yield from _grids(lines, page)
    fine = [finely(line) for line in lines]
    if 2 * sum(len(a.chunks) > len(b.chunks) for a, b in zip(fine, lines, strict=True)) > len(lines):
        yield from _grids(fine, page)


def _grids(lines: Sequence[Line], page: Page) -> Iterator[Candidate]:
    box = hull(line.box for line in lines)
    uprights = uprights_of(page.sheet.rules.vertical, box, page.glyph)
    head = next((n for n, line in enumerate(lines[: MOST_ROWS + 1]) if line.has_figures), 0)
    for _ in range(2):  # the header is known only once there are columns, and those depend on it
        columns = Columns(lines[:head], lines[head:], uprights)
        if len(columns) < 2:
            return
        placed = [_placed(line, columns) for line in lines]
        for n in reversed(range(min(head + 1, len(lines) - 1))):
            if n < head - 1 or (n == head - 1 and len(placed[n].cells) < len(columns) - 1 and _may_head(placed[n + 1])):
                placed[n] = widened(placed[n], placed[n + 1], columns, box, page)
        found = header_rows(Candidate("whitespace", _cells([[one] for one in placed])), page)
        if found == head or found >= len(lines):
            break
        head = found
    head = min(head, len(lines) - 1)
    for rows in groupings(placed[head:], columns, box, page):
        cells = _cells([*([one] for one in placed[:head]), *rows])
        yield Candidate("whitespace", with_row_spans(_with_sections(cells, head, len(columns), box), head, page), marked_header=head)


def _with_sections(cells: Cells, head: int, width: int, box: Box) -> Cells:
    """A title that has a row to itself, in the middle of the table, spans it."""
    counts, result = Counter(slot.row for slot in cells), Cells()
    for slot, words in cells.items():
        own = hull(word.box for word in words) if counts[slot.row] == 1 and slot.row >= head else None
        is_title = own and abs(own.cx - box.cx) < 0.04 * box.width and own.x0 > box.x0 + own.height and len(words[0].text) > 2
        result[Slot(slot.row, 0, 1, width) if is_title else slot] = words
    return result


def _may_head(line: Placed) -> bool:
    return not any("." in chunk.text for chunk in line.cells.values() if chunk.is_figure) and 0 not in line.columns


def _placed(line: Line, columns: Columns) -> Placed:
    cells: list[tuple[range, Chunk]] = []
    for chunk in line.chunks:
        for part, span in columns.place(chunk):
            if cells and (last := cells[-1][0])[-1] >= span[0]:
                if len(last) > 1 and last[-1] == span[0]:  # a long text runs on beside a short figure
                    cells[-1] = last[:-1], cells[-1][1]
                elif len(span) > 1 and last[-1] == span[0]:
                    span = span[1:]
                else:
                    span, part = range(last[0], max(last.stop, span.stop)), Chunk([*cells.pop()[1].words, *part.words])
            cells.append((span, part))
    return Placed(line, dict(cells))


def _cells(rows: Sequence[Row]) -> Cells:
    cells: Cells = {}
    for number, row in enumerate(rows):
        found = [(span, chunk) for line in row for span, chunk in line.cells.items()]
        starts = {span[0] for span, _ in found}
        for start in sorted(starts):
            own = [(span, chunk) for span, chunk in found if span[0] == start]
            end = min([max(span.stop for span, _ in own), *(other for other in starts if other > start)])
            cells[Slot(number, start, 1, end - start)] = [word for _, chunk in own for word in chunk.words]
    return cells
