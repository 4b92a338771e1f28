"""Quantity × price, and base × rate, with a discount or a tax where the row has one."""

import math
from collections.abc import Iterator, Sequence
from decimal import Decimal
from functools import partial
from itertools import combinations, islice

from layout.semantics.arithmetic.checks import TIMES, SumCheck, typo_evidence
from layout.semantics.arithmetic.column_relations import mark_expected, relation_evidence, sample_evenly
from layout.semantics.arithmetic.figures import Figure, FigureGrid
from layout.semantics.arithmetic.roles import row_role
from layout.semantics.arithmetic.rounding import CENT, HALF, factor_error, product_tolerance

MAX_COLUMNS_BACK = 6  # of figures, before a product, among which its factors are
SAMPLE_ROWS = 6  # in which a relation is looked for
PRICE_UNITS = (100, 1000)  # a price may be for so many
ROUNDED_PRICE_SHARE = Decimal("0.001")  # of an amount, that a first look allows for
Variant = tuple[Decimal, tuple[Figure, ...], tuple[int, ...]]  # a result, the figures that adjust it, their signs


def find_products(grid: FigureGrid) -> list[SumCheck]:
    columns, amounts, found = list(grid.columns), grid.amount_columns, list[SumCheck]()
    if len(columns) < 3:
        return []
    adjusting = {col for col in columns if col not in amounts or row_role(grid.heading(col)) in ("less", "tax")}
    for target in amounts:
        at = columns.index(target)
        before, best = columns[max(0, at - MAX_COLUMNS_BACK) : at], dict[int, SumCheck]()
        trials = [_try_factors(grid, pair, target, before, adjusting) for pair in combinations(before, 2)]
        for _, checks in sorted(trials, key=lambda trial: -trial[0]):  # a pay slip has hours × rate and base × rate
            if checks and sum(check.cell.row not in best for check in checks) > len(checks) / 2:
                best = {check.cell.row: check for check in checks} | best
        found += best.values()
    return found


def _try_factors(
    grid: FigureGrid, pair: tuple[int, int], target: int, before: Sequence[int], adjusting: set[int]
) -> tuple[float, list[SumCheck]]:
    """Returns the evidence that two columns multiply to `target`, and the checks. Headings alone give no evidence."""
    first, second, cells = grid.columns[pair[0]], grid.columns[pair[1]], grid.columns[target]
    if not (rows := [row for row in cells if row in first and row in second]):
        return 0, []
    others, beside = [col for col in before if col not in pair], partial(_nonzero_figures, grid)
    is_labelled, likely = _headings_say_product(grid, *pair, target, rows[0]), [c for c in others if c in adjusting]
    sample = sample_evenly(rows, SAMPLE_ROWS)
    fitting = (r for r in sample if _may_fit(cells[r], first[r], second[r], beside(r, likely) if likely else ()))
    if not is_labelled and len(list(islice(fitting, 2))) < (2 if len(rows) > 3 else 1):
        return 0, []
    discounts = [col for col in likely if row_role(grid.heading(col)) == "less"]
    checks = [_check_product(cells[row], first[row], second[row], beside(row, others), discounts) for row in rows]
    checks = [c for c in checks if c.holds or grid.role(c.cell.row) != "total" or c.cell.row in grid.dated_rows]
    if weight := relation_evidence(checks, is_labelled, len(grid.columns)):
        return weight + sum(check.holds for check in checks), mark_expected(checks, is_labelled)
    for check in checks:
        check.is_labelled, check.is_expected = True, check.is_rate and bool(check.cell.value and check.computed)
    return 0, checks if is_labelled else []


def _nonzero_figures(grid: FigureGrid, row: int, columns: Sequence[int]) -> list[Figure]:
    return [grid.columns[col][row] for col in columns if row in grid.columns[col] and grid.columns[col][row].value]


def _headings_say_product(grid: FigureGrid, a: int, b: int, target: int, row: int) -> bool:
    for first, second in ((a, b), (b, a)):
        is_priced = "quantity" in grid.uses[first] and "price" in grid.uses[second]
        if is_priced and not grid.columns[first][row].number.is_percent:
            return "amount" in grid.uses[target] and target == grid.amount_columns[-1]
        if "base" in grid.uses[second] and grid.columns[first][row].number.is_percent:
            return "tax" in grid.uses[target] and "base" not in grid.uses[target]
    return False


def _may_fit(cell: Figure, a: Figure, b: Figure, others: Sequence[Figure]) -> bool:
    """Returns whether a × b is near the cell, on a quick look that allows only for a rounded price."""
    if not (size := abs(cell.value)):
        return False
    plain = abs(_factor(a) * _factor(b))
    tolerance = cell.step if cell.step > CENT else cell.step + size * ROUNDED_PRICE_SHARE
    if not others:
        return abs(size - plain) < tolerance
    low, high = size - tolerance, size + tolerance
    return any(low < value < high for value, _, _ in _variants(plain, others, a, b))


def _check_product(cell: Figure, a: Figure, b: Figure, others: Sequence[Figure], discounts: Sequence[int]) -> SumCheck:
    """Returns the variant that holds, or else the likeliest. Signs are ignored, as a credit note's may be anywhere."""
    plain, size, tolerance = abs(_factor(a) * _factor(b)), abs(cell.value), HALF * cell.step
    variants: list[Variant] = [(plain, (), ())]
    computed, extras, signs = variants[0]
    if abs(size - plain) > tolerance:
        variants = list(_variants(plain, others, a, b))
        computed, extras, signs = min(variants, key=lambda variant: abs(size - variant[0]))
        error = max(factor_error(factor.value, factor.number.symbol not in ("", "%")) for factor in (a, b))
        carried = error * computed + HALF * cell.step * bool(extras)  # a discount or a tax is rounded too
        tolerance = product_tolerance(size, cell.step, carried, a.number.is_percent or b.number.is_percent)
        if abs(size - computed) > tolerance:
            discounted = (v for v in variants if all(extra.col in discounts for extra in v[1]) and set(v[2]) == {-1})
            ranked = [next(discounted, variants[0]), *variants]
            computed, extras, signs = max(ranked, key=lambda variant: typo_evidence(size, variant[0], cell.step) > 1)
    is_trivial = not plain or (1 in (abs(a.value), abs(b.value)) and not any(x.number.is_percent for x in extras))
    computed = computed.copy_sign(cell.value)
    cost = math.log10(len(variants)) if extras or abs(computed) != plain else 0
    return SumCheck("product", cell, (a, b, *extras), (1, 1, *signs), computed, tolerance, is_trivial, cost=cost)


def _variants(plain: Decimal, others: Sequence[Figure], a: Figure, b: Figure) -> Iterator[Variant]:
    """Yields the plain product, and then what the row's other figures may make of it."""
    yield plain, (), ()
    if rates := [factor for factor in (a, b) if factor.number.is_percent]:
        yield plain / (1 + abs(_factor(rates[0]))), (), ()  # a tax that is included
        return
    yield from ((plain / units, (), ()) for units in PRICE_UNITS)
    for other in others:
        for sign in (-1, 1):
            yield from ((value, (other,), (sign,)) for value in _adjusted(plain, other, sign))
        yield plain * abs(_factor(other)), (other,), (TIMES,)  # rooms × nights × price, or a line's tax
    for discount, tax in combinations(others, 2):
        for net in _adjusted(plain, discount, -1):
            yield from ((value, (discount, tax), (-1, 1)) for value in _adjusted(net, tax, 1))
            if tax.number.is_percent:
                yield net * _factor(tax), (discount, tax), (-1, TIMES)


def _adjusted(value: Decimal, by: Figure, sign: int) -> Iterator[Decimal]:
    """Yields the value with a discount or a tax. A figure with no % may be a rate or an amount."""
    change = by.value.copy_sign(sign)
    if abs(change) <= 100:
        yield value + value * change * CENT
    if not by.number.is_percent and by.step < 1:
        yield value + change


def _factor(figure: Figure) -> Decimal:
    return figure.value * CENT if figure.number.symbol == "%" else figure.value
