"""Whether a row with no known label is a total, by its arithmetic and its shape."""

import math
from collections.abc import Mapping, Sequence

from layout.semantics.arithmetic import near_totals
from layout.semantics.arithmetic.checks import PROOF, Check
from layout.semantics.arithmetic.figures import Figure, Grid
from layout.semantics.arithmetic.runs import Run

SPARSE, LAST, LONG = 1.5, 1.0, 1.0  # digits of evidence: the row has fewer cells than most; is the last; adds 3 or more
SLIP_PROOF = 4.5  # digits of evidence, for a total that neither holds nor has a label
SHORT_TABLE = 10  # rows: a longer table gives chance more tries


def unlabelled_totals(grid: Grid, runs: Mapping[int, Run], cells: Sequence[Figure]) -> dict[int, Check]:
    """By column. Nothing unless half of the row's figures are totals of the same rows, and chance would not do that."""
    row, figures = cells[0].row, [cell for cell in cells if cell.value]
    found, needed = _holding(runs, figures), PROOF
    if not found and len(cells) > 1:
        return {}
    is_sparse, is_last = sum(map(bool, grid.rows[row])) < grid.usual_cells, row == len(grid.rows) - 1
    if not found and (is_sparse or is_last):
        slipped, needed = near_totals.slipped(runs[cells[0].col], cells[0], False), SLIP_PROOF
        found = [slipped] if slipped and not slipped.is_trivial else []
    if not found:
        return {}
    model = max(found, key=lambda check: check.evidence)
    found = [check for check in found if _has_rows_of(grid, check, model) and _has_rows_of(grid, model, check)]
    shape = SPARSE * is_sparse + LONG * (len(model.terms) > 2 and not model.cost)
    place = LAST if is_last else -math.log10(max(1, len(grid.rows) / SHORT_TABLE))
    if sum(check.evidence for check in found) + shape + place < needed or 2 * len(found) < len(figures):
        return {}
    for check in found:
        check.is_meant = True
    return {check.cell.col: check for check in found}


def _holding(runs: Mapping[int, Run], figures: Sequence[Figure]) -> list[Check]:
    """Not twice a figure that is there twice, as two of a thing cost."""
    found, spare = [], len(figures) // 2
    for cell in figures:
        check = runs[cell.col].holding(cell, False)
        if check and not check.is_trivial and (check.terms[2:] or check.terms[0].value != check.terms[1].value):
            found.append(check)
        elif (spare := spare - 1) < 0:
            return []
    return found


def _has_rows_of(grid: Grid, check: Check, other: Check) -> bool:
    """But for those in which its own column is blank or zero."""
    own, column = {term.row for term in check.terms}, grid.columns[check.cell.col]
    return all(
        term.row in own or term.row not in column or not column[term.row].value for term in other.terms if term.value
    )
