"""Tables that are laid out in other ways than as one list."""

from itertools import pairwise

from layout.semantics.arithmetic.figures import FigureGrid
from layout.semantics.arithmetic.roles import row_role


def side_by_side_panels(grid: FigureGrid) -> list[range]:
    """Returns the columns of each list, where several with totals stand side by side, as earnings and deductions do."""
    labelled = sorted({col for roles in grid.labels.values() for col, role in roles.items() if role == "total"})
    total_rows = [row for row in grid.labels if grid.role(row) == "total"]
    totalled = {col for row in total_rows for col, column in grid.columns.items() if row in column}
    starts = [b for a, b in pairwise(labelled) if any(a < col < b for col in totalled)]
    return [range(a, b) for a, b in pairwise([0, *starts, len(grid.rows[0])])]


def transposed(grid: FigureGrid) -> FigureGrid:
    """Turns a single row under its headings into a column beside them. Each figure's row is the column that it had."""
    row = grid.header_rows
    rows = [[grid.heading(col), text] for col, text in enumerate(grid.rows[row])]
    column = {col: grid.columns[col][row]._replace(row=col, col=1) for col in grid.amount_columns}
    labels = {col: {0: role} for col, (heading, _) in enumerate(rows) if (role := row_role(heading))}
    return FigureGrid(grid.index, rows, 0, {1: column} if column else {}, labels)
