"""The figures of a column that no total has taken up yet, and the ways in which the next one may be their total."""

import math
from collections.abc import Iterator, Sequence
from functools import lru_cache
from itertools import product
from operator import mul
from typing import NamedTuple

from layout.semantics.arithmetic.checks import CENT, EXACT, Check, added, rounding
from layout.semantics.arithmetic.figures import Figure

MOST_STARTS = 8  # of sections and subtotals, from which a total is tried
MOST_BACK = 40  # figures, from each of which a labelled total is tried
MOST_SIGNED = 8  # figures after a subtotal, of which any may be taken away
MOST_SKIPPED = 4  # figures after a subtotal, of which any may also be left out, as a tax that is included is


class Entry(NamedTuple):
    figure: Figure
    role: str | None  # by its label; or "total" by arithmetic
    is_rounded: bool = True
    product: Check | None = None  # that gives it
    unlabelled: Check | None = None  # what alone shows it to be a total

    @property
    def is_total(self) -> bool:
        return self.role in ("total", "closing", "opening")


class Run:
    def __init__(self, entries: Sequence[Entry] = ()) -> None:
        self.entries: list[Entry] = []
        self._sums = [0.0]  # of the entries before each
        self._starts: list[int] = []
        for entry in entries:
            self.push(entry)

    def push(self, entry: Entry, is_start: bool = False) -> None:
        if is_start or not self.entries or entry.is_total or self.entries[-1].is_total:
            self._starts.append(len(self.entries))
        self.entries.append(entry)
        self._sums.append(self._sums[-1] + entry.figure.value)

    def take(self, first: Figure) -> list[Entry]:
        """Removes that figure and all after it."""
        at = next((n for n in reversed(range(len(self.entries))) if self.entries[n].figure is first), len(self.entries))
        taken = self.entries[at:]
        del self.entries[at:], self._sums[at + 1 :]
        while self._starts and self._starts[-1] >= at:
            self._starts.pop()
        return taken

    @property
    def starts(self) -> list[int]:
        """Where a total may begin: at the top, under a title, or at or under another total."""
        return self._starts if len(self._starts) <= MOST_STARTS else [0, *self._starts[-MOST_STARTS:]]

    def sum_from(self, start: int) -> float:
        return self._sums[-1] - self._sums[start]

    def check(self, cell: Figure, entries: Sequence[Entry], signs: Sequence[int] = (), cost: float = 0) -> Check:
        if signs:
            entries, signs = [one for one, sign in zip(entries, signs, strict=True) if sign], [s for s in signs if s]
        is_balance = entries[0].role == "opening" and len(entries) > 1
        is_paid = cell.step <= CENT and (is_balance or not all(one.is_rounded for one in entries))  # to the cent
        check = added(
            "balance" if is_balance else "total",
            cell,
            [one.figure for one in entries],
            signs,
            EXACT * cell.step * is_paid,
        )
        if not signs:
            _allow_for_rounding(check, entries)
        roles = [one.role for one in entries[: MOST_SKIPPED + 2]]
        check.is_invoice = (
            len(roles) <= MOST_SKIPPED + 1 and roles[0] == "total" and not {"tax", "less"}.isdisjoint(roles)
        )
        check.cost = cost
        return check

    def holding(self, cell: Figure, is_labelled: bool) -> Check | None:
        """The plainest way in which the figure is a total."""
        if (count := len(self.entries)) < (1 if is_labelled else 2):
            return None
        slack, found = rounding(count + 1, cell.step, cell.step), None
        usual = self.starts
        starts = [*usual, *range(max(0, count - MOST_BACK), count)] if is_labelled else usual
        for n, start in enumerate(starts):
            if abs(self.sum_from(start) - cell.value) <= slack and (is_labelled or start < count - 1):
                check = self.check(cell, self.entries[start:], cost=float(n >= len(usual)))
                if check.is_exact:
                    return check
                found = found or (check if check.holds and not check.cost else None)
        for entries, signs, total, cost in self.other_ways(is_labelled) if not found else ():
            if abs(total - cell.value) <= slack and (check := self.check(cell, entries, signs, cost)).holds:
                if check.is_exact:
                    return check
                found = found or (check if check.evidence else None)
        return found

    def other_ways(self, is_labelled: bool) -> Iterator[tuple[Sequence[Entry], Sequence[int], float, float]]:
        """With some figures taken away or left out. Each comes with its sum, and with what trying it costs."""
        starts = self.starts
        totals = [self.entries[start] for start in starts if self.entries[start].is_total]
        for start in range(len(totals) - 1):
            yield totals[start:], (), sum(one.figure.value for one in totals[start:]), 0.5
        for start in reversed(starts):
            if 2 <= len(self.entries) - start <= (MOST_BACK if is_labelled else MOST_SKIPPED + 1):
                yield from self._with_signs(start, is_labelled)

    def _with_signs(
        self, start: int, is_labelled: bool
    ) -> Iterator[tuple[Sequence[Entry], Sequence[int], float, float]]:
        count = len(self.entries) - start
        entries, first = self.entries[start:], self.entries[start].figure.value
        values = [one.figure.value for one in entries]
        if any(one.role == "less" for one in entries[1:]):
            signs = [1, *(-1 if one.role == "less" and one.figure.value * first > 0 else 1 for one in entries[1:])]
            yield entries, signs, _signed(values, signs), 0
        yield entries, [1] + [-1] * (count - 1), 2 * first - self.sum_from(start), 0.3
        if is_labelled and count == 2:
            yield entries, [-1, 1], values[1] - first, 0.3
        if entries[0].is_total and count <= (MOST_SIGNED if is_labelled else MOST_SKIPPED) + 1:
            choices = (1, -1, 0) if is_labelled and count <= MOST_SKIPPED + 1 else (1, -1)
            ways = _signed_ways(tuple(values), choices)
            cost = math.log10(len(ways))
            yield from [(entries, way, total, cost) for way, total in ways]


@lru_cache(128)  # a total that fails is tried thrice, and in each grid that has it
def _signed_ways(values: tuple[float, ...], choices: tuple[int, ...]) -> list[tuple[tuple[int, ...], float]]:
    """Each way to give the values after the first one of these signs, with its sum."""
    return [(way, _signed(values, way)) for way in product([1], *(choices if value else (1,) for value in values[1:]))]


def _allow_for_rounding(check: Check, entries: Sequence[Entry]) -> None:
    exact = [one.product for one in entries if one.product and one.product.is_exact]
    if exact and len(exact) + 1 >= len(entries):  # how its lines were rounded is known
        drift = abs(math.fsum(one.gap for one in exact))
        check.slack = min(check.slack, rounding(2, check.cell.step, check.cell.step)) + drift


def _signed(values: Sequence[float], signs: Sequence[int]) -> float:
    total: float = sum(map(mul, signs, values))
    return total
