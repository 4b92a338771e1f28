"""Cells that stand for more than the place that they are written in: group headings, and labels of several rows."""

from collections import Counter
from collections.abc import Sequence

from layout.boxes import Box, hull
from layout.page.grids import Slot
from layout.tables.candidate import Cells, Page
from layout.tables.columns import Columns
from layout.tables.lines import Chunk
from layout.tables.rows import Placed

CENTRED = 0.6  # of the type's size


def widened(line: Placed, below: Placed, columns: Columns, box: Box, page: Page) -> Placed:
    """A heading stands over the columns that its underline covers, or else over those that it is centred on."""
    cells = dict(line.cells)
    for span, chunk in line.cells.items():
        taken = {col for other in cells if other != span for col in other}
        rules = page.rules_in(chunk.box._replace(y0=chunk.middle, y1=below.line.middle))
        options = [
            wide
            for rule in rules
            if rule.x_overlap(box) < 0.95 * box.width
            for wide in [[n for n in columns.under(rule.x0, rule.x1) if rule.x0 < sum(columns.extent(n, n)) / 2 < rule.x1]]
            if wide and taken.isdisjoint(wide)
        ] or [
            list(range(first, last + 1))
            for first in range(max(1, span[0] - 6), min(span[0] + 1, len(columns) - 1) + 1)
            for last in range(max(first + 1, span[-1]), min(len(columns), span[-1] + 7))
            if taken.isdisjoint(range(first, last + 1)) and below.columns.issuperset(range(first, last + 1))
            if _is_centred(chunk.box, first, last, below, columns, chunk.size)
            if len(span) > 1 or not _is_over_its_own(chunk.box, span, below, chunk.size)
        ]
        own = below.cells.get(span)
        is_over = own and own.box.x_overlap(chunk.box) > 0.6 * min(own.box.width, chunk.box.width) and not _is_repeated(own, below)
        if not options and not is_over and not _is_over_its_own(chunk.box, span, below, chunk.size):
            options = [wide for wide in [_nearest(chunk.box, line, below)] if wide and taken.isdisjoint(range(wide[0], wide[-1] + 1))]
        if options:
            wide = max(options, key=lambda wide: (len(wide) == len(columns) - 1 or len(wide) <= (len(columns) - 1) / max(1, sum(s[0] > 0 for s in line.cells)) + 1, len(wide)))
            cells[range(wide[0], wide[-1] + 1)] = cells.pop(span)
    return Placed(line.line, cells)


def _nearest(box: Box, line: Placed, below: Placed) -> list[int]:
    """The columns, but for the first, whose headings are nearer to this one than to any other on its line."""
    groups = [chunk.box for span, chunk in line.cells.items() if span[0]]
    under = [(span, chunk.box) for span, chunk in below.cells.items() if span[0]]
    if box not in groups or 2 * len(groups) > len(under):
        return []
    return sorted(col for span, own in under if min(groups, key=lambda other: abs(other.cx - own.cx)) == box for col in span)


def _is_centred(box: Box, first: int, last: int, below: Placed, columns: Columns, size: float) -> bool:
    x0, x1 = columns.extent(first, last)
    under = [chunk.box for span, chunk in below.cells.items() if first <= span[0] <= last]
    x0, x1 = min([x0, *(one.x0 for one in under)]), max([x1, *(one.x1 for one in under)])
    return abs((x0 + x1) / 2 - box.cx) < CENTRED * size + 0.02 * (x1 - x0)


def _is_over_its_own(box: Box, span: range, below: Placed, size: float) -> bool:
    """Whether it is only the first line of the heading under it."""
    under = below.cells.get(span)
    if not under:
        return span[0] not in below.columns
    is_aligned = min(abs(under.box.x0 - box.x0), abs(under.box.x1 - box.x1), abs(under.box.cx - box.cx)) < 0.3 * size
    return is_aligned and not _is_repeated(under, below)


def _is_repeated(heading: Chunk, line: Placed) -> bool:
    """As the headings under each of several groups are."""
    counts = Counter(chunk.text for chunk in line.cells.values())
    return counts[heading.text] > 1 and sum(count > 1 for count in counts.values()) > 1


def with_row_spans(cells: Cells, first_row: int, page: Page) -> Cells:
    """A label that is centred on several rows, with none of their own in its column, spans them."""
    rows: dict[int, list[Slot]] = {}
    for slot in sorted(cells):
        rows.setdefault(slot.row, []).append(slot)
    boxes = {slot: hull(word.box for word in words) for slot, words in cells.items()}
    bands = {row: hull(boxes[slot] for slot in slots) for row, slots in rows.items() if row >= first_row}
    taken, result = {place for slot in cells for place in slot.places}, dict(cells)
    starts = {slot.col for slot in rows.get(first_row, ())}
    for slot in sorted(slot for slot in cells if slot.row >= first_row and slot.col_span == 1):
        if len(rows[slot.row]) > 1 and not _is_low(slot, boxes, rows) and (slot.col > 1 or (slot.col and 0 in starts)):
            continue
        free = _free_rows(slot, boxes[slot], bands, taken, page)
        size = 1.3 * boxes[slot].height if len(cells[slot]) == 1 else 2 * page.glyph
        others = hull(boxes[other] for other in rows[slot.row] if other != slot or len(rows[slot.row]) == 1)
        slack = min(CENTRED * min(size, 1.5 * page.glyph), abs(others.cy - boxes[slot].cy) + (0.5 + (len(rows[slot.row]) == 1)) * page.glyph)
        options = [
            (top, bottom)
            for top in free
            for bottom in free
            if top <= slot.row <= bottom and top < bottom and (top < slot.row or len(rows[slot.row]) == 1 or _is_low(slot, boxes, rows))
            if abs((bands[top].y0 + bands[bottom].y1) / 2 - boxes[slot].cy) < slack
        ]
        if options and any(map(str.isalpha, "".join(word.text for word in cells[slot]))) | (slot.col == 0):
            top, bottom = min(options, key=lambda pair: (pair[0], -pair[1]))
            if top == free[0]:
                wide = Slot(top, slot.col, bottom + 1 - top)
                result[wide] = result.pop(slot)
                taken.update(wide.places)
    return result


def _is_low(slot: Slot, boxes: dict[Slot, Box], rows: dict[int, list[Slot]]) -> bool:
    return all(boxes[slot].cy > boxes[other].y1 - 2 for other in rows[slot.row] if other != slot)


def _free_rows(slot: Slot, box: Box, bands: dict[int, Box], taken: set[tuple[int, int]], page: Page) -> Sequence[int]:
    """Those next to a cell's own that are blank in its column, as far as a rule."""
    ends = []
    for step in (-1, 1):
        row = slot.row
        while row + step in bands and (row + step, slot.col) not in taken and abs(row - slot.row) < 15:
            y0, y1 = sorted((bands[row].cy, bands[row + step].cy))
            if page.rules_in(box._replace(y0=y0, y1=y1)):
                break
            row += step
        ends.append(row)
    return range(ends[0], ends[1] + 1)
