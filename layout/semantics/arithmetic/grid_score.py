"""How much of a grid its own arithmetic confirms, for choosing between grids."""

from collections.abc import Sequence

from layout.semantics.arithmetic.figures import read_grid
from layout.semantics.arithmetic.search import find_checks


def share_explained(rows: Sequence[Sequence[str]], header_rows: int) -> float:
    """Returns the share of the numbers below the header that take part in a relation that holds, or 0 with none."""
    grid = read_grid(rows, header_rows)
    explained = {figure.key for check in find_checks([grid]) if check.holds for figure in check.figures}
    return len(explained) / sum(map(len, grid.columns.values())) if explained else 0.0
