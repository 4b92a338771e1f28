"""Which failures are doubts. One wrong figure may break several relations, and gets one doubt."""

from collections import Counter, defaultdict
from collections.abc import Iterable, Sequence
from decimal import Decimal

from layout.semantics.arithmetic.checks import WEAK_EVIDENCE, SumCheck, significant_digits
from layout.semantics.arithmetic.figures import Figure, FigureGrid
from layout.semantics.arithmetic.rounding import CENT
from layout.text.cell_types import classify_text

MAX_GAP_SHARE = Decimal("0.55")  # of its terms' sizes: a total that is further from its sum is likely something else
MIN_MATCHING_DIGITS = 3  # of an amount, for a match elsewhere in the document to be no coincidence
MAX_LABEL_WORDS = 6  # a form's "Total. Add lines 3 and 4, and enter the result here" has its own arithmetic


def failures_to_doubt(
    checks: Sequence[SumCheck], grids: Sequence[FigureGrid], in_prose: Iterable[Decimal]
) -> list[SumCheck]:
    """Marks the failures that were expected to hold, and returns those that no other failure explains."""
    if not (failures := [check for check in checks if not check.holds]):
        return []
    knock_on, context = _knock_on_failures(failures), _FailureContext(checks, grids, in_prose)
    for check in failures:
        check.is_expected = check.is_expected or (check.kind != "product" and context.expects(check))
    first = {check.cell.key: check for check in reversed(failures) if check.is_expected and check not in knock_on}
    return sorted(first.values(), key=lambda check: check.cell.key)


def _knock_on_failures(failures: Sequence[SumCheck]) -> set[SumCheck]:
    """Returns those that would hold if an earlier failure were corrected. Each of the two is evidence for the other."""
    by_cell, found = {check.cell.key: check for check in failures}, set()
    for check in failures:
        for term in check.terms:
            cause = by_cell.get(term.key)
            is_cause = cause and cause not in found and check.holds_with(term, cause.computed)
            if cause and is_cause and {t.key for t in cause.terms}.isdisjoint(t.key for t in check.terms):
                is_long = significant_digits(check.cell.value, check.cell.step) >= MIN_MATCHING_DIGITS
                is_supported = cause.is_expected or check.is_expected or (cause.is_labelled and check.is_labelled)
                if is_supported or (is_long and not check.is_trivial):
                    check.is_expected = cause.is_expected = True
                    found.add(check)
                break
    return found


class _FailureContext:
    """What else the document shows about a total that fails by more than a typo."""

    def __init__(self, checks: Sequence[SumCheck], grids: Sequence[FigureGrid], in_prose: Iterable[Decimal]) -> None:
        self._grids, self._in_prose = grids, set(map(_cents, in_prose))
        self._printed: dict[int, list[Figure]] = defaultdict(list)
        for figure in (figure for grid in grids for column in grid.columns.values() for figure in column.values()):
            self._printed[_cents(figure.value)].append(figure)
        down = [check for check in checks if check.kind != "product" and not check.is_across_row]
        proven = [check for check in down if check.holds and not check.is_trivial and check.evidence > WEAK_EVIDENCE]
        self._proven_columns = {(check.cell.table, check.cell.col) for check in proven}
        self._proven_totals = {_cents(check.cell.value) for check in proven}
        self._proven_in_row = Counter(check.cell.key[:2] for check in proven)
        self._priced = {check.cell.key for check in checks if check.kind == "product" and check.holds}
        self._failures_in_table = Counter(check.cell.table for check in down if check.is_labelled and not check.holds)

    def expects(self, check: SumCheck) -> bool:
        """Returns whether the rest of the document shows that this total should have held."""
        cell, terms = check.cell, check.terms
        beside = self._proven_in_row[cell.key[:2]]
        is_total = cell.value and (check.is_labelled or beside > 1)
        if not is_total or self._is_explained(check) or self._has_text_for_a_term(check):
            return False
        if check.kind == "balance":
            return len(terms) > 2 and cell.step <= CENT
        if 2 * sum(term.key in self._priced for term in terms) >= len(terms) and cell.step <= CENT:
            return True
        return self._looks_like_total(check, beside)

    def _looks_like_total(self, check: SumCheck, beside: int) -> bool:
        """Returns whether the cell is placed and written as a total would be. `beside` sums hold in its row."""
        cell, terms = check.cell, check.terms
        values, dated = [term.value for term in terms], self._grids[terms[0].table].dated_rows
        if check.is_trivial or abs(check.gap) > MAX_GAP_SHARE * sum(map(abs, values)):
            return False
        if check.is_invoice_total:
            return cell.step <= CENT and cell.value * check.computed > 0
        if min(values) <= cell.value <= max(values) and dated.isdisjoint(term.row for term in terms):  # as a mean is
            return False
        if beside:
            is_summed = check.is_labelled or (cell.table, cell.col) in self._proven_columns
            return is_summed and cell.step == min(term.step for term in terms)
        return self._failures_in_table[cell.table] == 1 and cell.step <= CENT and self._is_plain_list(check)

    def _is_explained(self, check: SumCheck) -> bool:
        """Returns whether the difference is printed somewhere, as a tax outside the table is, or the sum lower down.

        A total that only repeats one of another table is explained too.
        """
        cell, terms, gap = check.cell, {term.key for term in check.terms}, _cents(check.gap)
        if check.terms[-1].table != cell.table and _cents(cell.value) in self._proven_totals:
            return True
        is_in_a_table = any(figure.key not in terms for figure in self._printed[gap][: len(terms) + 1])
        if gap in self._in_prose or (is_in_a_table and significant_digits(check.gap, cell.step) >= MIN_MATCHING_DIGITS):
            return True
        last_printed = self._printed[_cents(check.computed)][-1:]
        return any(figure.table == cell.table and figure.key > cell.key for figure in last_printed)

    def _has_text_for_a_term(self, check: SumCheck) -> bool:
        """Returns whether a line has a text in place of its figure, such as "<5"."""
        first = check.terms[0]
        grid = self._grids[first.table]
        rows = range(first.row, max(figure.row for figure in check.figures if figure.table == first.table))
        return any(
            row not in grid.columns[first.col] and classify_text(grid.rows[row][first.col]) != "blank" for row in rows
        )

    def _is_plain_list(self, check: SumCheck) -> bool:
        """Returns whether the total has a short label, and is not on a form with most of its lines left blank."""
        grid, first = self._grids[check.cell.table], check.terms[0]
        labels = (grid.rows[check.cell.row][col] for col in grid.labels.get(check.cell.row, ()))
        is_dense = first.table != grid.index or check.cell.row - first.row <= 1.5 * len(check.terms)
        return is_dense and all(len(label.split()) <= MAX_LABEL_WORDS for label in labels)


def _cents(value: Decimal) -> int:
    return round(abs(value) / CENT)
