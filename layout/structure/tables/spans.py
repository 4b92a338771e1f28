"""Finds merged cells that no rules show: headings over several columns, and labels of several rows."""

import math
from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import replace

from layout.boxes import Box, bounding_box
from layout.page.grids import Slot
from layout.page.lines import SIZE_PER_HEIGHT, TextChunk
from layout.page.rendered import Word
from layout.structure.tables.candidate import Candidate
from layout.structure.tables.cell_statistics import misalignment
from layout.structure.tables.columns import ColumnEdges
from layout.structure.tables.page_index import PageIndex
from layout.structure.tables.rows import PlacedLine

MAX_OFF_CENTRE = 0.6  # font sizes, from a text's centre to that of the cells that it spans
OFF_CENTRE_PER_WIDTH = 0.02  # and this share of their width more
MAX_MISALIGNMENT = 0.3  # font sizes, between two lines of one heading
MIN_HEADING_OVERLAP = 0.6  # of the narrower of those two lines
MAX_UNDERLINE_WIDTH = 0.95  # of the table's width
MAX_COLUMN_REACH, MAX_ROW_REACH = 6, 15  # that a span reaches, from where its text stands


def widen_headings(line: PlacedLine, below: PlacedLine, columns: ColumnEdges, box: Box, page: PageIndex) -> PlacedLine:
    """Lets each heading span the columns that its underline covers, or else those that it is centred on."""
    cells = dict(line.cells)
    fair_share = (len(columns) - 1) / max(1, sum(span[0] > 0 for span in line.cells)) + 1
    for span, chunk in line.cells.items():
        taken = {col for other in cells if other != span for col in other}
        rules = page.rules_in(chunk.box.between(chunk.middle, below.line.middle))
        underlines = [rule for rule in rules if rule.x_overlap(box) < MAX_UNDERLINE_WIDTH * box.width]
        underlined = (_covered(rule, columns) for rule in underlines)
        for way in (underlined, _centred(chunk, span, below, columns), _nearest(chunk, span, line, below)):
            if options := [wide for wide in way if wide and taken.isdisjoint(wide)]:
                fair = [wide for wide in options if len(wide) == len(columns) - 1 or len(wide) <= fair_share]
                cells[max(fair or options, key=len)] = cells.pop(span)
                break
    return PlacedLine(line.line, cells)


def _covered(rule: Box, columns: ColumnEdges) -> range:
    """Returns the columns whose centres a rule passes."""
    found = [n for n in columns.overlapping(rule.x0, rule.x1) if rule.x0 < sum(columns.extent(n, n)) / 2 < rule.x1]
    return range(found[0], found[-1] + 1) if found else range(0)


def _centred(chunk: TextChunk, span: range, below: PlacedLine, columns: ColumnEdges) -> Iterator[range]:
    """Yields each run of headed columns that a heading is centred on."""
    if len(span) == 1 and _is_first_line(chunk.box, span, below, chunk.size):
        return
    for first in range(max(1, span[0] - MAX_COLUMN_REACH), min(span[0] + 2, len(columns))):
        for last in range(max(first + 1, span[-1]), min(len(columns), span[-1] + MAX_COLUMN_REACH + 1)):
            wide = range(first, last + 1)
            if not below.columns.issuperset(wide):
                break
            if _is_centred(chunk.box, first, last, below, columns, chunk.size):
                yield wide


def _nearest(chunk: TextChunk, span: range, line: PlacedLine, below: PlacedLine) -> Iterator[range]:
    """Yields the run of columns, after the first, that are nearer to this heading than to any other on its line."""
    box, own = chunk.box, below.cells.get(span)
    is_over = own and own.box.x_overlap(box) > MIN_HEADING_OVERLAP * min(own.box.width, box.width)
    if own and is_over and not _is_repeated(own, below):
        return
    groups = [other.box for columns, other in line.cells.items() if columns[0]]
    under = {columns: other.box.cx for columns, other in below.cells.items() if columns[0]}
    if box not in groups or 2 * len(groups) > len(under) or _is_first_line(box, span, below, chunk.size):
        return
    if found := [col for cols, x in under.items() if min(groups, key=lambda g: abs(g.cx - x)) == box for col in cols]:
        yield range(min(found), max(found) + 1)


def _is_centred(box: Box, first: int, last: int, below: PlacedLine, columns: ColumnEdges, size: float) -> bool:
    x0, x1 = columns.extent(first, last)
    under = [chunk.box for span, chunk in below.cells.items() if first <= span[0] <= last]
    x0, x1 = min([x0, *(heading.x0 for heading in under)]), max([x1, *(heading.x1 for heading in under)])
    return abs((x0 + x1) / 2 - box.cx) < MAX_OFF_CENTRE * size + OFF_CENTRE_PER_WIDTH * (x1 - x0)


def _is_first_line(box: Box, span: range, below: PlacedLine, size: float) -> bool:
    """Returns whether a box is only the first line of the heading under it."""
    under = below.cells.get(span)
    if not under:
        return span[0] not in below.columns
    return misalignment(under.box, box) < MAX_MISALIGNMENT * size and not _is_repeated(under, below)


def _is_repeated(heading: TextChunk, line: PlacedLine) -> bool:
    """Returns whether a heading and another both recur on their line, as those under several groups do."""
    counts = Counter(chunk.text for chunk in line.cells.values())
    return counts[heading.text] > 1 and sum(count > 1 for count in counts.values()) > 1


def with_row_spans(table: Candidate) -> Candidate:
    """Lets each label span the rows that it is centred on, if they are blank in its column."""
    cells, first_row = table.cells, table.header_rows
    rows = {row: slots for row, slots in table.rows.items() if row >= first_row}
    taken = {
        row: {col for _, first, _, span in slots for col in range(first, first + span)} for row, slots in rows.items()
    }
    if not (labels := list(_labels_by_blanks(table, rows, taken))):
        return table
    bands = {row: bounding_box([table.contents[slot].box for slot in slots]) for row, slots in rows.items()}
    result = dict(cells)
    for slot, is_level in labels:
        box = table.contents[slot].box
        free = _free_rows(slot, box, bands, taken, table.page)
        size = SIZE_PER_HEIGHT * box.height if len(cells[slot]) == 1 else math.inf
        slack = MAX_OFF_CENTRE * min(size, 1.5 * table.page.glyph)
        if ends := _centred_ends(box.cy, slack, free, bands, slot.row, is_level):
            result[Slot(free[0], slot.col, ends[-1] + 1 - free[0])] = result.pop(slot)
            for row in range(free[0], ends[-1] + 1):
                taken[row].add(slot.col)
    return table if result == cells else replace(table, cells=result)


def _labels_by_blanks(
    table: Candidate, rows: dict[int, list[Slot]], taken: dict[int, set[int]]
) -> Iterator[tuple[Slot, bool]]:
    """Yields each label that has a blank above or below it, and whether it is level with the rest of its row."""
    has_first_column = 0 in taken.get(table.header_rows, ())
    for row, slots in rows.items():
        own = taken[row]
        if not (by_blanks := own - (taken.get(row - 1, own) & taken.get(row + 1, own))):
            continue
        boxes = [table.contents[slot].box for slot in slots]
        *_, second, lowest = sorted([-math.inf, *[box.y1 for box in boxes]])
        for slot, box in zip(slots, boxes, strict=True):
            if slot.col in by_blanks and slot.col_span == 1:
                is_level = box.cy <= (second if box.y1 == lowest else lowest) - 2
                if _may_be_label(slot, table.cells[slot], is_level, has_first_column):
                    yield slot, is_level


def _may_be_label(slot: Slot, words: Sequence[Word], is_level: bool, has_first_column: bool) -> bool:
    """Returns whether a cell may label several rows. One level with its row must be in the body's first column."""
    if is_level and (slot.col > 1 or (slot.col and has_first_column)):
        return False
    return not slot.col or any(letter.isalpha() for word in words for letter in word.text)


def _centred_ends(
    middle: float, slack: float, free: Sequence[int], bands: dict[int, Box], row: int, is_level: bool
) -> list[int]:
    """Returns the rows at which a span from the first of `free` could end and be centred on `middle`."""
    return [
        bottom
        for bottom in free
        if (free[0] < row < bottom if is_level else free[0] < bottom >= row)
        if abs((bands[free[0]].y0 + bands[bottom].y1) / 2 - middle) < slack
    ]


def _free_rows(
    slot: Slot, box: Box, bands: dict[int, Box], taken: dict[int, set[int]], page: PageIndex
) -> Sequence[int]:
    """Returns a cell's row and the rows next to it that are blank in its column, as far as a rule."""
    ends = []
    for step in (-1, 1):
        row = slot.row
        while row + step in bands and slot.col not in taken[row + step] and abs(row - slot.row) < MAX_ROW_REACH:
            y0, y1 = sorted((bands[row].cy, bands[row + step].cy))
            if page.rules_in(box.between(y0, y1)):
                break
            row += step
        ends.append(row)
    return range(ends[0], ends[1] + 1)
