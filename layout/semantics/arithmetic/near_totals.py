"""For a total that is not simply that of the lines above it: what else it may sum, or was intended to sum."""

from collections.abc import Mapping, Sequence
from decimal import Decimal
from itertools import takewhile

from layout.semantics.arithmetic.checks import STRONG_EVIDENCE, WEAK_EVIDENCE, SumCheck, typo_evidence
from layout.semantics.arithmetic.figures import Figure
from layout.semantics.arithmetic.rounding import HALF, ZERO
from layout.semantics.arithmetic.runs import MAX_LOOKBACK, ColumnRun, check_total

SINGLE_TERM_COST = 1.0  # digits of evidence: two figures that differ in a digit are common


def with_typo(run: ColumnRun, cell: Figure, is_labelled: bool) -> SumCheck | None:
    """Returns the likeliest sum that differs from the cell by a typo."""
    found = []
    for start in run.starts:
        if typo_evidence(cell.value, run.sum_from(start), cell.step) > 0:
            lines = run.entries[start:]
            is_single = len(lines) == 1 and (not lines[0].product or not is_labelled)
            found.append(check_total(cell, lines, cost=SINGLE_TERM_COST * is_single))
    for entries, signs, total, cost in run.signed_sums(is_labelled) if is_labelled else ():
        if all(signs) and typo_evidence(cell.value, total, cell.step) > cost:
            found.append(check_total(cell, entries, signs, cost))
    return max(found, key=lambda check: (check.evidence, -abs(check.gap)), default=None)


def of_same_rows(run: ColumnRun, cell: Figure, model: SumCheck, takes_all: bool) -> SumCheck | None:
    """Checks the cell against the rows that another column's total sums, or against all if that one `takes_all`."""
    signs = {term.row: sign for term, sign in zip(model.terms, model.signs, strict=True)}
    first = model.terms[0].key[:2]
    entries = list(takewhile(lambda entry: takes_all or entry.figure.key[:2] >= first, reversed(run.entries)))[::-1]
    own_signs = [signs.get(entry.figure.row, 0 if model.cost else 1) for entry in entries]
    return check_total(cell, entries, own_signs) if any(own_signs) else None


def nearest(run: ColumnRun, cell: Figure, role: str | None, gaps: Sequence[Decimal]) -> SumCheck | None:
    """Returns the sum that is off by one of the `gaps` of earlier failures, or else the one nearest to the cell."""

    def distance(total: Decimal) -> Decimal:
        gap = abs(cell.value - total)
        return ZERO if gaps and any(abs(gap - abs(other)) <= HALF * cell.step for other in gaps) else gap

    if not (starts := _block_starts(run, cell, role)):
        return None
    start = min(starts, key=lambda start: distance(run.sum_from(start)))
    found = check_total(cell, run.entries[start:])
    for entries, signs, total, cost in run.signed_sums(True):
        is_simple = not cost or (entries[0].role == "opening" and all(signs))
        is_likely = (is_simple and entries[0].figure is found.terms[0]) or not distance(total)
        if is_likely and distance(total) < distance(found.computed):
            found = check_total(cell, entries, signs, cost)
    return found


def _block_starts(run: ColumnRun, cell: Figure, role: str | None) -> list[int]:
    """Returns where the block that `cell` sums may begin."""
    starts = [start for start in run.starts if start < len(run.entries) - 1 or not run.entries[start].is_total]
    heads = [start for start in starts if run.entries[start].role == ("opening" if role == "closing" else "total")]
    if heads and (role == "closing" or check_total(cell, run.entries[heads[-1] :][:MAX_LOOKBACK]).is_invoice_total):
        return heads[-1:]
    return starts


def omitting_a_line(run: ColumnRun, cell: Figure) -> SumCheck | None:
    """Returns a total that leaves out one line, such as a fee that is included in another."""
    for start in run.starts:
        if 2 < len(run.entries) - start <= MAX_LOOKBACK:
            entries, excess = run.entries[start:], run.sum_from(start) - cell.value
            for omitted in entries:
                if abs(omitted.figure.value - excess) <= HALF * cell.step and round(excess / cell.step) % 100:
                    return check_total(cell, entries, [int(entry is not omitted) for entry in entries], WEAK_EVIDENCE)
    return None


def of_other_columns(runs: Mapping[int, ColumnRun], cell: Figure, cells: Sequence[Figure]) -> SumCheck | None:
    """Returns the cell as the total of another column, or as credits less debits. `cells` are those of its row."""
    others = [run for col, run in runs.items() if run.entries and all(other.col != col for other in cells)]
    for run in reversed(others):
        if (check := run.find_total(cell, False)) and check.evidence >= STRONG_EVIDENCE:
            return check
        for partner in (other for other in (runs[cell.col], *others) if other is not run and other.entries):
            difference = partner.sum_from(0) - run.sum_from(0)
            if abs(abs(difference) - abs(cell.value)) < HALF * cell.step:
                sign = 1 if (difference > 0) == (cell.value > 0) else -1
                signs = [sign] * len(partner.entries) + [-sign] * len(run.entries)
                return check_total(cell, partner.entries + run.entries, signs, WEAK_EVIDENCE)
    return None
