"""A relation between columns, tried on every row: whether to believe it, and which of its failures to doubt."""

import math
from collections.abc import Sequence
from typing import TypeVar

from layout.semantics.arithmetic.checks import HINT, PROOF, Check

T = TypeVar("T")
SAMPLE = 6  # rows in which a relation is looked for
LEAST_SHARE = 0.6  # of the rows, in which it must hold or fail by a slip
ROW_COST, FAILURE_COST = 0.5, 1.0  # digits of evidence, taken off for each row that fits, and each that does not
RULE_SHARE, RULE_ROWS = 0.66, 3  # where it holds in these, any failure is a doubt


def spread(items: Sequence[T], count: int = SAMPLE) -> Sequence[T]:
    return items if len(items) <= count else [items[n * len(items) // count] for n in range(count)]


def worth(checks: Sequence[Check], is_named: bool, columns: int) -> float:
    """Its evidence, or 0 if that is too little. The more `columns` a table has, the more relations fit by chance."""
    weights = [(check, check.evidence) for check in checks if check.cell.value or not check.holds]
    fitting = [(check, weight) for check, weight in weights if check.holds or weight >= HINT]
    distinct = {check.cell.value: weight for check, weight in fitting if is_named or not check.is_trivial}
    total = sum(max(0, weight - ROW_COST) for weight in distinct.values()) - FAILURE_COST * (
        len(weights) - len(fitting)
    )
    if is_named:
        is_shown = any(check.holds and weight >= HINT and not check.is_trivial for check, weight in fitting)
        return max(total, 0) + PROOF if (is_shown or total > 0) and 2 * len(fitting) >= len(weights) else 0
    return total if total > PROOF + 3 * math.log10(columns / 4) and len(fitting) >= LEAST_SHARE * len(weights) else 0


def judged(checks: list[Check], is_named: bool) -> list[Check]:
    """Of a relation that is believed."""
    holding = [check for check in checks if check.holds]
    weights = [check.evidence for check in holding if is_named or not check.is_trivial]
    weight, share = sum(weights), len(holding) / len(checks)
    is_rule = (
        weight >= PROOF and share >= 0.5
        if is_named
        else weight >= 2 * PROOF and share >= RULE_SHARE and len(weights) >= RULE_ROWS
    )
    for check in checks:
        check.is_named = is_named
        check.is_meant = check.holds or is_rule or (check.evidence >= HINT and (is_named or weight >= PROOF))
    return checks
