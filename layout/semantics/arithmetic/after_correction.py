"""Arithmetic that a table showed as it was read must still hold once its figures are corrected.

A figure that is far out hides its relation from the search, so a reviewer's typo would otherwise pass.
"""

from collections.abc import Sequence
from dataclasses import replace

from layout.semantics.arithmetic.checks import SumCheck
from layout.semantics.arithmetic.figures import CellKey, FigureGrid


def recheck(checks: list[SumCheck], grids: Sequence[FigureGrid], as_read: Sequence[SumCheck]) -> list[SumCheck]:
    """Returns `checks`, with each relation that was expected `as_read` and now fails marked as expected, or added."""
    expected = {_identity(check): check for check in as_read if check.is_expected}
    for check in checks:
        check.is_expected = check.is_expected or (not check.holds and _identity(check) in expected)
    found = set(map(_identity, checks))
    recomputed = (_recomputed(check, grids) for key, check in expected.items() if key not in found)
    return checks + [check for check in recomputed if check and not check.holds]


def _identity(check: SumCheck) -> tuple[CellKey, bool, bool]:
    """Returns what tells checks apart: one cell may be the result of a product, of its row and of its column."""
    return check.cell.key, check.kind == "product", check.is_across_row


def _recomputed(check: SumCheck, grids: Sequence[FigureGrid]) -> SumCheck | None:
    """Returns the check on today's figures, or None if one is no longer a figure or the result cannot be computed."""
    figures = [new for old in check.figures if (new := grids[old.table].columns.get(old.col, {}).get(old.row))]
    if len(figures) < len(check.figures):
        return None
    for index, (old, new) in enumerate(zip(check.terms, figures[1:], strict=True)):
        if new.value != old.value:
            if (computed := check.computed_with(index, new.value)) is None:
                return None
            check = replace(check, computed=computed)
    return replace(check, cell=figures[0], terms=figures[1:])
