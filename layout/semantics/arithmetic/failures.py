"""Which failures are doubts. One wrong figure may break several relations, and gets one doubt."""

from collections import Counter, defaultdict
from collections.abc import Iterable, Sequence

from layout.semantics.arithmetic.checks import CENT, HINT, Check, digits
from layout.semantics.arithmetic.figures import Figure, Grid, Place
from layout.text.cell_types import kind_of

FARTHEST = 0.55  # of its terms' sizes together: a total that is further from its sum is likely to be something else
TELLING_DIGITS = 3  # of an amount that is found elsewhere in the document
LONGEST_LABEL = 6  # words: a form's "Total. Add lines 3 and 4, and enter the result here" has its own arithmetic


def doubted(checks: Sequence[Check], grids: Sequence[Grid], in_prose: Iterable[float]) -> list[Check]:
    """Marks the failures that are meant, and gives those that no other accounts for. `in_prose` are amounts."""
    if not (failures := [check for check in checks if not check.holds]):
        return []
    following = _following(failures)
    context = _Context(checks, grids, in_prose)
    for check in failures:
        check.is_meant = check.is_meant or (check.kind != "product" and context.is_plainly_meant(check))
    first = {check.cell.place: check for check in reversed(failures) if check.is_meant and check not in following}
    return sorted(first.values(), key=lambda check: check.cell.place)


def _following(failures: Sequence[Check]) -> set[Check]:
    """Those that would hold if an earlier failure were put right. Each of the two then bears the other out."""
    by_cell, found = {check.cell.place: check for check in failures}, set()
    for check in failures:
        for term in check.terms:
            cause = by_cell.get(term.place)
            is_cause = cause and cause not in found and check.holds_with(term, cause.expected)
            if cause and is_cause and not any(one.place in {t.place for t in cause.terms} for one in check.terms):
                if cause.is_meant or check.is_meant or (cause.is_named and check.is_named) or _is_telling(check):
                    check.is_meant = cause.is_meant = True
                    found.add(check)
                break
    return found


def _is_telling(check: Check) -> bool:
    return not check.is_trivial and digits(check.cell.value, check.cell.step) >= TELLING_DIGITS


class _Context:
    """What else the document shows about a total that fails by more than a slip."""

    def __init__(self, checks: Sequence[Check], grids: Sequence[Grid], in_prose: Iterable[float]) -> None:
        self._grids = grids
        self._in_prose = set(map(_key, in_prose))
        self._printed = _by_size(grids)
        down = [
            check for check in checks if check.kind != "product" and check.terms[0].place[:2] != check.cell.place[:2]
        ]
        sound = [check for check in down if check.holds and not check.is_trivial and check.evidence > HINT]
        self._sound_columns = {(check.cell.table, check.cell.col) for check in sound}
        self._sound_totals = {_key(check.cell.value) for check in sound}
        self._sound_rows = Counter(check.cell.place[:2] for check in sound)
        self._priced: set[Place] = {check.cell.place for check in checks if check.kind == "product" and check.holds}
        self._failed = Counter(check.cell.table for check in down if check.is_named and not check.holds)

    def is_plainly_meant(self, check: Check) -> bool:
        cell, terms = check.cell, check.terms
        beside = self._sound_rows[cell.place[:2]]
        if (
            not (check.is_named or beside > 1)
            or not cell.value
            or self._is_accounted_for(check)
            or self._has_holes(check)
        ):
            return False
        if check.kind == "balance":
            return len(terms) > 2 and cell.step <= CENT
        if 2 * sum(term.place in self._priced for term in terms) >= len(terms) and cell.step <= CENT:
            return True
        return self._is_near_its_sum(check, beside)

    def _is_near_its_sum(self, check: Check, beside: int) -> bool:
        """Whether it is placed and written as a total would be. `beside` sums hold in its row."""
        cell, terms = check.cell, check.terms
        values, dated = [term.value for term in terms], self._grids[terms[0].table].dated
        if check.is_trivial or abs(check.gap) > FARTHEST * sum(map(abs, values)):
            return False
        if check.is_invoice:
            return cell.step <= CENT and cell.value * check.expected > 0
        if min(values) <= cell.value <= max(values) and dated.isdisjoint(term.row for term in terms):  # as a mean is
            return False
        if beside:
            return cell.step == min(term.step for term in terms) and (
                check.is_named or (cell.table, cell.col) in self._sound_columns
            )
        return self._failed[cell.table] == 1 and cell.step <= CENT and self._is_plain_list(check)

    def _is_accounted_for(self, check: Check) -> bool:
        """The difference is printed somewhere, as a tax outside the table is. Or the sum is, further down.

        Or the total only repeats one of another table.
        """
        cell, own = check.cell, {term.place for term in check.terms}
        if check.terms[-1].table != cell.table and _key(cell.value) in self._sound_totals:
            return True
        others = [one for one in self._printed.get(_key(check.gap), [])[: len(own) + 1] if one.place not in own]
        if _key(check.gap) in self._in_prose or (others and digits(check.gap, cell.step) >= TELLING_DIGITS):
            return True
        return any(
            one.table == cell.table and one.place > cell.place
            for one in self._printed.get(_key(check.expected), [])[-1:]
        )

    def _has_holes(self, check: Check) -> bool:
        """Whether a line has a text in place of its figure, such as "<5"."""
        first = check.terms[0]
        grid = self._grids[first.table]
        rows = range(first.row, max(one.row for one in (check.cell, *check.terms) if one.table == first.table))
        return any(row not in grid.columns[first.col] and kind_of(grid.rows[row][first.col]) != "blank" for row in rows)

    def _is_plain_list(self, check: Check) -> bool:
        """With a short label, and not a form with most of its lines left blank."""
        grid, first = self._grids[check.cell.table], check.terms[0]
        labels = (grid.rows[check.cell.row][col] for col in grid.labels.get(check.cell.row, ()))
        is_dense = first.table != grid.index or check.cell.row - first.row <= 1.5 * len(check.terms)
        return is_dense and all(len(label.split()) <= LONGEST_LABEL for label in labels)


def _by_size(grids: Sequence[Grid]) -> dict[int, list[Figure]]:
    printed = defaultdict(list)
    for figure in (one for grid in grids for column in grid.columns.values() for one in column.values()):
        printed[_key(figure.value)].append(figure)
    return printed


def _key(value: float) -> int:
    return round(abs(value) / CENT)
