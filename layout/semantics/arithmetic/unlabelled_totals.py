"""Whether a row with no known label is a total, by its arithmetic and its shape."""

import math
from collections.abc import Mapping, Sequence

from layout.semantics.arithmetic import near_totals
from layout.semantics.arithmetic.checks import STRONG_EVIDENCE, SumCheck
from layout.semantics.arithmetic.figures import Figure, FigureGrid
from layout.semantics.arithmetic.runs import ColumnRun

SPARSE_ROW_BONUS, LAST_ROW_BONUS, THREE_TERMS_BONUS = 1.5, 1.0, 1.0  # digits of evidence
MIN_TYPO_EVIDENCE = 4.5  # for a total that neither holds nor has a label
SHORT_TABLE_ROWS = 10  # a longer table gives chance more tries


def unlabelled_totals(grid: FigureGrid, runs: Mapping[int, ColumnRun], cells: Sequence[Figure]) -> dict[int, SumCheck]:
    """Returns a row's totals by column, if half of its figures sum the same rows and chance would not explain that."""
    row, figures = cells[0].row, [cell for cell in cells if cell.value]
    found, needed = _holding_totals(runs, figures), STRONG_EVIDENCE
    if not found and len(cells) > 1:
        return {}
    is_sparse, is_last = sum(map(bool, grid.rows[row])) < grid.median_filled_cells, row == len(grid.rows) - 1
    if not found and (is_sparse or is_last):
        typo, needed = near_totals.with_typo(runs[cells[0].col], cells[0], False), MIN_TYPO_EVIDENCE
        found = [typo] if typo and not typo.is_trivial else []
    if not found:
        return {}
    model = max(found, key=lambda check: check.evidence)
    found = [check for check in found if _covers_rows(grid, check, model) and _covers_rows(grid, model, check)]
    shape = SPARSE_ROW_BONUS * is_sparse + THREE_TERMS_BONUS * (len(model.terms) > 2 and not model.cost)
    position = LAST_ROW_BONUS if is_last else -math.log10(max(1, len(grid.rows) / SHORT_TABLE_ROWS))
    if sum(check.evidence for check in found) + shape + position < needed or 2 * len(found) < len(figures):
        return {}
    for check in found:
        check.is_expected = True
    return {check.cell.col: check for check in found}


def _holding_totals(runs: Mapping[int, ColumnRun], figures: Sequence[Figure]) -> list[SumCheck]:
    """Returns the totals, if half of the figures are. Two equal terms do not count: two of a thing cost as much."""
    found, misses_left = [], len(figures) // 2
    for cell in figures:
        check = runs[cell.col].find_total(cell, False)
        if check and not check.is_trivial and (check.terms[2:] or check.terms[0].value != check.terms[1].value):
            found.append(check)
        elif (misses_left := misses_left - 1) < 0:
            return []
    return found


def _covers_rows(grid: FigureGrid, check: SumCheck, other: SumCheck) -> bool:
    """Returns whether `check` sums each row that `other` does, except where its own column is blank or zero."""
    rows, column = {term.row for term in check.terms}, grid.columns[check.cell.col]
    return not any(column[t.row].value for t in other.terms if t.value and t.row not in rows and t.row in column)
