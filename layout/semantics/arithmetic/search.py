"""Finds all the arithmetic of a document's tables. A table's totals may sum lines in the tables before it."""

from collections.abc import Sequence

from layout.semantics.arithmetic.balances import running_balances
from layout.semantics.arithmetic.checks import WEAK_EVIDENCE, SumCheck
from layout.semantics.arithmetic.figures import FigureGrid
from layout.semantics.arithmetic.previous_tables import OpenLines, PreviousTable, lines_above
from layout.semantics.arithmetic.products import find_products
from layout.semantics.arithmetic.row_totals import totals_across
from layout.semantics.arithmetic.runs import RunEntry
from layout.semantics.arithmetic.table_layouts import side_by_side_panels, transposed
from layout.semantics.arithmetic.totals import TotalFinder


def find_checks(grids: Sequence[FigureGrid]) -> list[SumCheck]:
    """Returns the relations that hold and those that fail, whether or not they are yet expected to hold."""
    found: list[SumCheck] = []
    previous: list[PreviousTable] = []
    for grid in (grid for grid in grids if grid.columns):
        balances, products = running_balances(grid), find_products(grid)
        taken = {check.cell.col for check in balances}
        across = totals_across(grid, taken | {check.cell.col for check in products})
        if len(grid.body) == 1 and grid.header_rows and not products:
            down, _ = _totals_down(transposed(grid), set(), [], previous)
            down, lines = [_transposed_back(check, grid) for check in down], _totals_down(grid, taken, [], [])[1]
            across = [check for check in across if all(check.cell is not other.cell for other in down)]
        else:
            down, lines = _totals_down(grid, taken, products, previous)
        found += down + across + _outside_totals(products, balances, down)
        is_priced = any(not check.is_rate for check in products)
        previous.append(PreviousTable(grid, lines, is_priced, bool(products) and not is_priced))
    return found


def _outside_totals(products: list[SumCheck], balances: list[SumCheck], totals: list[SumCheck]) -> list[SumCheck]:
    """Returns the products and running balances, less those that fail in a total's row, where they need not hold."""
    rows = {check.cell.row for check in totals if check.is_expected}
    return [check for check in products if check.holds or check.cell.row not in rows] + [
        check for check in balances if check.holds or rows.isdisjoint(t.row for t in (check.cell, *check.terms[1:]))
    ]


def _totals_down(
    grid: FigureGrid, taken: set[int], products: list[SumCheck], previous: list[PreviousTable]
) -> tuple[list[SumCheck], OpenLines]:
    """Returns the totals down the columns that are not `taken`, and the lines that no total consumes."""
    found, by_cell = list[SumCheck](), {check.cell.key: check for check in products}
    lines: dict[int, Sequence[RunEntry]] = {}
    for panel in side_by_side_panels(grid):
        columns = [col for col in grid.amount_columns if col in panel and col not in taken]
        finder = TotalFinder(grid, columns, panel, by_cell, {})
        checks = finder.find(grid.body)
        if finder.unexplained:
            upward = TotalFinder(grid, columns, panel, by_cell, {}).find(reversed(grid.body))
            checks = _with_totals_on_top(checks, [check for check in upward if grid.role(check.cell.row) != "opening"])
            best = _total_evidence(checks)
            for above, bonus in lines_above(grid, columns, previous):
                other = TotalFinder(grid, columns, panel, by_cell, above)
                other_checks = other.find(grid.body)
                if (score := _total_evidence(other_checks) + bonus) > best:
                    finder, checks, best = other, other_checks, score
        found += checks
        lines |= {col: run.entries for col, run in finder.runs.items()}
    return found, lines


def _with_totals_on_top(downward: list[SumCheck], upward: list[SumCheck]) -> list[SumCheck]:
    """Adds the totals that stand over their terms, and drops the differences that their last terms seemed to be."""
    used = _rows_of_sure_totals(downward)
    holding = (check for check in upward if check.holds and check.is_labelled and not check.is_trivial)
    on_top = (check for check in holding if check.evidence > WEAK_EVIDENCE)
    rows = {check.cell.row for check in on_top if used.isdisjoint(figure.row for figure in check.figures)}
    kept = [check for check in upward if check.cell.row in rows]
    rows |= {term.row for check in kept for term in check.terms}
    return [check for check in downward if check.cell.row not in rows] + kept


def _rows_of_sure_totals(checks: list[SumCheck]) -> set[int]:
    """Returns the rows of the totals that are sure, and of their terms."""
    holding = [check for check in checks if check.holds and check.is_expected and not check.is_trivial]
    rows = {check.cell.row for check in holding if check.is_labelled or min(check.signs) > 0}
    return rows | {term.row for check in holding if check.cell.row in rows for term in check.terms}


def _total_evidence(checks: list[SumCheck]) -> float:
    return sum(check.evidence for check in checks if check.is_expected)


def _transposed_back(check: SumCheck, grid: FigureGrid) -> SumCheck:
    """Moves a check that was found in `transposed(grid)` onto the grid's own figures."""
    check.cell, *check.terms = (
        grid.columns[figure.row][grid.header_rows] if figure.table == grid.index else figure for figure in check.figures
    )
    check.is_labelled &= check.kind == "balance" or check.is_invoice_total or check.terms[0].table != grid.index
    return check
