"""Running balances: each is the one before it, with the amounts since. The newest row may be last or first."""

from collections import Counter
from collections.abc import Callable, Iterator, Mapping, Sequence
from decimal import Decimal
from functools import partial
from itertools import combinations, islice, pairwise

from layout.semantics.arithmetic.checks import SumCheck, check_sum
from layout.semantics.arithmetic.column_relations import mark_expected, relation_evidence
from layout.semantics.arithmetic.figures import Figure, FigureGrid
from layout.semantics.arithmetic.rounding import HALF, ZERO

MAX_NEIGHBOURS = 3  # columns of figures on each side of a balance, among which its amounts are
SAMPLE_MOVES = 5  # in which a relation is looked for
MAX_MOVE_ROWS = 60  # from one balance to the next, while it is looked for
EITHER = 0  # the sign of a column whose amounts go in or out with nothing to show which
Formula = tuple[tuple[int, int], ...]  # the columns of the amounts, each with its sign
Move = tuple[Figure, Figure, Sequence[int]]  # a balance, the next, and the rows of the amounts between
Trial = tuple[tuple[int, bool, float, int], list[SumCheck]]  # a formula's rank, and its checks


def running_balances(grid: FigureGrid) -> list[SumCheck]:
    roles = {row: grid.role(row) for row in grid.labels if row not in grid.dated_rows}
    totals = {row for row, role in roles.items() if role == "total"}
    skipped = totals | {row for row, role in roles.items() if role in ("opening", "closing")}
    found, columns = [], grid.amount_columns
    for at, col in enumerate(columns):
        near = [other for other in columns[max(0, at - MAX_NEIGHBOURS) : at + MAX_NEIGHBOURS + 1] if other != col]
        is_labelled, trials = bool(grid.dated_rows) and "balance" in grid.uses[col], list[Trial]()
        figures = [figure for row, figure in grid.columns[col].items() if row not in totals]
        has_moves = len(figures) > (1 if is_labelled else 2)  # one move is believed only under a heading
        for is_reversed in (False, True) if near and has_moves else ():
            trials += _trials(grid, near, partial(_moves, grid, figures, skipped, is_reversed), is_labelled)
        found += mark_expected(max(trials, key=lambda trial: trial[0])[1], is_labelled) if trials else []
    return found


def _trials(
    grid: FigureGrid, near: list[int], moves: Callable[[], Iterator[Move]], is_labelled: bool
) -> Iterator[Trial]:
    """Yields the checks under each likely formula, as far as the first with fixed signs under which all hold."""
    for formula in _likely_formulas(grid, near, list(islice(moves(), SAMPLE_MOVES))):
        checks = [check for move in moves() if (check := _check_move(grid, move, formula))]
        if (is_labelled or checks[1:]) and (weight := relation_evidence(checks, is_labelled, len(grid.amount_columns))):
            is_signed, holding = all(sign != EITHER for _, sign in formula), sum(check.holds for check in checks)
            yield (holding, is_signed, weight, -len(formula)), checks
            if is_signed and holding == len(checks):
                return


def _moves(grid: FigureGrid, figures: Sequence[Figure], skipped: set[int], is_reversed: bool) -> Iterator[Move]:
    """Yields each move from one balance to the next. An opening balance starts afresh, as another account's does."""
    for upper, lower in pairwise(figures):
        before, after, first = (lower, upper, upper.row) if is_reversed else (upper, lower, upper.row + 1)
        if after.row not in grid.labels or grid.role(after.row) != "opening" or after.value == before.value:
            yield before, after, [row for row in range(first, first + lower.row - upper.row) if row not in skipped]


def _likely_formulas(grid: FigureGrid, near: Sequence[int], moves: Sequence[Move]) -> list[Formula]:
    """Returns the formulas that fit the most moves, if that is half of them."""
    columns, fitting = [(col, grid.columns[col]) for col in near], list[Formula]()
    misses_left = len(moves) - len(moves) // 2
    for before, after, rows in moves:
        change, tolerance = after.value - before.value, HALF * after.step
        if abs(change) > tolerance and len(rows) <= MAX_MOVE_ROWS:
            fitting += _fitting_formulas({col: _sum_rows(column, rows) for col, column in columns}, change, tolerance)
        if not fitting and (misses_left := misses_left - 1) < 0:
            break
    if not fitting:
        return []
    votes = Counter(fitting)
    most = max(votes.values())
    return [formula for formula, count in votes.items() if count == most] if most >= len(moves) // 2 else []


def _sum_rows(column: Mapping[int, Figure], rows: Sequence[int]) -> Decimal:
    if len(rows) == 1:
        return column[rows[0]].value if rows[0] in column else ZERO
    return sum([column[row].value for row in rows if row in column], ZERO)


def _fitting_formulas(sums: dict[int, Decimal], change: Decimal, tolerance: Decimal) -> Iterator[Formula]:
    """Yields the formulas by which the columns' `sums` make the change. An empty column may be the other side's."""
    low, high = abs(change) - tolerance, abs(change) + tolerance
    moved = [(col, amount) for col, amount in sums.items() if amount]
    for col, amount in moved:
        if low <= abs(amount) <= high:
            term = (col, 1 if amount * change > 0 else -1)
            pairs = [tuple(sorted([term, (other, sign)])) for other in sums if not sums[other] for sign in (1, -1)]
            yield from [(term,), ((col, EITHER),), *pairs]
    for (a, x), (b, y) in combinations(moved, 2):
        if low <= abs(x - y) <= high:
            yield ((a, 1), (b, -1)) if (x > y) == (change > 0) else ((a, -1), (b, 1))
        if low <= abs(x + y) <= high and (x + y) * change > 0:
            yield (a, 1), (b, 1)


def _check_move(grid: FigureGrid, move: Move, formula: Formula) -> SumCheck | None:
    before, after, rows = move
    terms, signs = [before], [1]
    for col, sign in formula:
        for amount in filter(None, map(grid.columns[col].get, rows)):
            terms.append(amount)
            signs.append(sign or (1 if (after.value > before.value) == (amount.value > 0) else -1))
    check = check_sum("balance", after, terms, signs, is_rounded=False)  # what was paid is not rounded
    if len(terms) == 1 and not check.holds and after.row not in grid.dated_rows and grid.role(after.row) != "closing":
        return None  # some other figure, such as a limit
    return check
