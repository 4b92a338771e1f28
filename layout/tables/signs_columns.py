"""The signs in a candidate's columns: whether each is one column, straight and of one kind."""

from collections.abc import Sequence
from itertools import pairwise
from operator import or_

from layout.boxes import Box
from layout.tables.candidate import Candidate, Page
from layout.tables.lines import Line
from layout.tables.signs_measures import MOST_COMPARED, faults, lines_up

ALIGNED = 0.4  # glyphs between the edges of two cells that line up
SPARSE = 0.3  # the share of rows under which a column with no heading may be no column
GUTTER = 0.7  # the share of a column's lines that a gap must run down
MOST_GAPS_TRIED = 9
LONGEST_NOTE = 8  # characters of a text that may stand among numbers, such as "n/a"
LONGEST_BULLET = 4  # characters


def of_columns(table: Candidate, page: Page) -> dict[str, float]:
    columns = [[table.boxes[slot] for slot in slots] for _, slots in sorted(table.columns.items())]
    row_count = len({slot.row for slot in table.body})
    return {
        "aligned": sum(_count_aligned(boxes, page.glyph) for boxes in columns) / max(1, sum(map(len, columns))),
        "filled": 1 if table.grid else _filled(table, row_count),
        "mixed_kinds": _mixed_kinds(table),
        "overlapping": faults(_overlap(left, right) for left, right in pairwise(columns)),
        "gutter_in_column": faults(map(_has_gutter, _lines_by_column(table))),
        "sparse_columns": 0 if table.grid else _sparse_columns(table, row_count),
        "list": float(_is_list(table)),
    }


def _count_aligned(boxes: Sequence[Box], glyph: float) -> int:
    """How many cells of a column line up with the next or the one before."""
    aligned = [lines_up(a, (b,), ALIGNED * glyph) for a, b in pairwise(boxes)]
    return sum(map(or_, [False, *aligned], [*aligned, False])) if aligned else 1


def _filled(table: Candidate, row_count: int) -> float:
    """The share of the body that is not blank."""
    column_count = max(1, len(table.headed_columns | table.columns.keys()))
    return min(1, sum([slot.row_span * slot.col_span for slot in table.body]) / (row_count * column_count))


def _mixed_kinds(table: Candidate) -> float:
    """Texts in columns of numbers."""
    cells = [table.contents[slot] for col in table.numeric_columns for slot in table.columns[col]]
    return faults([cell.sort == "text" and len(cell.text) > LONGEST_NOTE for cell in cells])


def _overlap(left: Sequence[Box], right: Sequence[Box]) -> bool:
    return max([box.x1 for box in left]) > min([box.x0 for box in right])


def _lines_by_column(table: Candidate) -> list[list[Line]]:
    """The first lines of each column, with those of its headings."""
    columns: dict[int, list[Line]] = {col: [] for col in table.columns}
    for slot, content in table.contents.items():
        if slot.col_span == 1 and slot.col in columns:
            columns[slot.col] += content.lines
    return [lines[:MOST_COMPARED] for lines in columns.values()]


def _has_gutter(lines: Sequence[Line]) -> bool:
    """Whether a gap that is wider than a space runs down most of a column."""
    gaps = [gap for line in lines for gap in line.gaps]
    least = max(2, GUTTER * len(lines))
    tried = gaps[:MOST_GAPS_TRIED] if len(gaps) >= least else ()
    return any(len([x0 for x0, x1 in gaps if x0 <= x < x1]) >= least for x in {start + 1 for start, _ in tried})


def _sparse_columns(table: Candidate, row_count: int) -> float:
    headed = table.headed_columns
    return faults(len(slots) < SPARSE * row_count and col not in headed for col, slots in table.columns.items())


def _is_list(table: Candidate) -> bool:
    """Whether it is only bullets or item numbers, and their texts."""
    if not 1 <= len(table.columns) <= 2 or table.numeric_columns - {0}:
        return False
    first = table.columns[min(table.columns)]
    return sum(len(table.contents[slot].text) <= LONGEST_BULLET for slot in first) > 0.7 * len(first)
