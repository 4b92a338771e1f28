"""Totals and differences across a row, in the same columns all down a table."""

from collections import Counter
from collections.abc import Container, Iterator, Sequence
from functools import cache, lru_cache
from itertools import product

from layout.semantics.arithmetic.checks import Check, added, rounding
from layout.semantics.arithmetic.column_relations import judged, spread, worth
from layout.semantics.arithmetic.figures import Grid
from layout.text.cell_types import kind_of

MOST_SIGNED = 4  # columns before a result, among which any may be added, taken away or left out
SIGNS_COST = 0.5  # digits of evidence, for a difference
LEAST_STEPS = 20  # in a result with no heading to name it: smaller figures add up by chance
MOST_TERMS = 40  # columns
SAMPLE = 4  # rows in which a relation is looked for
TRIAL = 12  # rows on which it is tried before all are
Rule = tuple[int, tuple[tuple[int, int], ...]]  # the result's column, and each term's with its sign


def totals_across(grid: Grid, taken: Container[int]) -> list[Check]:
    """`taken` are columns that are worked out in another way."""
    columns = grid.amounts
    ranked = _ranked(grid, taken)
    found, targets, used = [], set(), list[set[int]]()
    for *_, rule, is_named in sorted(ranked, reverse=True):
        own = {rule[0], *(col for col, _ in rule[1])}
        if rule[0] not in targets and not any(len(own & other) > 2 for other in used):  # a + b = c is c - a = b
            checks = _checks(grid, rule, grid.body)
            if worth(checks, is_named, len(columns)):
                found += judged(checks, is_named)
                targets.add(rule[0])
                used.append(own)
    return found


def _ranked(grid: Grid, taken: Container[int]) -> list[tuple[float, bool, int, Rule, bool]]:
    """The rules that half of a sample of rows fit, each after its rank and before whether a heading names it."""
    columns = grid.amounts
    if len(columns) < 3:
        return []
    counts = Counter([row for col in columns for row in grid.columns[col]])
    rows = [row for row in grid.body if counts[row] >= 3]
    votes = Counter(rule for row in spread(rows, SAMPLE) for rule in _rules(grid, columns, row, taken))
    ranked = []
    for rule in (rule for rule, count in votes.items() if count >= min(len(rows), SAMPLE) // 2):
        is_named = ("total" if all(sign > 0 for _, sign in rule[1]) else "balance") in grid.uses[rule[0]]
        if weight := worth(_checks(grid, rule, spread(rows, TRIAL)), is_named, len(columns)):
            ranked.append((weight, all(sign > 0 for _, sign in rule[1]), len(rule[1]), rule, is_named))
    return ranked


def _checks(grid: Grid, rule: Rule, rows: Sequence[int]) -> list[Check]:
    cells, checks = grid.columns[rule[0]], []
    for row in (row for row in rows if row in cells):
        if present := [(grid.columns[col][row], sign) for col, sign in rule[1] if row in grid.columns[col]]:
            check = added("total", cells[row], [one for one, _ in present], [sign for _, sign in present])
            check.cost = SIGNS_COST * (min(check.signs) < 0)
            holes = (grid.rows[row][col] for col, _ in rule[1] if row not in grid.columns[col])
            if check.holds or all(kind_of(text) == "blank" for text in holes):
                checks.append(check)
    return checks


def _rules(grid: Grid, columns: Sequence[int], row: int, taken: Container[int]) -> set[Rule]:
    """Those that fit the row."""
    figures = [grid.columns[col].get(row) for col in columns]
    values = tuple([one.value if one else 0 for one in figures])
    return {
        (cell.col, tuple(sorted(zip([columns[n] for n in places], signs, strict=True))))
        for at, cell in enumerate(figures)
        if cell
        and cell.col not in taken
        and (abs(cell.value) >= LEAST_STEPS * cell.step or "total" in grid.uses[cell.col])
        for places, signs in _ways(values, at, cell.step)
    }


@lru_cache(1024)  # a page's candidates share most of their rows
def _ways(values: tuple[float, ...], at: int, step: float) -> list[tuple[Sequence[int], Sequence[int]]]:
    """The places and signs of two or more figures that come to the one `at` a place."""
    slack = rounding(len(values) - 1, step, step)
    ways = [*_fitting(values, at, slack), *_fitting_with_signs(values, at, slack)]
    return [way for way in ways if len(way[0]) > 1]


def _fitting(values: Sequence[float], at: int, slack: float) -> Iterator[tuple[Sequence[int], Sequence[int]]]:
    """Runs of neighbours on either side, or of every second one, as where a share stands beside each count."""
    for stride in (-1, 1, -2, 2):
        places, total = range(at + stride, len(values) if stride > 0 else -1, stride)[:MOST_TERMS], 0.0
        for count, place in enumerate(places, 1):
            total += values[place]
            if count > 1 and abs(total - values[at]) <= slack:
                yield places[:count], [1] * count


def _fitting_with_signs(values: Sequence[float], at: int, slack: float) -> Iterator[tuple[list[int], list[int]]]:
    """The neighbours before it, each added, taken away or left out."""
    before, totals = range(max(0, at - MOST_SIGNED), at), [0.0]
    for place in before:
        totals = [total + part for total in totals for part in (values[place], -values[place], 0)]
    low, high = values[at] - slack, values[at] + slack
    for signs in [signs for signs, total in zip(_signs(len(before)), totals, strict=True) if low <= total <= high]:
        if 1 in signs:
            yield [place for place, sign in zip(before, signs, strict=True) if sign], [sign for sign in signs if sign]


@cache
def _signs(count: int) -> list[tuple[int, ...]]:
    return list(product((1, -1, 0), repeat=count))
