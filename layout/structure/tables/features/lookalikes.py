"""The features that tell a table from what only looks like one: a chart, a list of contents, or columns of text."""

import math
from collections.abc import Iterable, Sequence
from itertools import pairwise

from layout.boxes import Box
from layout.structure.tables.candidate import Candidate
from layout.structure.tables.cell_statistics import CellContent

MIN_TICKS = 4  # on a chart's axis
MAX_PAGE_DIGITS = 3


def lookalike_features(table: Candidate) -> dict[str, float]:
    page, box, cells = table.page, table.box, table.contents.values()
    columns = [column.cells for column in table.columns.values()]
    zones = [zone for zone in page.zones if zone.box.overlaps(box)]
    slots = len(table.grid.slots) if table.grid else 0
    return {
        "has_zones": bool(page.zones) and not page.zones[0].is_own,
        "in_any_table_zone": _covered(box, (zone.box for zone in zones if zone.kind == "table")),
        "in_picture": _covered(box, (zone.box for zone in zones if zone.kind == "picture")),
        "in_list": _covered(box, (zone.box for zone in zones if zone.kind == "list_item")),
        "over_drawing": _covered(box, page.rendered.pictures),
        "has_axis": any(map(_is_axis, columns[:1] + columns[-1:])),
        "ends_in_page_numbers": _page_numbers(columns[-1]) if 1 < len(columns) <= 3 else 0,
        "money": min(1, math.log1p(table.money_count) / 2),
        "labels_with_colons": sum([":" in cell.text and cell.type == "text" for cell in cells]) / len(cells),
        "read_by_ocr": sum([word.source != "text_layer" for word in table.words]) / len(table.words),
        "blank_ruled_cells": 1 - len(cells) / slots if slots else 0,
        "ruled_cell_count": min(1, math.log1p(slots) / 4),
        "column_count": 1 - 1 / max(1, len(columns)),
        "figure_count": min(1, math.log1p(table.number_count) / 6),
        "header_depth": min(1, table.header_rows / 3),
        "from_rules": table.source == "rules",
        "from_layout_model": table.source == "layout model",
    }


def _covered(box: Box, others: Iterable[Box]) -> float:
    """Returns the share of a box that the others cover."""
    return min(1, sum(other.clipped(box).area for other in others if other.overlaps(box)) / max(1, box.area))


def _is_axis(cells: Sequence[CellContent]) -> bool:
    """Returns whether a column's numbers fall by the same step several times running."""
    digits = ("".join(filter(str.isdecimal, cell.text))[:12] for cell in cells if cell.type == "number")
    steps = [a - b for a, b in pairwise(int(text) for text in digits if text)]
    return sum(a == b > 0 for a, b in pairwise(steps)) >= max(MIN_TICKS - 2, len(steps) / 2)


def _page_numbers(cells: Sequence[CellContent]) -> float:
    """Returns the share of a column's cells that are a small whole number, if those never fall."""
    numbers = [int(cell.text) for cell in cells if cell.text.isdecimal() and len(cell.text) <= MAX_PAGE_DIGITS]
    return len(numbers) / len(cells) if len(numbers) > 2 and numbers == sorted(numbers) else 0
