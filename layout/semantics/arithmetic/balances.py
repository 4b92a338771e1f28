"""Running balances: each is the one before it, with the amounts since. The newest row may be last or first."""

from collections import Counter
from collections.abc import Callable, Iterator, Mapping, Sequence
from functools import partial
from itertools import combinations, islice, pairwise

from layout.semantics.arithmetic.checks import EXACT, Check, added
from layout.semantics.arithmetic.column_relations import judged, worth
from layout.semantics.arithmetic.figures import Figure, Grid

NEIGHBOURS = 3  # columns of figures on each side of a balance, among which its amounts are
SAMPLE = 5  # steps in which a relation is looked for
LONGEST_STEP = 60  # rows from one balance to the next, while it is looked for
EITHER = 0  # the sign of a column whose amounts go in or out with nothing to show which
Rule = tuple[tuple[int, int], ...]  # the columns of the amounts, each with its sign
Step = tuple[Figure, Figure, Sequence[int]]  # a balance, the next, and the rows of the amounts between
Way = tuple[tuple[int, bool, float, int], list[Check]]  # a rule's rank, and its checks


def balances(grid: Grid) -> list[Check]:
    roles = {row: grid.role(row) for row in grid.labels if row not in grid.dated}
    totals = {row for row, role in roles.items() if role == "total"}
    skipped = totals | {row for row, role in roles.items() if role in ("opening", "closing")}
    found = []
    for at, col in enumerate(grid.amounts):
        near = [other for other in grid.amounts[max(0, at - NEIGHBOURS) : at + NEIGHBOURS + 1] if other != col]
        is_named, ways = "balance" in grid.uses[col] and bool(grid.dated), list[Way]()
        figures = [one for row, one in grid.columns[col].items() if row not in totals]
        has_steps = len(figures) > (1 if is_named else 2)  # one step is believed only under a heading
        for is_reversed in (False, True) if near and has_steps else ():
            ways += _ways(grid, near, partial(_steps, grid, figures, skipped, is_reversed), is_named)
        found += judged(max(ways, key=lambda way: way[0])[1], is_named) if ways else []
    return found


def _ways(grid: Grid, near: Sequence[int], steps: Callable[[], Iterator[Step]], is_named: bool) -> Iterator[Way]:
    """The checks under each likely rule, as far as the first rule with fixed signs under which all hold."""
    for rule in _rules(grid, near, list(islice(steps(), SAMPLE))):
        checks = [one for step in steps() if (one := _check(grid, step, rule))]
        if (is_named or len(checks) > 1) and (weight := worth(checks, is_named, len(grid.amounts))):
            is_signed = all(sign != EITHER for _, sign in rule)
            yield (sum(one.holds for one in checks), is_signed, weight, -len(rule)), checks
            if is_signed and all(one.holds for one in checks):
                return


def _steps(grid: Grid, figures: Sequence[Figure], skipped: set[int], is_reversed: bool) -> Iterator[Step]:
    """An opening balance starts afresh, as another account's does."""
    for upper, lower in pairwise(figures):
        before, after, first = (lower, upper, upper.row) if is_reversed else (upper, lower, upper.row + 1)
        if after.row not in grid.labels or grid.role(after.row) != "opening" or after.value == before.value:
            yield before, after, [row for row in range(first, first + lower.row - upper.row) if row not in skipped]


def _rules(grid: Grid, near: Sequence[int], steps: Sequence[Step]) -> list[Rule]:
    """Those that fit the most steps. One that has seen only debits is also tried with each other column as credits."""
    columns, fitting = [(col, grid.columns[col]) for col in near], list[Rule]()
    spare = len(steps) - len(steps) // 2  # steps that a rule may miss
    for before, after, rows in steps:
        change, slack = after.value - before.value, EXACT * after.step
        if abs(change) > slack and len(rows) <= LONGEST_STEP:
            fitting += _fitting({col: _moved(own, rows) for col, own in columns}, change, slack)
        if not fitting and (spare := spare - 1) < 0:
            break
    if not fitting:
        return []
    votes = Counter(fitting)
    most = max(votes.values())
    return [rule for rule, count in votes.items() if count == most] if most >= len(steps) // 2 else []


def _moved(column: Mapping[int, Figure], rows: Sequence[int]) -> float:
    if len(rows) == 1:
        return column[rows[0]].value if rows[0] in column else 0
    return sum([column[row].value for row in rows if row in column])


def _fitting(sums: dict[int, float], change: float, slack: float) -> Iterator[Rule]:
    """The rules by which the columns' `sums` make one step's change."""
    for col, moved in sums.items():
        if abs(abs(moved) - abs(change)) <= slack:
            own_sign = (col, 1 if moved * change > 0 else -1)
            pairs = [tuple(sorted([own_sign, (other, sign)])) for other in sums if not sums[other] for sign in (1, -1)]
            yield from [(own_sign,), ((col, EITHER),), *pairs]
    for (a, x), (b, y) in combinations([(col, moved) for col, moved in sums.items() if moved], 2):
        for first, second in ((1, -1), (-1, 1), (1, 1)):
            if abs(first * x + second * y - change) <= slack:
                yield (a, first), (b, second)


def _check(grid: Grid, step: Step, rule: Rule) -> Check | None:
    before, after, rows = step
    terms, signs = [before], [1]
    for col, sign in rule:
        for amount in filter(None, map(grid.columns[col].get, rows)):
            terms.append(amount)
            signs.append(sign or (1 if (after.value > before.value) == (amount.value > 0) else -1))
    check = added("balance", after, terms, signs, EXACT * after.step)  # what was paid is not rounded
    if len(terms) == 1 and not check.holds and after.row not in grid.dated and grid.role(after.row) != "closing":
        return None  # some other figure, such as a limit
    return check
