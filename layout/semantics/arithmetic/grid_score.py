"""How much of a grid its own arithmetic bears out, for choosing between grids."""

from collections.abc import Sequence

from layout.semantics.arithmetic.figures import grid_of
from layout.semantics.arithmetic.search import checks_of


def share_explained(rows: Sequence[Sequence[str]], header_rows: int) -> float:
    """The share of the numbers below the header that take part in a relation that holds. 0 if there are none."""
    grid = grid_of(rows, header_rows)
    explained = {one.place for check in checks_of([grid]) if check.holds for one in (check.cell, *check.terms)}
    return len(explained) / sum(map(len, grid.columns.values())) if explained else 0.0
