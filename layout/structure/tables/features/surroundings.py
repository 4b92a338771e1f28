"""The signs round a candidate: whether it is all of a table, and no more than one. Lengths are in glyph heights."""

from bisect import bisect_left
from collections.abc import Sequence

from layout.boxes import Box, hull
from layout.page.lines import PROSE, Chunk, Line
from layout.structure.tables.candidate import Candidate, Page
from layout.structure.tables.features.measures import MOST_COMPARED, faults

NEXT_LINE = 4.5  # how far above and below the table may go on
RULE_REACH = 1.5  # how far above and below a rule is still the table's
SHORTEST_RULE = 8
OVERHANG = 4  # rules that run on this far at a side are those of a wider table
FRAMED = 0.9  # of the table's width: a rule along its top or foot
LEVEL = 0.3  # between the middles of a row and of a text beside it


def of_surroundings(table: Candidate) -> dict[str, float]:
    box = table.box
    has_top_rule, has_foot_rule = _ruled_edges(table)
    near = table.page.rules_in(box.grown(0, RULE_REACH * table.page.glyph))
    rules = [rule for rule in near if rule.width > SHORTEST_RULE * table.page.glyph]
    grids = [grid for grid in table.page.regular_grids if grid.overlaps(box)]
    return {
        "framed": (has_top_rule + has_foot_rule) / 2,
        "intruders": faults([word not in table.words for word in table.page.words_in(box)]),
        "goes_on_above": _goes_on_above(table, has_top_rule),
        "goes_on_below": _goes_on_below(table),
        "goes_on_aside": _goes_on_aside(table, rules, has_top_rule or has_foot_rule),
        "unlabelled": float(bool(labels_left_out(table))),
        "past_rules": 0 if table.grid else _past_rules(box, rules),
        "in_table_zone": in_table_zone(box, table.page),
        "in_picture": in_picture(box, table.page),
        "part_of_grid": max((_part_of_grid(grid, table) for grid in grids), default=0),
    }


def labels_left_out(table: Candidate) -> list[Chunk]:
    """The text at the left of rows of figures that have none of their own."""
    if table.grid or table.has_labels:
        return []
    beside = table.page.chunks_in(table.box._replace(x0=0, x1=table.box.x0))
    texts = [chunk for chunk in beside if not chunk.is_figure]
    return texts if 2 * len(texts) >= len(table.rows) else []


def _ruled_edges(table: Candidate) -> tuple[bool, bool]:
    """Whether a rule runs along its top, and whether one runs along its foot."""
    reach = RULE_REACH * table.page.glyph
    _, top, _, foot = table.frame
    return (
        table.page.ruled_share(table.box, top - reach, top + 2) > FRAMED,
        table.page.ruled_share(table.box, foot - 2, foot + reach) > FRAMED,
    )


def _goes_on_above(table: Candidate, has_top_rule: bool) -> float:
    above = table.box.between(table.box.y0 - NEXT_LINE * table.page.glyph, table.box.y0)
    nearest = _other_lines(table, above)[::-1][:3]
    return _fit_to_columns(table, nearest, table.page.glyph, needs_figures=has_top_rule and table.header_rows > 0)


def _goes_on_below(table: Candidate) -> float:
    below = table.box.between(table.box.y1, table.box.y1 + NEXT_LINE * table.page.glyph)
    nearest = _other_lines(table, below)[:2]
    return _fit_to_columns(table, nearest, table.page.glyph, needs_figures=True)


def _other_lines(table: Candidate, box: Box) -> list[Line]:
    return [line for line in table.page.lines_in(box) if line.chunks[0].words[0] not in table.words]


def _fit_to_columns(table: Candidate, lines: Sequence[Line], glyph: float, needs_figures: bool) -> float:
    """How well the first of the lines that is more than a label keeps to the table's columns.

    With `needs_figures`, only figures count, if the table has any numbers.
    """
    if not lines:
        return 0
    values = [cell.box for slot, cell in table.contents.items() if slot.col > 0 or cell.sort == "number"]
    labels_end = min([box.x0 for box in values], default=0)
    chunks = next((line.chunks for line in lines if line.box.x1 > labels_end), [])
    only_figures = needs_figures and table.numbers > 0
    if not (counted := [chunk.box for chunk in chunks if chunk.is_figure or not only_figures]):
        return 0
    compared = values if len(values) < 2 * MOST_COMPARED else values[:MOST_COMPARED] + values[-MOST_COMPARED:]
    fitting = sum([_lines_up(box, compared, glyph / 2) for box in counted])
    share = min(1, fitting / max(1, len(chunks) - 1))
    return share if len(chunks) > 1 else share * 0.5


def _lines_up(box: Box, others: Sequence[Box], slack: float) -> bool:
    """Whether a box shares a left edge, a right edge or a middle with any of the others."""
    left, right, middle = box.x0, box.x1, box.cx
    return any(
        abs(left - x0) < slack or abs(right - x1) < slack or abs(middle - (x0 + x1) / 2) < slack
        for x0, _, x1, _ in others
    )


def _goes_on_aside(table: Candidate, rules: Sequence[Box], is_framed: bool) -> float:
    """Rows that go on at a side. They count fully if its rules go on too, and little if those end with it."""
    ruled = hull(rules) if rules else table.box
    overhang = OVERHANG * table.page.glyph
    rules_go_on = ruled.x0 < table.frame.x0 - overhang or ruled.x1 > table.frame.x1 + overhang
    weight = 1 if rules_go_on else 0.5 - 0.4 * is_framed
    return _share_going_on_aside(table) ** 2 * weight


def _share_going_on_aside(table: Candidate) -> float:
    """The share of its rows that are level with a short text outside it, with no gutter between."""
    box = table.box
    level = table.page.chunks_in(Box(0, box.y0, table.page.rendered.box.x1, box.y1))
    chunks = [chunk for chunk in level if chunk.words[0] not in table.words and len(chunk.words) < PROSE - 2]
    gutters = [gutter.cx for gutter, _ in table.page.gutters if gutter.y_overlap(box) > 0.8 * box.height]
    if chunks and gutters and table.has_labels:
        chunks = [chunk for chunk in chunks if all((x < chunk.cx) == (x < box.cx) for x in gutters)]
    if not (aside := sorted([chunk.middle for chunk in chunks])):
        return 0
    rows = [table.contents[slots[0]].top for slots in table.rows.values()][:MOST_COMPARED]
    return sum([_distance(row, aside) < LEVEL * table.page.glyph for row in rows]) / len(rows)


def _distance(level: float, others: Sequence[float]) -> float:
    """To the nearest of `others`, which are in order."""
    at = bisect_left(others, level, hi=len(others) - 1)
    return min(abs(others[at] - level), abs(others[at - 1] - level))


def _past_rules(box: Box, rules: Sequence[Box]) -> float:
    """The share of its width that sticks out past its rules."""
    if len(rules) < 2:
        return 0
    ruled = hull(rules)
    return 0 if ruled.width < 0.2 * box.width else 1 - min(1, ruled.x_overlap(box) / box.width)


def in_table_zone(box: Box, page: Page) -> float:
    """The square of its best intersection over union with a table that the layout model found."""
    areas = [
        (zone.box.clipped(box).area, zone.box.area)
        for zone in page.zones
        if zone.kind == "table" and zone.box.overlaps(box)
    ]
    return max((shared / (box.area + area - shared) for shared, area in areas), default=0) ** 2


def in_picture(box: Box, page: Page) -> float:
    covered = sum(
        zone.box.clipped(box).area for zone in page.zones if zone.kind == "picture" and zone.box.overlaps(box)
    )
    return min(1, covered / max(1, box.area))


def _part_of_grid(grid: Box, table: Candidate) -> float:
    """How much it leaves out of a ruled grid that it takes words from. A quarter counts in full."""
    inside = table.page.words_in(grid)
    share = len(table.words.intersection(inside)) / max(1, len(inside))
    return min(1, 4 * (1 - share)) if share else 0
