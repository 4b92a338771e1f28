"""Choosing between two readings of a figure by the arithmetic. A figure with one reading is never changed."""

from collections import defaultdict
from collections.abc import Collection, Iterator, Mapping, Sequence
from decimal import Decimal

from layout.semantics.arithmetic.checks import STRONG_EVIDENCE, SumCheck
from layout.semantics.arithmetic.figures import CellKey, FigureGrid, read_grid
from layout.semantics.arithmetic.search import find_checks

MAX_SINGLE_TRIALS = 4  # cells of a table whose other readings are tried one at a time
LABEL_BONUS = 2  # digits of evidence
CellTexts = Mapping[CellKey, str]
CellValues = Mapping[CellKey, Decimal | None]  # None stands for a reading that is no number


def confirmed_cells(checks: Sequence[SumCheck]) -> set[CellKey]:
    """Returns the figures of relations that hold to the last digit, beyond chance, less the results of failing ones."""
    exact = (check for check in checks if check.is_exact and not check.is_trivial)
    proven = (check for check in exact if check.evidence + LABEL_BONUS * check.is_labelled >= STRONG_EVIDENCE)
    failing = {check.cell.key for check in checks if check.is_expected and not check.holds}
    return {figure.key for check in proven for figure in check.figures} - failing


def choose_readings(
    grids: Sequence[FigureGrid], checks: Sequence[SumCheck], others: CellTexts, mark: str | None
) -> tuple[CellTexts, set[CellKey]]:
    """Returns the other readings to take, and the cells whose other reading is ruled out."""
    confirmed = confirmed_cells(checks)
    values = {key: _value_at(read_grid([[text]], 0, mark=mark), 0, 0) for key, text in others.items()}
    sole, shared = _fixing_cells(checks, {key: value for key, value in values.items() if key not in confirmed})
    unsettled = [key for key in others if key not in confirmed and key not in shared]
    taken: dict[CellKey, str] = {}
    for trial in _trials(sole, unsettled):
        if trial := [key for key in trial if key not in taken]:
            swapped = find_checks(with_texts(grids, taken | {key: others[key] for key in trial}, mark))
            settled = _settled_cells(swapped, {key: _value_at(grids[key[0]], *key[1:]) for key in trial})
            taken |= {key: others[key] for key in settled}
    return taken, _settled_cells(checks, values)


def with_texts(grids: Sequence[FigureGrid], texts: CellTexts, mark: str | None) -> list[FigureGrid]:
    """Returns the grids, read again with these texts in their cells."""
    rows = {table: [[*row] for row in grids[table].rows] for table in {key[0] for key in texts}}
    for (table, row, col), text in texts.items():
        rows[table][row][col] = text
    return [read_grid(rows[n], grid.header_rows, n, mark) if n in rows else grid for n, grid in enumerate(grids)]


def _settled_cells(checks: Sequence[SumCheck], others: CellValues) -> set[CellKey]:
    """Returns the confirmed cells whose other value would break an exact relation."""
    candidates, found = confirmed_cells(checks) & others.keys(), set()
    for check in (check for check in checks if check.is_exact):
        for figure in (figure for figure in check.figures if figure.key in candidates):
            value = others[figure.key]
            if value is not None and check.kind == "product":
                value = value.copy_sign(figure.value)  # a product says nothing of signs
            if value is None or not check.holds_with(figure, value, exactly=True):
                found.add(figure.key)
    return found


def _fixing_cells(checks: Sequence[SumCheck], others: CellValues) -> tuple[set[CellKey], set[CellKey]]:
    """Returns the cells whose other value is the only fix for some relation, and those that are one fix of several."""
    sole, shared = set[CellKey](), set[CellKey]()
    for check in (check for check in checks if not check.is_exact):
        pairs = ((figure, value) for figure in check.figures if (value := others.get(figure.key)) is not None)
        fixing = {figure.key for figure, value in pairs if check.holds_with(figure, value, exactly=True)}
        (sole if len(fixing) == 1 else shared).update(fixing)
    return sole, shared - sole


def _trials(fixing: Collection[CellKey], unsettled: Sequence[CellKey]) -> Iterator[Collection[CellKey]]:
    """Yields the sets of cells to swap together. Their number is fixed, so that the time stays linear."""
    yield fixing
    by_table = defaultdict(list)
    for key in (key for key in unsettled if key not in fixing):
        by_table[key[0]].append(key)
    yield from ([keys[n] for keys in by_table.values() if n < len(keys)] for n in range(MAX_SINGLE_TRIALS))
    yield [key for keys in by_table.values() if keys[1:] for key in keys]


def _value_at(grid: FigureGrid, row: int, col: int) -> Decimal | None:
    return figure.value if (figure := grid.columns.get(col, {}).get(row)) else None
