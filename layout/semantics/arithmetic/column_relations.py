"""A relation between columns, tried on every row: whether to believe it, and which of its failures to doubt."""

import math
from collections.abc import Sequence

from layout.semantics.arithmetic.checks import STRONG_EVIDENCE, WEAK_EVIDENCE, SumCheck

MIN_FITTING_SHARE = 0.6  # of the rows, in which it must hold or fail by a typo
ROW_COST, FAILURE_COST = 0.5, 1.0  # digits of evidence, taken off for each row that fits, and each that does not
MIN_RULE_SHARE, MIN_RULE_ROWS = 0.66, 3  # where it holds in these, any failure is a doubt


def sample_evenly(rows: Sequence[int], count: int) -> Sequence[int]:
    return rows if len(rows) <= count else [rows[n * len(rows) // count] for n in range(count)]


def relation_evidence(checks: Sequence[SumCheck], is_labelled: bool, columns: int) -> float:
    """Returns the evidence of all its rows, or 0 if that is too little. With more `columns`, more fit by chance."""
    rows = [(check, check.evidence) for check in checks if check.cell.value or not check.holds]
    fitting = [(check, weight) for check, weight in rows if weight >= WEAK_EVIDENCE or check.holds]
    distinct = {check.cell.value: weight for check, weight in fitting if is_labelled or not check.is_trivial}
    total = sum(max(0, weight - ROW_COST) for weight in distinct.values()) - FAILURE_COST * (len(rows) - len(fitting))
    if is_labelled:
        is_shown = any(check.holds and weight >= WEAK_EVIDENCE and not check.is_trivial for check, weight in fitting)
        return max(total, 0) + STRONG_EVIDENCE if (is_shown or total > 0) and 2 * len(fitting) >= len(rows) else 0
    needed = STRONG_EVIDENCE + 3 * math.log10(columns / 4)
    return total if total > needed and len(fitting) >= MIN_FITTING_SHARE * len(rows) else 0


def mark_expected(checks: list[SumCheck], is_labelled: bool) -> list[SumCheck]:
    """Marks the rows in which a believed relation is expected to hold, and returns them all."""
    holding = [check for check in checks if check.holds]
    weights = [check.evidence for check in holding if is_labelled or not check.is_trivial]
    weight, share = sum(weights), len(holding) / len(checks)
    if is_labelled:
        is_rule = weight >= STRONG_EVIDENCE and share >= 0.5
    else:
        is_rule = weight >= 2 * STRONG_EVIDENCE and share >= MIN_RULE_SHARE and len(weights) >= MIN_RULE_ROWS
    doubts_typos = is_labelled or weight >= STRONG_EVIDENCE
    for check in checks:
        check.is_labelled = is_labelled
        check.is_expected = is_rule or check.holds or (doubts_typos and check.evidence >= WEAK_EVIDENCE)
    return checks
