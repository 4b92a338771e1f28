"""The lines of earlier tables that a table's totals may sum: an invoice's items, or the page before."""

from collections.abc import Iterator, Mapping, Sequence
from typing import NamedTuple

from layout.semantics.arithmetic.checks import WEAK_EVIDENCE
from layout.semantics.arithmetic.figures import FigureGrid
from layout.semantics.arithmetic.runs import RunEntry

MAX_BLOCK_ROWS, MAX_BLOCK_COLUMNS = 14, 2  # of figures, in a block of totals under a table
MAX_TABLES_BACK = 3  # a table of taxes may stand between the lines and their totals
OpenLines = Mapping[int, Sequence[RunEntry]]  # by column, those that no total has consumed
Continuation = tuple[OpenLines, float]  # with a bonus of evidence, for an invoice's usual layout


class PreviousTable(NamedTuple):
    grid: FigureGrid
    lines: OpenLines
    is_priced: bool  # it has quantity × price
    is_of_taxes: bool  # it has only base × rate

    @property
    def last_columns(self) -> list[Sequence[RunEntry]]:
        """Returns the open lines of the columns that a block of totals may sum, from the right."""
        return [entries for entries in reversed(list(self.lines.values())) if entries][:MAX_BLOCK_COLUMNS]


def lines_above(grid: FigureGrid, columns: list[int], previous: list[PreviousTable]) -> Iterator[Continuation]:
    """Yields each set of earlier tables' lines that these columns may continue."""
    if any((same := _in_same_columns(grid, columns, previous)).values()):
        yield same, 0
    if columns and len(columns) <= MAX_BLOCK_COLUMNS and len(grid.body) <= MAX_BLOCK_ROWS:
        yield from _for_totals_block(columns[-1], previous[-MAX_TABLES_BACK:], grid.role(grid.body[0]) == "total")


def _in_same_columns(grid: FigureGrid, columns: list[int], previous: list[PreviousTable]) -> OpenLines:
    """Returns the lines of the tables of the same width just before, back to one that has a total."""
    same: dict[int, list[RunEntry]] = {col: [] for col in columns}
    for before, lines, *_ in reversed(previous):
        if len(before.rows[0]) != len(grid.rows[0]) or not (lines.keys() & same.keys()):
            break
        for col in lines.keys() & same.keys():
            same[col][:0] = lines[col]
        if any(entry.is_total for entries in lines.values() for entry in entries):
            break
    return same


def _for_totals_block(col: int, near: list[PreviousTable], starts_with_total: bool) -> Iterator[Continuation]:
    """Yields the last columns of each table near a small block of totals, since it may sum any of them."""
    priced = [entries for table in near if table.is_priced for entries in table.last_columns[:1]]
    for table in (table for table in reversed(near) if not (priced and table.is_of_taxes)):
        for from_right, entries in enumerate(table.last_columns):
            is_just_above = table is near[-1] and not entries[-1].is_total
            bonus = WEAK_EVIDENCE if table.is_priced else WEAK_EVIDENCE / 2 * is_just_above
            yield {col: entries}, bonus if starts_with_total and not from_right else 0
    if priced[1:]:  # as materials and labour are
        yield {col: [entry for entries in priced for entry in entries]}, 0
