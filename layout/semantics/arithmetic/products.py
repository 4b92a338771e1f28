"""Quantity × price, and base × rate, with a discount or a tax where the row has one."""

import math
from collections.abc import Iterator, Sequence
from functools import partial
from itertools import combinations, islice, permutations

from layout.semantics.arithmetic.checks import CENT, EXACT, TIMES, Check, slip
from layout.semantics.arithmetic.column_relations import judged, spread, worth
from layout.semantics.arithmetic.figures import Figure, Grid
from layout.semantics.arithmetic.roles import role_of

MOST_COLUMNS = 6  # of figures, before a product, among which its factors are
PER = (100, 1000)  # a price may be for so many
RATE_STEPS = 2.501  # a tax may be the sum of several lines' rounded taxes
DRIFT, DRIFT_STEPS = 2e-4, 6.5  # as a share, and at most: pay to date is the sum of several rounded products
Way = tuple[float, tuple[Figure, ...], tuple[int, ...]]  # a result, with the figures that adjust it and their signs


def products(grid: Grid) -> list[Check]:
    columns, found = list(grid.columns), list[Check]()
    if len(columns) < 3:
        return []
    adjusting = {col for col in columns if col not in grid.amounts or role_of(grid.heading(col)) in ("less", "tax")}
    for target in grid.amounts:
        at = columns.index(target)
        before, best = columns[max(0, at - MOST_COLUMNS) : at], dict[int, Check]()
        tried = [_tried(grid, pair, target, before, adjusting) for pair in combinations(before, 2)]
        for _, checks in sorted(tried, key=lambda one: -one[0]):  # a pay slip has both hours × rate and base × rate
            if sum(check.cell.row not in best for check in checks) > len(checks) / 2:
                best = {check.cell.row: check for check in checks} | best
        found += best.values()
    return found


def _tried(
    grid: Grid, pair: tuple[int, int], target: int, before: Sequence[int], adjusting: set[int]
) -> tuple[float, list[Check]]:
    """Its evidence and its checks, if it is there. If only the headings speak for it, a failure is not yet meant."""
    first, second, cells = grid.columns[pair[0]], grid.columns[pair[1]], grid.columns[target]
    if not (rows := [row for row in cells if row in first and row in second]):
        return 0, []
    others = [col for col in before if col not in pair]
    beside = partial(_figures_in, grid)
    is_named, likely = _is_named(grid, *pair, target, rows[0]), [col for col in others if col in adjusting]
    fitting = (
        row for row in spread(rows) if _fits(cells[row], first[row], second[row], beside(row, likely) if likely else ())
    )
    if not is_named and len(list(islice(fitting, 2))) < (2 if len(rows) > 3 else 1):
        return 0, []
    discounts = [col for col in likely if role_of(grid.heading(col)) == "less"]
    checks = [_product(cells[row], first[row], second[row], beside(row, others), discounts) for row in rows]
    checks = [one for one in checks if one.holds or grid.role(one.cell.row) != "total" or one.cell.row in grid.dated]
    return _weighed(checks, is_named, grid)


def _figures_in(grid: Grid, row: int, columns: Sequence[int]) -> list[Figure]:
    """Those that are not zero."""
    return [grid.columns[col][row] for col in columns if row in grid.columns[col] and grid.columns[col][row].value]


def _weighed(checks: list[Check], is_named: bool, grid: Grid) -> tuple[float, list[Check]]:
    if weight := worth(checks, is_named, len(grid.columns)):
        return weight + sum(one.holds for one in checks), judged(checks, is_named)
    for one in checks:
        one.is_named, one.is_meant = is_named, is_named and one.is_rate and bool(one.cell.value and one.expected)
    return 0, checks if is_named else []


def _is_named(grid: Grid, a: int, b: int, target: int, row: int) -> bool:
    for one, other in ((a, b), (b, a)):
        is_priced = "quantity" in grid.uses[one] and "price" in grid.uses[other]
        if is_priced and not grid.columns[one][row].number.is_percent:
            return "amount" in grid.uses[target] and target == grid.amounts[-1]
        if "base" in grid.uses[other] and grid.columns[one][row].number.is_percent:
            return "tax" in grid.uses[target] and "base" not in grid.uses[target]
    return False


def _fits(cell: Figure, a: Figure, b: Figure, others: Sequence[Figure]) -> bool:
    """A quick look, with no allowance but for a rounded price."""
    plain, size = abs(_factor(a) * _factor(b)), abs(cell.value)
    slack = cell.step if cell.step > CENT else cell.step + size / 1000
    if abs(size - plain) < slack:
        return size > 0
    return bool(others and size) and any(abs(size - way[0]) < slack for way in _ways(plain, others, a, b))


def _product(cell: Figure, a: Figure, b: Figure, others: Sequence[Figure], discounts: Sequence[int]) -> Check:
    """The way to work it out that holds, or else the likeliest. A credit note's sign may be on any of the figures."""
    plain, size, own = abs(_factor(a) * _factor(b)), abs(cell.value), EXACT * cell.step
    ways: list[Way] = [(plain, (), ())]
    expected, more, signs = ways[0]
    slack = own
    if abs(size - plain) > own:
        blur = max(_blur(a) * abs(_factor(b)), _blur(b) * abs(_factor(a))) / (plain or 1)
        slack = min(DRIFT * size, DRIFT_STEPS * cell.step) if cell.step <= CENT else 0
        slack = max(slack, RATE_STEPS * min(cell.step, CENT) * (a.number.is_percent or b.number.is_percent))
        ways = list(_ways(plain, others, a, b))
        expected, more, signs = min(ways, key=lambda way: abs(size - way[0]))
        slack = max(slack, blur * expected + own * (1 + bool(more)))
        if abs(size - expected) > slack:
            usual = [way for way in ways if all(one.col in discounts for one in way[1]) and set(way[2]) == {-1}] or ways
            expected, more, signs = max([usual[0], *ways], key=lambda way: slip(size, way[0], cell.step) > 1)
    is_trivial = not plain or (1 in (abs(a.value), abs(b.value)) and not any(one.number.is_percent for one in more))
    expected, cost = math.copysign(expected, cell.value), math.log10(len(ways)) if more or expected != plain else 0
    return Check("product", cell, (a, b, *more), (1, 1, *signs), expected, slack, is_trivial, cost=cost)


def _ways(plain: float, others: Sequence[Figure], a: Figure, b: Figure) -> Iterator[Way]:
    yield plain, (), ()
    if rates := [one for one in (a, b) if one.number.is_percent]:
        yield plain / (1 + abs(_factor(rates[0]))), (), ()  # a tax that is included
        return
    yield from ((plain / per, (), ()) for per in PER)
    for one in others:
        for sign in (-1, 1):
            yield from ((value, (one,), (sign,)) for value in _adjusted(plain, one, sign))
        yield plain * abs(_factor(one)), (one,), (TIMES,)  # rooms × nights × price, or a line's tax
    for less, more in permutations(others, 2):
        for net in _adjusted(plain, less, -1) if less.col < more.col else ():
            yield from ((value, (less, more), (-1, 1)) for value in _adjusted(net, more, 1))
            if more.number.is_percent:
                yield net * _factor(more), (less, more), (-1, TIMES)


def _adjusted(value: float, by: Figure, sign: int) -> Iterator[float]:
    """A figure with no % may be a rate or an amount."""
    if abs(by.value) <= 100:
        yield value * (1 + sign * abs(by.value) / 100)
    if not by.number.is_percent and by.step < 1:
        yield value + sign * abs(by.value)


def _factor(figure: Figure) -> float:
    return figure.value / 100 if figure.number.symbol == "%" else figure.value


def _blur(factor: Figure) -> float:
    """How much rounding may have changed it: 7.33 hours may be 7⅓, but 7.50 is just that."""
    steps, is_money = round(factor.value / factor.step), factor.number.symbol not in ("", "%")
    is_rounded = factor.step <= CENT and (is_money or (steps % 10 and steps % 25))
    return factor.step / 2 / (100 if factor.number.is_percent else 1) if is_rounded else 0
