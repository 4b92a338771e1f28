"""The features of what surrounds a candidate: whether it is exactly one table. Lengths are in glyph heights."""

from bisect import bisect_left
from collections.abc import Sequence

from layout.boxes import Box, bounding_box
from layout.page.lines import MIN_PROSE_WORDS, Line, TextChunk
from layout.structure.tables.candidate import Candidate
from layout.structure.tables.cell_statistics import misalignment
from layout.structure.tables.features.measures import MAX_COMPARED, fault_score
from layout.structure.tables.page_index import PageIndex

MAX_LINE_DISTANCE = 4.5  # how far above and below the table may go on
MAX_RULE_DISTANCE = 1.5  # how far above and below a rule is still the table's
MIN_RULE_LENGTH = 8
MAX_OVERHANG = 4  # rules that run on this far at a side are those of a wider table
MIN_BORDER_WIDTH = 0.9  # of the table's width: a rule along its top or bottom
MAX_ROW_OFFSET = 0.3  # between the middles of a row and of a text beside it
MIN_GUTTER_HEIGHT = 0.8  # of the table's height
MIN_RULED_WIDTH = 0.2  # of the table's width: shorter rules say nothing of it


def surrounding_features(table: Candidate) -> dict[str, float]:
    box, page = table.box, table.page
    has_top_rule, has_bottom_rule = _ruled_edges(table)
    near = page.rules_in(box.grown(0, MAX_RULE_DISTANCE * page.glyph))
    rules = [rule for rule in near if rule.width > MIN_RULE_LENGTH * page.glyph]
    grids = [grid for grid in page.regular_grids if grid.overlaps(box)]
    return {
        "top_and_bottom_rules": (has_top_rule + has_bottom_rule) / 2,
        "words_left_out": fault_score([word not in table.words for word in page.words_in(box)]),
        "continues_above": _continues_above(table, has_top_rule),
        "continues_below": _continues_below(table),
        "continues_beside": _continues_beside(table, rules, has_top_rule or has_bottom_rule),
        "labels_left_out": float(bool(labels_left_out(table))),
        "wider_than_rules": 0 if table.grid else _wider_than_rules(box, rules),
        "in_table_zone": _in_table_zone(box, page),
        "part_of_ruled_grid": max((_part_of_ruled_grid(grid, table) for grid in grids), default=0),
    }


def labels_left_out(table: Candidate) -> list[TextChunk]:
    """Returns the text on the left of a table whose rows of figures have no labels."""
    if table.grid or table.has_labels:
        return []
    beside = table.page.chunks_in(table.box._replace(x0=0, x1=table.box.x0))
    texts = [chunk for chunk in beside if not chunk.is_figure]
    return texts if 2 * len(texts) >= len(table.rows) else []


def _ruled_edges(table: Candidate) -> tuple[bool, bool]:
    """Returns whether a rule runs along the table's top, and whether one runs along its bottom."""
    reach = MAX_RULE_DISTANCE * table.page.glyph
    _, top, _, bottom = table.frame
    return (
        table.page.ruled_share(table.box, top - reach, top + 2) > MIN_BORDER_WIDTH,
        table.page.ruled_share(table.box, bottom - 2, bottom + reach) > MIN_BORDER_WIDTH,
    )


def _continues_above(table: Candidate, has_top_rule: bool) -> float:
    above = table.box.between(table.box.y0 - MAX_LINE_DISTANCE * table.page.glyph, table.box.y0)
    nearest = _other_lines(table, above)[::-1][:3]
    return _fit_to_columns(table, nearest, table.page.glyph, needs_figures=has_top_rule and table.header_rows > 0)


def _continues_below(table: Candidate) -> float:
    below = table.box.between(table.box.y1, table.box.y1 + MAX_LINE_DISTANCE * table.page.glyph)
    nearest = _other_lines(table, below)[:2]
    return _fit_to_columns(table, nearest, table.page.glyph, needs_figures=True)


def _other_lines(table: Candidate, box: Box) -> list[Line]:
    return [line for line in table.page.lines_in(box) if line.chunks[0].words[0] not in table.words]


def _fit_to_columns(table: Candidate, lines: Sequence[Line], glyph: float, needs_figures: bool) -> float:
    """Scores how well the first of the lines that is more than a label keeps to the table's columns.

    With `needs_figures`, only figures count, if the table has any numbers.
    """
    if not lines:
        return 0
    values = [cell.box for slot, cell in table.contents.items() if slot.col > 0 or cell.type == "number"]
    labels_end = min([box.x0 for box in values], default=0)
    chunks = next((line.chunks for line in lines if line.box.x1 > labels_end), [])
    only_figures = needs_figures and table.number_count > 0
    if not (counted := [chunk.box for chunk in chunks if chunk.is_figure or not only_figures]):
        return 0
    compared = values if len(values) < 2 * MAX_COMPARED else values[:MAX_COMPARED] + values[-MAX_COMPARED:]
    slack = glyph / 2
    fitting = sum([any(misalignment(box, other) < slack for other in compared) for box in counted])
    share = min(1, fitting / max(1, len(chunks) - 1))
    return share if len(chunks) > 1 else share / 2


def _continues_beside(table: Candidate, rules: Sequence[Box], is_framed: bool) -> float:
    """Scores the rows that continue beside the table: fully if its rules do too, and little if those end with it."""
    ruled = bounding_box(rules) if rules else table.box
    overhang = MAX_OVERHANG * table.page.glyph
    rules_continue = ruled.x0 < table.frame.x0 - overhang or ruled.x1 > table.frame.x1 + overhang
    weight = 1 if rules_continue else 0.5 - 0.4 * is_framed
    return _share_continued_beside(table) ** 2 * weight


def _share_continued_beside(table: Candidate) -> float:
    """Returns the share of the rows that are level with a short text outside the table, with no gutter between."""
    box, page = table.box, table.page
    level = page.chunks_in(Box(0, box.y0, page.rendered.box.x1, box.y1))
    chunks = [chunk for chunk in level if chunk.words[0] not in table.words and len(chunk.words) < MIN_PROSE_WORDS - 2]
    gutters = [gutter.cx for gutter in page.gutters if gutter.y_overlap(box) > MIN_GUTTER_HEIGHT * box.height]
    if chunks and gutters and table.has_labels:
        chunks = [chunk for chunk in chunks if all((x < chunk.cx) == (x < box.cx) for x in gutters)]
    if not (beside := sorted([chunk.middle for chunk in chunks])):
        return 0
    rows = [table.contents[slots[0]].top for slots in table.rows.values()][:MAX_COMPARED]
    return sum([_distance_to_nearest(row, beside) < MAX_ROW_OFFSET * page.glyph for row in rows]) / len(rows)


def _distance_to_nearest(level: float, others: Sequence[float]) -> float:
    """Returns the distance from `level` to the nearest of `others`, which are sorted."""
    at = bisect_left(others, level, hi=len(others) - 1)
    return min(abs(others[at] - level), abs(others[at - 1] - level))


def _wider_than_rules(box: Box, rules: Sequence[Box]) -> float:
    """Returns the share of a box's width that sticks out past its rules."""
    if len(rules) < 2:
        return 0
    ruled = bounding_box(rules)
    return 0 if ruled.width < MIN_RULED_WIDTH * box.width else 1 - min(1, ruled.x_overlap(box) / box.width)


def _in_table_zone(box: Box, page: PageIndex) -> float:
    """Returns the square of a box's best intersection over union with a table that the layout model found."""
    areas = [(zone.box.clipped(box).area, zone.box.area) for zone in page.table_zones if zone.box.overlaps(box)]
    return max((shared / (box.area + area - shared) for shared, area in areas), default=0) ** 2


def _part_of_ruled_grid(grid: Box, table: Candidate) -> float:
    """Scores how much the table leaves out of a ruled grid that it takes words from. A quarter scores 1."""
    inside = table.page.words_in(grid)
    share = len(table.words.intersection(inside)) / max(1, len(inside))
    return min(1, 4 * (1 - share)) if share else 0
