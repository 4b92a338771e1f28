"""The figures of a column that no total has consumed yet, and the ways in which the next one may be their total."""

import math
from collections.abc import Iterator, Sequence
from decimal import Decimal
from functools import lru_cache
from itertools import compress, product
from operator import mul
from typing import NamedTuple

from layout.semantics.arithmetic.checks import SumCheck, check_sum
from layout.semantics.arithmetic.figures import Figure
from layout.semantics.arithmetic.rounding import CENT, ZERO, sum_tolerance

MAX_STARTS = 8  # of sections and subtotals, from which a total is tried
MAX_LOOKBACK = 40  # figures, from each of which a labelled total is tried
MAX_SIGNED = 8  # figures after a subtotal, of which any may be subtracted
MAX_SKIPPED = 4  # figures after a subtotal, of which any may also be left out, as a tax that is included is


class RunEntry(NamedTuple):
    figure: Figure
    role: str | None  # by its label; or "total" by arithmetic
    is_rounded: bool = True
    product: SumCheck | None = None  # whose result it is
    unlabelled_total: SumCheck | None = None  # the sum that alone shows it to be a total

    @property
    def is_total(self) -> bool:
        return self.role in ("total", "closing", "opening")


SignedSum = tuple[Sequence[RunEntry], Sequence[int], Decimal, float]  # terms, signs, sum, and the cost of trying it


class ColumnRun:
    def __init__(self, entries: Sequence[RunEntry] = ()) -> None:
        self.entries: list[RunEntry] = []
        self._sums = [ZERO]  # of the entries before each
        self._starts: list[int] = []
        for entry in entries:
            self.push(entry)

    def push(self, entry: RunEntry, is_start: bool = False) -> None:
        if is_start or not self.entries or entry.is_total or self.entries[-1].is_total:
            self._starts.append(len(self.entries))
        self.entries.append(entry)
        self._sums.append(self._sums[-1] + entry.figure.value)

    def pop_from(self, first: Figure) -> list[RunEntry]:
        """Removes and returns that figure and all after it."""
        at = next((n for n in reversed(range(len(self.entries))) if self.entries[n].figure is first), len(self.entries))
        removed = self.entries[at:]
        del self.entries[at:], self._sums[at + 1 :]
        while self._starts and self._starts[-1] >= at:
            self._starts.pop()
        return removed

    @property
    def starts(self) -> list[int]:
        """Returns where a total's terms may begin: at the top, under a title, or at or under another total."""
        return self._starts if len(self._starts) <= MAX_STARTS else [0, *self._starts[-MAX_STARTS:]]

    def sum_from(self, start: int) -> Decimal:
        return self._sums[-1] - self._sums[start]

    def find_total(self, cell: Figure, is_labelled: bool) -> SumCheck | None:
        """Returns the simplest sum of the run's last figures that comes to the cell."""
        if (count := len(self.entries)) < (1 if is_labelled else 2):
            return None
        tolerance, found, usual = sum_tolerance(count + 1, cell.step, cell.step), None, self.starts
        low, high = cell.value - tolerance, cell.value + tolerance
        starts = [*usual, *range(max(0, count - MAX_LOOKBACK), count)] if is_labelled else usual
        for n, start in enumerate(starts):
            if low <= self.sum_from(start) <= high and (is_labelled or start < count - 1):
                check = check_total(cell, self.entries[start:], cost=float(n >= len(usual)))
                if check.is_exact:
                    return check
                found = found or (check if check.holds and not check.cost else None)
        for entries, signs, total, cost in self.signed_sums(is_labelled) if not found else ():
            if low <= total <= high and (check := check_total(cell, entries, signs, cost)).holds:
                if check.is_exact:
                    return check
                found = found or (check if check.evidence else None)
        return found

    def signed_sums(self, is_labelled: bool) -> Iterator[SignedSum]:
        """Yields the sums in which some figures are subtracted or left out."""
        starts = self.starts
        totals = [self.entries[start] for start in starts if self.entries[start].is_total]
        for start in range(len(totals) - 1):
            yield totals[start:], (), sum((entry.figure.value for entry in totals[start:]), ZERO), 0.5
        for start in reversed(starts):
            if 2 <= len(self.entries) - start <= (MAX_LOOKBACK if is_labelled else MAX_SKIPPED + 1):
                yield from self._signed_sums_from(start, is_labelled)

    def _signed_sums_from(self, start: int, is_labelled: bool) -> Iterator[SignedSum]:
        entries = self.entries[start:]
        values = [entry.figure.value for entry in entries]
        count, first = len(entries), values[0]
        if any(entry.role == "less" for entry in entries[1:]):
            signs = [1, *(-1 if e.role == "less" and e.figure.value * first > 0 else 1 for e in entries[1:])]
            yield entries, signs, sum(map(mul, signs, values), ZERO), 0
        yield entries, [1] + [-1] * (count - 1), first + first - self.sum_from(start), 0.3
        if is_labelled and count == 2:
            yield entries, [-1, 1], values[1] - first, 0.3
        if entries[0].is_total and count <= (MAX_SIGNED if is_labelled else MAX_SKIPPED) + 1:
            choices = (1, -1, 0) if is_labelled and count <= MAX_SKIPPED + 1 else (1, -1)
            ways = _sign_combinations(tuple(values), choices)
            cost = math.log10(len(ways))
            yield from [(entries, way, total, cost) for way, total in ways]


def check_total(cell: Figure, entries: Sequence[RunEntry], signs: Sequence[int] = (), cost: float = 0) -> SumCheck:
    """Checks the cell as the total, or the closing balance, of the entries. A sign of 0 leaves one out."""
    if signs:
        entries, signs = list(compress(entries, signs)), list(filter(None, signs))
    is_balance = entries[0].role == "opening" and len(entries) > 1
    is_paid = cell.step <= CENT and (is_balance or not all(entry.is_rounded for entry in entries))  # to the cent
    terms = [entry.figure for entry in entries]
    check = check_sum("balance" if is_balance else "total", cell, terms, signs, is_rounded=not is_paid)
    products = [entry.product for entry in entries if entry.product and entry.product.is_exact]
    if not signs and products and len(products) + 1 >= len(entries):  # how its lines were rounded is known
        drift = abs(sum((line.gap for line in products), ZERO))
        check.tolerance = min(check.tolerance, sum_tolerance(2, cell.step, cell.step)) + drift
    if len(entries) <= MAX_SKIPPED + 1 and entries[0].role == "total":
        check.is_invoice_total = any(entry.role in ("tax", "less") for entry in entries)
    check.cost = cost
    return check


@lru_cache(128)  # a total that fails is tried thrice, and in each grid that has it
def _sign_combinations(values: tuple[Decimal, ...], choices: tuple[int, ...]) -> list[tuple[tuple[int, ...], Decimal]]:
    """Returns each way to give the values after the first one of these signs, with its sum."""
    options, totals = [choices if value else (1,) for value in values[1:]], [values[0]]
    for value, signs in zip(values[1:], options, strict=True):
        parts = [sign * value for sign in signs]
        totals = [total + part for total in totals for part in parts]
    return list(zip(product([1], *options), totals, strict=True))
