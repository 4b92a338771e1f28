"""A total that is not plainly that of the lines above it: what else it may be of, or was meant to be."""

from collections.abc import Mapping, Sequence

from layout.semantics.arithmetic.checks import EXACT, HINT, PROOF, Check, slip
from layout.semantics.arithmetic.figures import Figure
from layout.semantics.arithmetic.runs import MOST_BACK, Run

LONE_COST = 1.0  # digits, for a total of one figure: two figures that differ in a digit are common


def slipped(run: Run, cell: Figure, is_labelled: bool) -> Check | None:
    """The sum that differs from it by a slip."""
    found = []
    for start in run.starts:
        if slip(cell.value, run.sum_from(start), cell.step) > 0:
            entries = run.entries[start:]
            is_lone = len(entries) == 1 and (not entries[0].product or not is_labelled)
            found.append(run.check(cell, entries, cost=LONE_COST * is_lone))
    for entries_, signs, total, cost in run.other_ways(is_labelled) if is_labelled else ():
        if all(signs) and slip(cell.value, total, cell.step) > cost:
            found.append(run.check(cell, entries_, signs, cost))
    return max(found, key=lambda check: (check.evidence, -abs(check.gap)), default=None)


def alike(run: Run, cell: Figure, model: Check, is_whole: bool) -> Check | None:
    """The same rows as another column's total has. `is_whole` if that takes up all of its own column."""
    signs = {term.row: sign for term, sign in zip(model.terms, model.signs, strict=True)}
    first, entries = model.terms[0].place[:2], []
    for entry in reversed(run.entries):
        if entry.figure.place[:2] < first and not is_whole:
            break
        entries.append(entry)
    entries.reverse()
    ways = [signs.get(one.figure.row, 0 if model.cost else 1) for one in entries]
    return run.check(cell, entries, ways) if any(ways) else None


def nearest(run: Run, cell: Figure, role: str | None, gaps: Sequence[float]) -> Check | None:
    """The sum of a block from its first figure on; or one that is off by as much as an earlier one; or the nearest."""

    def distance(total: float) -> float:
        gap = abs(cell.value - total)
        return 0 if gaps and any(abs(gap - abs(other)) <= EXACT * cell.step for other in gaps) else gap

    if not (starts := _starts(run, cell, role)):
        return None
    start = min(starts, key=lambda start: distance(run.sum_from(start)))
    found = run.check(cell, run.entries[start:])
    for entries, signs, total, cost in run.other_ways(True):
        is_plain = not cost or (entries[0].role == "opening" and all(signs))
        is_likely = (is_plain and entries[0].figure is found.terms[0]) or not distance(total)
        if is_likely and distance(total) < distance(found.expected):
            found = run.check(cell, entries, signs, cost)
    return found


def _starts(run: Run, cell: Figure, role: str | None) -> list[int]:
    """Where the block that `cell` sums may begin."""
    count = len(run.entries)
    starts = [start for start in run.starts if start < count - 1 or not run.entries[start].is_total]
    heads = [start for start in starts if run.entries[start].role == ("opening" if role == "closing" else "total")]
    if heads and (role == "closing" or run.check(cell, run.entries[heads[-1] :][:MOST_BACK]).is_invoice):
        starts = heads[-1:]
    return starts


def but_one(run: Run, cell: Figure) -> Check | None:
    """A total that leaves out one line, such as a fee that is included in another."""
    for start in run.starts:
        if 2 < len(run.entries) - start <= MOST_BACK:
            entries, over = run.entries[start:], run.sum_from(start) - cell.value
            for left in entries:
                if abs(left.figure.value - over) <= EXACT * cell.step and round(over / cell.step) % 100:
                    return run.check(cell, entries, [int(one is not left) for one in entries], HINT)
    return None


def from_beside(runs: Mapping[int, Run], cell: Figure, cells: Sequence[Figure]) -> Check | None:
    """A total in a column of its own, or credits less debits."""
    others = [run for col, run in runs.items() if run.entries and all(one.col != col for one in cells)]
    own = runs[cell.col]
    for run in reversed(others):
        if (check := run.holding(cell, False)) and check.evidence >= PROOF:
            return check
        for partner in (one for one in (own, *others) if one is not run and one.entries):
            if abs(abs(partner.sum_from(0) - run.sum_from(0)) - abs(cell.value)) < cell.step / 2:
                sign = 1 if (partner.sum_from(0) > run.sum_from(0)) == (cell.value > 0) else -1
                signs = [sign] * len(partner.entries) + [-sign] * len(run.entries)
                return run.check(cell, partner.entries + run.entries, signs, HINT)
    return None
