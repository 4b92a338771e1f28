"""The signs in a candidate's columns: whether each is one column, straight and of one kind."""

from bisect import bisect_left
from itertools import pairwise

from layout.structure.tables.candidate import Candidate
from layout.structure.tables.cell_statistics import Content
from layout.structure.tables.features.measures import MOST_COMPARED, faults

ALIGNED = 0.4  # glyphs between the edges of two cells that line up
SPARSE = 0.3  # the share of rows under which a column with no heading may be no column
GUTTER = 0.7  # the share of a column's lines that a gap must run down
MOST_GAPS_TRIED = 9
LONGEST_NOTE = 8  # characters of a text that may stand among numbers, such as "n/a"
LONGEST_BULLET = 4  # characters


def of_columns(table: Candidate) -> dict[str, float]:
    columns = table.columns.values()
    row_count = sum(row >= table.header_rows for row in table.rows) or len(table.rows)
    aligned = sum([bisect_left(column.offsets, ALIGNED * table.page.glyph) for column in columns])
    return {
        "aligned": aligned / max(1, sum([len(column.cells) for column in columns])),
        "filled": 1 if table.grid else _filled(table, row_count),
        "mixed_kinds": _mixed_kinds(table),
        "overlapping": faults([left.box.x1 > right.box.x0 for left, right in pairwise(columns)]),
        "gutter_in_column": faults(map(table.page.memoized(_has_gutter), _with_headings(table))),
        "sparse_columns": 0 if table.grid else _sparse_columns(table, row_count),
        "list": float(_is_list(table)),
    }


def _filled(table: Candidate, row_count: int) -> float:
    """The share of the body that is not blank."""
    column_count = max(1, len(table.headed_columns | table.columns.keys()))
    return min(1, sum([slot.row_span * slot.col_span for slot in table.body]) / (row_count * column_count))


def _mixed_kinds(table: Candidate) -> float:
    """Texts in columns of numbers."""
    cells = [cell for col in table.numeric_columns for cell in table.columns[col].cells]
    return faults([cell.sort == "text" and len(cell.text) > LONGEST_NOTE for cell in cells])


def _with_headings(table: Candidate) -> list[tuple[Content, ...]]:
    """The first cells of each column, its headings too."""
    columns: dict[int, list[Content]] = {col: [] for col in table.columns}
    for slot, content in table.contents.items():
        if slot.col_span == 1 and slot.col in columns:
            columns[slot.col].append(content)
    return [tuple(cells[:MOST_COMPARED]) for cells in columns.values()]


def _has_gutter(cells: tuple[Content, ...]) -> bool:
    """Whether a gap that is wider than a space runs down most of a column."""
    lines = [line for cell in cells for line in cell.lines][:MOST_COMPARED]
    gaps = [gap for line in lines for gap in line.gaps]
    least = max(2, GUTTER * len(lines))
    tried = gaps[:MOST_GAPS_TRIED] if len(gaps) >= least else ()
    return any(len([x0 for x0, x1 in gaps if x0 <= x < x1]) >= least for x in {start + 1 for start, _ in tried})


def _sparse_columns(table: Candidate, row_count: int) -> float:
    headed = table.headed_columns
    return faults(len(own.cells) < SPARSE * row_count and col not in headed for col, own in table.columns.items())


def _is_list(table: Candidate) -> bool:
    """Whether it is only bullets or item numbers, and their texts."""
    if not 1 <= len(table.columns) <= 2 or table.numeric_columns - {0}:
        return False
    first = table.columns[min(table.columns)].cells
    return sum(len(cell.text) <= LONGEST_BULLET for cell in first) > 0.7 * len(first)
