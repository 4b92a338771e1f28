"""The signs round a candidate: whether it is all of a table, and no more than one. Lengths are in glyph heights."""

from collections.abc import Sequence

from layout.boxes import Box
from layout.tables.candidate import Candidate, Page
from layout.tables.lines import PROSE, Chunk, Line
from layout.tables.signs_inside import MOST_COMPARED, faults

NEXT_LINE = 4.5


def of_surroundings(table: Candidate, page: Page) -> dict[str, float]:
    box, frame, glyph = table.box, table.frame, page.glyph
    above, below = box._replace(y0=box.y0 - NEXT_LINE * glyph, y1=box.y0), box._replace(y0=box.y1, y1=box.y1 + NEXT_LINE * glyph)
    edges = [page.ruled_share(box._replace(y0=y0, y1=y1)) > 0.9 for y0, y1 in ((frame.y0 - 1.5 * glyph, frame.y0 + 2), (frame.y1 - 2, frame.y1 + 1.5 * glyph))]
    rules = [rule for rule in page.rules_in(box.grown(0, 1.5 * glyph)) if rule.width > 8 * glyph]
    ruled = Box(min(r.x0 for r in rules), 0, max(r.x1 for r in rules), 0) if rules else box
    pictures = sum(zone.box.clipped(box).area for zone in page.zones if zone.kind == "picture")
    zones = [(zone.box.clipped(box).area, zone.box.area) for zone in page.zones if zone.kind == "table"]
    grids = [grid.box for grid in page.grids if grid.is_regular and grid.box.overlaps(box)]
    return {
        "framed": sum(edges) / 2,
        "intruders": faults(word not in table.places for word in page.words_in(box)),
        "goes_on_above": _goes_on(table, _outside(page.lines_in(above), table)[-3:][::-1], glyph, bool(table.header_rows and edges[0])),
        "goes_on_below": _goes_on(table, _outside(page.lines_in(below), table)[:2], glyph, True),
        "goes_on_aside": _beside(table, page) * (1 if ruled.x0 < frame.x0 - 4 * glyph or ruled.x1 > frame.x1 + 4 * glyph else 0.5 - 0.4 * any(edges)),
        "unlabelled": float(bool(labels_left_out(table, page))),
        "past_rules": 0 if table.grid or len(rules) < 2 or ruled.width < 0.2 * box.width else 1 - min(1, ruled.x_overlap(box) / box.width),
        "in_table_zone": max((shared / (box.area + area - shared) for shared, area in zones), default=0) ** 2,
        "in_picture": min(1, pictures / max(1, box.area)),
        "part_of_grid": max((_left_out(grid, table, page) for grid in grids), default=0),
    }


def labels_left_out(table: Candidate, page: Page) -> list[Chunk]:
    """The text at the left of rows of figures that have none of their own."""
    beside = [] if table.has_labels or table.grid else page.chunks_in(table.box._replace(x0=0, x1=table.box.x0))
    texts = [chunk for chunk in beside if not chunk.is_figure]
    return texts if 2 * len(texts) >= len(table.rows) else []


def _outside(lines: Sequence[Line], table: Candidate) -> list[Line]:
    return [line for line in lines if line.chunks[0].words[0] not in table.places]


def _goes_on(table: Candidate, beyond: Sequence[Line], glyph: float, needs_figures: bool) -> float:
    """How well the first line outside that is more than a label keeps to its columns."""
    boxes = [box for slot, box in table.boxes.items() if slot.col > 0 or table.sorts[slot] == "number"]
    boxes, second = boxes[:MOST_COMPARED] + boxes[-MOST_COMPARED:], min((box.x0 for box in boxes), default=0)
    chunks = next((line.chunks for line in beyond if line.box.x1 > second), [])
    fitting = [
        chunk
        for chunk in chunks
        if any(min(abs(chunk.box.x0 - b.x0), abs(chunk.box.x1 - b.x1), abs(chunk.box.cx - b.cx)) < glyph / 2 for b in boxes)
        if not needs_figures or "number" not in table.sorts.values() or chunk.is_figure
    ]
    return min(1, len(fitting) / max(1, len(chunks) - 1)) * (1 if len(chunks) > 1 else 0.5)


def _beside(table: Candidate, page: Page) -> float:
    """The share of its rows that go on at either side, level with them and not in prose."""
    level = page.chunks_in(table.box._replace(x0=0, x1=page.sheet.box.x1))
    gutters = [gutter.cx for gutter, _ in page.gutters if gutter.y_overlap(table.box) > 0.8 * table.box.height and table.has_labels]
    level = [chunk for chunk in level if not any((x < chunk.box.cx) != (x < table.box.cx) for x in gutters)]
    aside = [chunk.middle for chunk in level if chunk.words[0] not in table.places and len(chunk.words) < PROSE - 2]
    rows = [table.lines[slots[0]][0].middle for slots in table.rows.values()][:MOST_COMPARED]
    return (sum(any(abs(middle - row) < 0.3 * page.glyph for middle in aside) for row in rows) / len(rows)) ** 2


def _left_out(grid: Box, table: Candidate, page: Page) -> float:
    inside = page.words_in(grid)
    share = sum(word in table.places for word in inside) / max(1, len(inside))
    return min(1, 4 * (1 - share)) if share else 0
