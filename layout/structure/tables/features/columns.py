"""The features of a candidate's columns: whether each is one column, straight and of one type."""

from bisect import bisect_left
from itertools import pairwise

from layout.structure.tables.candidate import Candidate
from layout.structure.tables.cell_statistics import CellContent
from layout.structure.tables.features.measures import MAX_COMPARED, fault_score

MAX_MISALIGNMENT = 0.4  # glyph heights between the edges of two cells that line up
MIN_ROWS_FILLED = 0.3  # a column with no heading that fills a smaller share may be no column
MIN_GUTTER_LINES = 0.7  # the share of a column's lines that a gap must run down
MAX_GAPS_TRIED = 9
MAX_NOTE_LENGTH = 8  # characters of a text that may stand among numbers, such as "n/a"
MAX_BULLET_LENGTH = 4  # characters
MIN_BULLETS = 0.7  # of the cells in a list's first column


def column_features(table: Candidate) -> dict[str, float]:
    columns = table.columns.values()
    row_count = sum(row >= table.header_rows for row in table.rows) or len(table.rows)
    aligned = sum([bisect_left(column.misalignments, MAX_MISALIGNMENT * table.page.glyph) for column in columns])
    return {
        "aligned_cells": aligned / max(1, sum([len(column.cells) for column in columns])),
        "filled_cells": 1 if table.grid else _share_filled(table, row_count),
        "text_among_numbers": _text_among_numbers(table),
        "columns_overlap": fault_score([left.box.x1 > right.box.x0 for left, right in pairwise(columns)]),
        "gutter_in_column": fault_score(map(table.page.memoized(_has_gutter), _columns_with_headings(table))),
        "sparse_columns": 0 if table.grid else _sparse_columns(table, row_count),
        "bulleted_list": float(_is_list(table)),
    }


def _share_filled(table: Candidate, row_count: int) -> float:
    """Returns the share of the body's cells that are not blank."""
    column_count = max(1, len(table.headed_columns | table.columns.keys()))
    return min(1, sum([slot.row_span * slot.col_span for slot in table.body]) / (row_count * column_count))


def _text_among_numbers(table: Candidate) -> float:
    cells = [cell for col in table.numeric_columns for cell in table.columns[col].cells]
    return fault_score([cell.type == "text" and len(cell.text) > MAX_NOTE_LENGTH for cell in cells])


def _columns_with_headings(table: Candidate) -> list[tuple[CellContent, ...]]:
    """Returns the first cells of each column, including its headings."""
    columns: dict[int, list[CellContent]] = {col: [] for col in table.columns}
    for slot, content in table.contents.items():
        if slot.col_span == 1 and slot.col in columns:
            columns[slot.col].append(content)
    return [tuple(cells[:MAX_COMPARED]) for cells in columns.values()]


def _has_gutter(cells: tuple[CellContent, ...]) -> bool:
    """Returns whether a gap that is wider than a space runs down most of a column."""
    lines = [line for cell in cells for line in cell.lines][:MAX_COMPARED]
    gaps = [gap for line in lines for gap in line.gaps]
    needed = max(2, MIN_GUTTER_LINES * len(lines))
    tried = gaps[:MAX_GAPS_TRIED] if len(gaps) >= needed else ()
    return any(len([x0 for x0, x1 in gaps if x0 <= x < x1]) >= needed for x in {start + 1 for start, _ in tried})


def _sparse_columns(table: Candidate, row_count: int) -> float:
    headed, fewest = table.headed_columns, MIN_ROWS_FILLED * row_count
    return fault_score(len(column.cells) < fewest and col not in headed for col, column in table.columns.items())


def _is_list(table: Candidate) -> bool:
    """Returns whether the table is only bullets or item numbers, and their texts."""
    if not 1 <= len(table.columns) <= 2 or table.numeric_columns - {0}:
        return False
    first = table.columns[min(table.columns)].cells
    return sum(len(cell.text) <= MAX_BULLET_LENGTH for cell in first) > MIN_BULLETS * len(first)
