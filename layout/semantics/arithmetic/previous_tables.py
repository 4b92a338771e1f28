"""The lines of earlier tables that a table's totals may be of: an invoice's items, or the page before."""

from collections.abc import Iterator, Mapping, Sequence
from typing import NamedTuple

from layout.semantics.arithmetic.checks import HINT
from layout.semantics.arithmetic.figures import Grid
from layout.semantics.arithmetic.runs import Entry

BLOCK_ROWS, BLOCK_COLUMNS = 14, 2  # at most, of figures, in a block of totals under a table
TABLES_BACK = 3  # a table of taxes may stand between the lines and their totals
Lines = Mapping[int, Sequence[Entry]]  # by column, those that no total has taken up


class Earlier(NamedTuple):
    grid: Grid
    lines: Lines
    is_priced: bool  # it has quantity × price
    is_of_taxes: bool  # it has only base × rate

    @property
    def last_columns(self) -> list[Sequence[Entry]]:
        """The lines of those that a block of totals may be of, from the right."""
        return [own for own in reversed(list(self.lines.values())) if own][:BLOCK_COLUMNS]


def lines_above(grid: Grid, columns: list[int], earlier: list[Earlier]) -> Iterator[tuple[Lines, float]]:
    """The ways to go on from earlier tables, each with the evidence of being an invoice's usual one."""
    if any((same := _in_same_columns(grid, columns, earlier)).values()):
        yield same, 0
    if columns and len(columns) <= BLOCK_COLUMNS and len(grid.body) <= BLOCK_ROWS:
        yield from _for_a_block(columns[-1], earlier[-TABLES_BACK:], grid.role(grid.body[0]) == "total")


def _in_same_columns(grid: Grid, columns: list[int], earlier: list[Earlier]) -> dict[int, list[Entry]]:
    """The lines of the tables of the same width just before, back to one that has a total."""
    same: dict[int, list[Entry]] = {col: [] for col in columns}
    for before, lines, *_ in reversed(earlier):
        if len(before.rows[0]) != len(grid.rows[0]) or not (lines.keys() & same.keys()):
            break
        for col in lines.keys() & same.keys():
            same[col][:0] = lines[col]
        if any(entry.is_total for own in lines.values() for entry in own):
            break
    return same


def _for_a_block(col: int, near: list[Earlier], starts_with_total: bool) -> Iterator[tuple[Lines, float]]:
    """A small block of totals may sum one of the last columns of any table near it."""
    priced = [own for one in near if one.is_priced for own in one.last_columns[:1]]
    for one in (one for one in reversed(near) if not (priced and one.is_of_taxes)):
        for back, own in enumerate(one.last_columns):
            usual = _usual(one, own, near) if starts_with_total and not back else 0
            yield {col: own}, usual
    if priced[1:]:  # as materials and labour are
        yield {col: [entry for own in priced for entry in own]}, 0


def _usual(table: Earlier, lines: Sequence[Entry], near: list[Earlier]) -> float:
    return HINT if table.is_priced else HINT / 2 if table is near[-1] and not lines[-1].is_total else 0
