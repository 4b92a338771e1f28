"""Proposes grids from the white space between a region's words, and from whatever rules it has."""

from collections.abc import Iterator, Sequence
from dataclasses import replace
from itertools import islice, zip_longest

from layout.boxes import Box, bounding_box
from layout.fitted import Array
from layout.page.grids import Slot, slot_at
from layout.page.lines import Line, TextChunk
from layout.page.rendered import Word
from layout.structure.tables.candidate import Candidate
from layout.structure.tables.columns import ColumnEdges, vertical_rules_in
from layout.structure.tables.glued_figures import with_quantities_apart
from layout.structure.tables.headings import with_predicted_header
from layout.structure.tables.lanes import Role, header_lengths
from layout.structure.tables.page_index import PageIndex
from layout.structure.tables.regions import Region
from layout.structure.tables.rows import PlacedLine, Row, row_groupings
from layout.structure.tables.spans import with_row_spans

MAX_TITLE_OFFSET = 0.04  # of the table's width, from its centre to that of a section's title


def from_whitespace(region: Region, page: PageIndex) -> Iterator[Candidate]:
    """Yields a region's grids with its likeliest header, in each way to cut its chunks, and one for each other."""
    lines, roles = region.lines, region.lane.log_odds[:, region.extent]
    splittings = [lines, *filter(None, [with_quantities_apart(lines)])]
    if _may_have_tight_columns(lines):
        splittings.append([line.finely_split or line for line in lines])
    if 5 * sum(line.coarsely_joined is not None for line in lines) > len(lines):
        splittings.append([line.coarsely_joined or line for line in lines])
    lengths = header_lengths(roles[Role.HEADER], page.breadth.min_chance)
    likeliest, *others = dict.fromkeys(min(length, len(lines) - 1) for length in lengths)
    tables = [table for split in splittings for table in _grids(split, likeliest, roles[Role.WRAPPED], page)]
    tables += [table for length in others for table in islice(_grids(lines, length, roles[Role.WRAPPED], page), 1)]
    for table in tables:
        table.lane = region.lane
        yield with_predicted_header(table)


def _may_have_tight_columns(lines: Sequence[Line]) -> bool:
    """Returns whether most lines have wide spaces in their chunks, and not only between the words of labels."""
    split = [line for line in lines if line.finely_split]
    chunks = (chunk for line in split for chunk in line.chunks if len(chunk.words) > 1)
    has_figures = any(character.isdecimal() for chunk in chunks for character in chunk.text)
    return 2 * len(split) > len(lines) and (has_figures or lines[0] in split)


def _grids(lines: Sequence[Line], header_lines: int, wrapped: Array, page: PageIndex) -> Iterator[Candidate]:
    """Yields a grid for each way to group the lines under the header into rows."""
    box = bounding_box(line.box for line in lines)
    vertical_rules = vertical_rules_in(page.rendered.rules.vertical, box, page.glyph)
    columns = ColumnEdges(lines[:header_lines], lines[header_lines:], vertical_rules, page)
    if len(columns) < 2:
        return
    parts = [tuple([part for chunk in line.chunks for part in columns.place(chunk)]) for line in lines]
    placed = list(map(page.memoized(_place_line), lines, parts))  # most of a page's regions place a line alike
    header = [[line] for line in placed[:header_lines]]
    for rows in row_groupings(placed[header_lines:], wrapped[header_lines:], box, page):
        table = _candidate(header + rows, header_lines, page)
        yield with_row_spans(_with_section_titles(table, len(columns), box))


def _with_section_titles(table: Candidate, width: int, box: Box) -> Candidate:
    """Lets each centred title that has a row of the body to itself span the table."""
    alone = [slots[0] for row, slots in table.rows.items() if len(slots) == 1 and row >= table.header_rows]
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


def _candidate(rows: Sequence[Row], header_rows: int, page: PageIndex) -> Candidate:
    row_cells = page.memoized(_row_cells)  # a page's grids have most of their rows in common
    cells = {slot_at(n, col, 1, span): words for n, row in enumerate(rows) for col, span, words in row_cells(*row)}
    return Candidate(page, "whitespace", cells, header_rows=header_rows)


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
