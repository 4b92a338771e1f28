"""Arithmetic that a table showed as it was read still binds it once its figures are corrected.

A figure that is far out hides its relation from the search, so a slip of the keyboard would otherwise pass.
"""

from collections.abc import Sequence
from dataclasses import replace

from layout.semantics.arithmetic.checks import Check
from layout.semantics.arithmetic.figures import Figure, Grid, Place


def with_carried(checks: list[Check], grids: Sequence[Grid], earlier: Sequence[Check]) -> list[Check]:
    """`checks`, with each that was meant `earlier` and fails today marked as meant, or added if it was not found."""
    meant = {_key(check): check for check in earlier if check.is_meant}
    for check in checks:
        check.is_meant = check.is_meant or (not check.holds and _key(check) in meant)
    found = set(map(_key, checks))
    again = (_again(check, grids) for key, check in meant.items() if key not in found)
    return checks + [check for check in again if check and not check.holds]


def _key(check: Check) -> tuple[Place, bool, bool]:
    """A cell may be the outcome of a product, of its row and of its column."""
    return check.cell.place, check.kind == "product", check.terms[0].place[:2] == check.cell.place[:2]


def _again(check: Check, grids: Sequence[Grid]) -> Check | None:
    """None if one of its figures is no longer a figure, or its outcome cannot be worked out."""
    found = [grids[one.table].columns.get(one.col, {}).get(one.row) for one in (check.cell, *check.terms)]
    figures: list[Figure] = [one for one in found if one]
    if len(figures) < len(found):
        return None
    expected = check.expected
    for at, (old, new) in enumerate(zip(check.terms, figures[1:], strict=True)):
        if check.kind != "product":
            expected += check.signs[at] * (new.value - old.value)
        elif new.value != old.value:
            if at >= 2 or not old.value:
                return None
            expected *= new.value / old.value
    return replace(check, cell=figures[0], terms=figures[1:], expected=expected)
