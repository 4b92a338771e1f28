"""One piece of arithmetic, and how much it proves.

Evidence is counted in digits: a relation that chance would fit once in a thousand tries has three.
"""

import math
from collections.abc import Sequence
from dataclasses import dataclass
from functools import lru_cache
from operator import mul

from layout.result import SumKind
from layout.semantics.arithmetic.figures import Figure

PROOF = 3.0  # digits of evidence at which a relation is believed with no word for it
HINT = 1.0  # at which it is believed where a label or another column says that it is meant
SLIP_COST = 1.7  # digits: a figure has some fifty neighbours that differ from it in one digit
EXACT = 0.501  # steps: a result that is rounded once is this close
CENT = 0.01
MONEY_SPREAD, SPREAD = 0.7, 1.2  # steps, times the root of the terms' count: 2.4 and 4 standard deviations of rounding
TIMES = 2  # the sign of a third factor, in a product


@dataclass(eq=False, slots=True)
class Check:
    kind: SumKind
    cell: Figure
    terms: Sequence[Figure]
    signs: Sequence[int]  # -1 for each term that is taken away
    expected: float
    slack: float  # how far rounding may take the cell from that
    is_trivial: bool = False  # it only repeats a figure, as 1 × 4.50 does
    is_meant: bool = False  # so that it is a doubt if it fails
    is_named: bool = False  # by a label or a heading
    is_invoice: bool = False  # a total, with a tax or something less after it
    cost: float = 0  # digits, for the other ways that were tried

    @property
    def gap(self) -> float:
        return self.cell.value - self.expected

    @property
    def holds(self) -> bool:
        return abs(self.cell.value - self.expected) <= self.slack

    @property
    def is_exact(self) -> bool:
        return abs(self.gap) <= EXACT * self.cell.step

    @property
    def is_rate(self) -> bool:
        """Whether it is base × rate."""
        return any(term.number.is_percent for term in self.terms[:2])

    @property
    def evidence(self) -> float:
        """That the relation is real. One that fails has some if it fails by a single digit."""
        value, step, holds = self.cell.value, self.cell.step, self.holds
        if not holds and not (found := slip(value, self.expected, step)):
            return 0
        found = digits(value, step) if holds else found + SLIP_COST
        if not self.is_trivial and self.kind != "product":  # 83.7 + 0.3 is near 84.0 in any case
            nearest = min([abs(abs(self.expected) - abs(term.value)) for term in self.terms])
            found = min(found, math.log10(nearest / step + 1) + 0.5)
        width = SLIP_COST if not holds else 0 if self.is_exact else math.log10(2 * self.slack / step + 1)
        return max(0, found - width - self.cost)

    def holds_with(self, figure: Figure, value: float, is_exact: bool = False) -> bool:
        """Whether it would hold if one of its figures had this value."""
        slack = EXACT * self.cell.step if is_exact else self.slack
        if figure is self.cell:
            return abs(value - self.expected) <= slack
        at = next(n for n, term in enumerate(self.terms) if term is figure)
        if self.kind != "product":
            return abs(self.gap - self.signs[at] * (value - figure.value)) <= slack
        return at < 2 and figure.value != 0 and abs(self.cell.value - self.expected * value / figure.value) <= slack


def added(kind: SumKind, cell: Figure, terms: Sequence[Figure], signs: Sequence[int] = (), slack: float = 0) -> Check:
    """With no `slack`, it is what rounding each term may come to."""
    signs = signs or [1] * len(terms)
    values = [term.value for term in terms]
    expected = math.fsum(map(mul, signs, values))
    slack = slack or rounding(len(terms), min([term.step for term in terms]), cell.step)
    return Check(kind, cell, terms, signs, expected, slack, len(values) - values.count(0) < 2)


@lru_cache(1024)
def rounding(count: int, step: float, total_step: float) -> float:
    """How far a total may be from the sum of its rounded terms. Money is held closer than a report's thousands."""
    if count < 2:
        return EXACT * max(step, total_step)
    steps = (
        max(1, round(MONEY_SPREAD * math.sqrt(count)))
        if step <= CENT
        else min((count + 1) // 2, round(SPREAD * math.sqrt(count)))
    )
    return steps * step + (EXACT * total_step if total_step > step else 0.01 * step)


@lru_cache(4096)
def digits(value: float, step: float) -> int:
    """Less the zeros at its end, since round figures often add up by chance."""
    return len(str(round(abs(value) / step)).rstrip("0"))


def slip(printed: float, expected: float, step: float) -> float:
    """The evidence that they differ by a slip: in one digit of some figure, in two that are swapped, or in the sign."""
    steps = abs(printed - expected) / step
    is_slip = abs(printed + expected) <= EXACT * step
    for whole in {math.floor(steps + EXACT), math.ceil(steps - EXACT)}:
        left = str(whole).rstrip("0")
        is_slip = is_slip or len(left) == 1 or (len(left) == 2 and _are_swapped(printed / step, expected / step))
    return min(digits(printed, step), digits(expected, step)) - SLIP_COST if is_slip else 0


def _are_swapped(a: float, b: float) -> bool:
    return sorted(str(round(a))) == sorted(str(round(b)))
