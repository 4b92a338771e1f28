"""All the arithmetic of a document's tables. A table's totals may be of lines in the tables before it."""

from collections.abc import Sequence

from layout.semantics.arithmetic.balances import balances
from layout.semantics.arithmetic.checks import HINT, Check
from layout.semantics.arithmetic.figures import Grid, Place
from layout.semantics.arithmetic.previous_tables import Earlier, Lines, lines_above
from layout.semantics.arithmetic.products import products
from layout.semantics.arithmetic.row_totals import totals_across
from layout.semantics.arithmetic.runs import Entry
from layout.semantics.arithmetic.table_layouts import panels, turned
from layout.semantics.arithmetic.totals import Totals


def checks_of(grids: Sequence[Grid]) -> list[Check]:
    """Those that hold, and those that fail, whether or not they are yet known to be meant."""
    found: list[Check] = []
    earlier: list[Earlier] = []
    for grid in (grid for grid in grids if grid.columns):
        running = balances(grid)
        own = products(grid)
        multiplied = {check.cell.place: check for check in own}
        taken = {check.cell.col for check in running}
        across = totals_across(grid, taken | {check.cell.col for check in own})
        if len(grid.body) == 1 and grid.header_rows and not own:
            down, _ = _down(upright := turned(grid), set(), {}, earlier)
            down, lines = [_turned_back(check, grid, upright) for check in down], _down(grid, taken, {}, [])[1]
            across = [check for check in across if all(check.cell is not other.cell for other in down)]
        else:
            down, lines = _down(grid, taken, multiplied, earlier)
        found += down + across + _outside_totals(own, running, down)
        is_priced = any(not check.is_rate for check in own)
        earlier.append(Earlier(grid, lines, is_priced, bool(own) and not is_priced))
    return found


def _outside_totals(multiplied: list[Check], running: list[Check], down: list[Check]) -> list[Check]:
    """A product or a running balance need not hold in a row that is a total."""
    sums = {check.cell.row for check in down if check.is_meant}
    return [one for one in multiplied if one.holds or one.cell.row not in sums] + [
        one for one in running if one.holds or sums.isdisjoint(term.row for term in (one.cell, *one.terms[1:]))
    ]


def _down(
    grid: Grid, taken: set[int], multiplied: dict[Place, Check], earlier: list[Earlier]
) -> tuple[list[Check], Lines]:
    """The totals down the columns that are not `taken`, and the lines that they leave."""
    found: list[Check] = []
    lines: dict[int, Sequence[Entry]] = {}
    for panel in panels(grid):
        columns = [col for col in grid.amounts if col in panel and col not in taken]
        totals = Totals(grid, columns, panel, multiplied, {})
        checks = totals.find(grid.body)
        if totals.unexplained:
            upward = Totals(grid, columns, panel, multiplied, {}).find(reversed(grid.body))
            checks = _with_totals_first(checks, [one for one in upward if grid.role(one.cell.row) != "opening"])
            best = _merit(checks)
            for above, usual in lines_above(grid, columns, earlier):
                other = Totals(grid, columns, panel, multiplied, above)
                more = other.find(grid.body)
                if (merit := _merit(more) + usual) > best:
                    totals, checks, best = other, more, merit
        found += checks
        lines |= {col: run.entries for col, run in totals.runs.items()}
    return found, lines


def _with_totals_first(downward: list[Check], upward: list[Check]) -> list[Check]:
    """A total may stand over its terms. Its last term is then no difference, though it may have seemed one."""
    spent = _rows_spent(downward)
    first = [
        check for check in upward if check.holds and check.is_named and not check.is_trivial and check.evidence > HINT
    ]
    rows = {check.cell.row for check in first if spent.isdisjoint(one.row for one in (check.cell, *check.terms))}
    kept = [check for check in upward if check.cell.row in rows]
    rows |= {term.row for check in kept for term in check.terms}
    return [check for check in downward if check.cell.row not in rows] + kept


def _rows_spent(checks: list[Check]) -> set[int]:
    """Those of the totals that are sure, and of their terms."""
    sound = [check for check in checks if check.holds and check.is_meant and not check.is_trivial]
    held = {check.cell.row for check in sound if check.is_named or min(check.signs) > 0}
    return held | {term.row for check in sound if check.cell.row in held for term in check.terms}


def _merit(checks: list[Check]) -> float:
    return sum(check.evidence for check in checks if check.is_meant)


def _turned_back(check: Check, grid: Grid, upright: Grid) -> Check:
    cell, *terms = (
        grid.columns[one.row][grid.header_rows] if one.table == upright.index else one
        for one in (check.cell, *check.terms)
    )
    check.cell, check.terms = cell, terms
    check.is_named = check.is_named and (check.kind == "balance" or check.is_invoice or terms[0].table != grid.index)
    return check
