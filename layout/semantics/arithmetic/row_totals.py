"""Totals and differences across a row, in the same columns all down a table."""

from collections import Counter
from collections.abc import Container, Iterator, Sequence
from decimal import Decimal
from functools import cache, lru_cache
from itertools import compress, product

from layout.semantics.arithmetic.checks import SumCheck, check_sum
from layout.semantics.arithmetic.column_relations import mark_expected, relation_evidence, sample_evenly
from layout.semantics.arithmetic.figures import FigureGrid
from layout.semantics.arithmetic.rounding import ZERO, sum_tolerance
from layout.text.cell_types import classify_text

MAX_SIGNED = 4  # columns before a result, among which any may be added, subtracted or left out
DIFFERENCE_COST = 0.5  # digits of evidence
MIN_STEPS = 20  # in a result with no heading to name it: smaller figures add up by chance
MAX_TERMS = 40  # columns
SAMPLE_ROWS = 4  # in which a relation is looked for
TRIAL_ROWS = 12  # on which it is tried before all are
RowFormula = tuple[int, tuple[tuple[int, int], ...]]  # the result's column, and each term's with its sign
Terms = tuple[Sequence[int], Sequence[int]]  # their indexes in a row, and their signs


def totals_across(grid: FigureGrid, taken: Container[int]) -> list[SumCheck]:
    """Returns the totals across rows, except in the `taken` columns, which are worked out in another way."""
    found, targets, used = [], set(), list[set[int]]()
    for *_, formula, is_labelled in sorted(_likely_formulas(grid, taken), reverse=True):
        columns = {formula[0], *(col for col, _ in formula[1])}
        if formula[0] not in targets and not any(len(columns & other) > 2 for other in used):  # a + b = c is c - a = b
            checks = _check_rows(grid, formula, grid.body)
            if relation_evidence(checks, is_labelled, len(grid.amount_columns)):
                found += mark_expected(checks, is_labelled)
                targets.add(formula[0])
                used.append(columns)
    return found


def _likely_formulas(grid: FigureGrid, taken: Container[int]) -> Iterator[tuple[float, bool, int, RowFormula, bool]]:
    """Yields the formulas that half of a sample of rows fit, each after its rank and before whether it is labelled."""
    if len(columns := grid.amount_columns) < 3:
        return
    counts = Counter([row for col in columns for row in grid.columns[col]])
    rows = [row for row in grid.body if counts[row] >= 3]
    votes = Counter(formula for row in sample_evenly(rows, SAMPLE_ROWS) for formula in _row_formulas(grid, row, taken))
    for formula in (formula for formula, count in votes.items() if count >= min(len(rows), SAMPLE_ROWS) // 2):
        only_adds = all(sign > 0 for _, sign in formula[1])
        is_labelled = ("total" if only_adds else "balance") in grid.uses[formula[0]]
        checks = _check_rows(grid, formula, sample_evenly(rows, TRIAL_ROWS))
        if weight := relation_evidence(checks, is_labelled, len(columns)):
            yield weight, only_adds, len(formula[1]), formula, is_labelled


def _check_rows(grid: FigureGrid, formula: RowFormula, rows: Sequence[int]) -> list[SumCheck]:
    cells, checks = grid.columns[formula[0]], []
    for row in (row for row in rows if row in cells):
        if present := [(grid.columns[col][row], sign) for col, sign in formula[1] if row in grid.columns[col]]:
            check = check_sum("total", cells[row], [term for term, _ in present], [sign for _, sign in present])
            check.cost = DIFFERENCE_COST * (min(check.signs) < 0)
            other_texts = (grid.rows[row][col] for col, _ in formula[1] if row not in grid.columns[col])
            if check.holds or all(classify_text(text) == "blank" for text in other_texts):
                checks.append(check)
    return checks


def _row_formulas(grid: FigureGrid, row: int, taken: Container[int]) -> set[RowFormula]:
    """Returns the formulas that fit one row."""
    figures = [grid.columns[col].get(row) for col in grid.amount_columns]
    values = tuple([figure.value if figure else ZERO for figure in figures])
    return {
        (cell.col, tuple(sorted(zip([grid.amount_columns[n] for n in indexes], signs, strict=True))))
        for at, cell in enumerate(figures)
        if cell
        and cell.col not in taken
        and (abs(cell.value) >= MIN_STEPS * cell.step or "total" in grid.uses[cell.col])
        for indexes, signs in _terms_for(values, at, cell.step)
    }


@lru_cache(1024)  # a page's candidates share most of their rows
def _terms_for(values: tuple[Decimal, ...], at: int, step: Decimal) -> list[Terms]:
    """Returns each choice of two or more of a row's values that comes to the one `at` an index."""
    tolerance = sum_tolerance(len(values) - 1, step, step)
    low, high = values[at] - tolerance, values[at] + tolerance
    return [*_neighbour_runs(values, at, low, high), *_signed_neighbours(values, at, low, high)]


def _neighbour_runs(values: Sequence[Decimal], at: int, low: Decimal, high: Decimal) -> Iterator[Terms]:
    """Yields the fitting runs on either side, also of every second value, as where a share stands by each count."""
    for stride in (-1, 1, -2, 2):
        indexes, total = range(at + stride, len(values) if stride > 0 else -1, stride)[:MAX_TERMS], ZERO
        for count, index in enumerate(indexes, 1):
            total += values[index]
            if count > 1 and low <= total <= high:
                yield indexes[:count], [1] * count


def _signed_neighbours(values: Sequence[Decimal], at: int, low: Decimal, high: Decimal) -> Iterator[Terms]:
    """Yields the fitting ways to add, subtract or leave out each of the values just before the result."""
    before, totals = range(max(0, at - MAX_SIGNED), at), [ZERO]
    for value in values[before.start : at]:
        totals = [way for total in totals for way in (total + value, total - value, total)]
    for signs in compress(_all_signs(len(before)), [low <= total <= high for total in totals]):
        if 1 in signs and len(indexes := list(compress(before, signs))) > 1:
            yield indexes, list(filter(None, signs))


@cache
def _all_signs(count: int) -> list[tuple[int, ...]]:
    return list(product((1, -1, 0), repeat=count))
