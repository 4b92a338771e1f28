"""One sum or product among a table's figures, and the evidence that it is no coincidence.

Evidence is counted in digits: a relation that chance would fit once in a thousand tries has three.
A typo is an error in one digit, two swapped digits, or a wrong sign.
"""

import math
from collections.abc import Sequence
from dataclasses import dataclass, field
from decimal import Decimal
from operator import mul

from layout.result import SumKind
from layout.semantics.arithmetic.figures import Figure
from layout.semantics.arithmetic.rounding import HALF, ZERO, sum_tolerance

STRONG_EVIDENCE = 3.0  # at which a relation is believed with no label
WEAK_EVIDENCE = 1.0  # at which it is believed where a label or another column supports it
TYPO_COST = 1.7  # digits: a figure has some fifty neighbours that differ from it in one digit
TIMES = 2  # the sign of a third factor, in a product


@dataclass(eq=False, slots=True)
class SumCheck:
    kind: SumKind
    cell: Figure  # the printed result
    terms: Sequence[Figure]
    signs: Sequence[int]  # -1 for each term that is subtracted
    computed: Decimal
    tolerance: Decimal  # how far rounding may take the cell from `computed`
    is_trivial: bool = False  # it only repeats a figure, as 1 × 4.50 does
    is_expected: bool = False  # to hold, so that it is a doubt if it fails
    is_labelled: bool = False  # by a row's label or a column's heading
    is_invoice_total: bool = False  # its terms are a subtotal, and then a tax or a deduction
    cost: float = 0  # digits of evidence, taken off for the other ways that were tried
    gap: Decimal = field(init=False)

    def __post_init__(self) -> None:
        self.gap = self.cell.value - self.computed

    @property
    def figures(self) -> tuple[Figure, ...]:
        return self.cell, *self.terms

    @property
    def holds(self) -> bool:
        return abs(self.gap) <= self.tolerance

    @property
    def is_exact(self) -> bool:
        return not self.gap or abs(self.gap) <= HALF * self.cell.step

    @property
    def is_across_row(self) -> bool:
        return self.terms[0].key[:2] == self.cell.key[:2]

    @property
    def is_rate(self) -> bool:
        return any(term.number.is_percent for term in self.terms[:2])

    @property
    def evidence(self) -> float:
        """Returns the evidence that the relation is real. One that fails has some only if it fails by a typo."""
        value, step, holds = self.cell.value, self.cell.step, self.holds
        if not holds and not (found := typo_evidence(value, self.computed, step)):
            return 0
        found = significant_digits(value, step) if holds else found + TYPO_COST
        if not self.is_trivial and self.kind != "product":  # 83.7 + 0.3 is near 84.0 in any case
            size = abs(self.computed)
            nearest = min([abs(size - abs(term.value)) for term in self.terms])
            found = min(found, math.log10(nearest / step + 1) + 0.5)
        width = TYPO_COST if not holds else 0 if self.is_exact else math.log10(2 * self.tolerance / step + 1)
        return max(0, found - width - self.cost)

    def holds_with(self, figure: Figure, value: Decimal, exactly: bool = False) -> bool:
        """Returns whether the relation would hold if one of its figures had this value."""
        tolerance = HALF * self.cell.step if exactly else self.tolerance
        computed = self.computed if figure is self.cell else self.computed_with(self.terms.index(figure), value)
        return computed is not None and abs((value if figure is self.cell else self.cell.value) - computed) <= tolerance

    def computed_with(self, index: int, value: Decimal) -> Decimal | None:
        """Returns the result if one term had this value, or None if a product cannot be scaled to it."""
        old = self.terms[index].value
        if self.kind != "product":
            return self.computed + self.signs[index] * (value - old)
        return self.computed * value / old if index < 2 and old else None


def check_sum(
    kind: SumKind, cell: Figure, terms: Sequence[Figure], signs: Sequence[int] = (), is_rounded: bool = True
) -> SumCheck:
    """Checks that the terms add up to the cell: within their rounding, or else to its last digit."""
    values = [term.value for term in terms]
    computed = sum(map(mul, signs, values) if -1 in signs else values, ZERO)
    step = min([term.step for term in terms])
    tolerance = sum_tolerance(len(terms), step, cell.step) if is_rounded else HALF * cell.step
    return SumCheck(kind, cell, terms, signs or [1] * len(terms), computed, tolerance, sum(map(bool, values)) < 2)


def significant_digits(value: Decimal, step: Decimal) -> int:
    """Counts a value's digits, less the zeros at its end, since round figures often add up by chance."""
    return len(str(round(value / step)).strip("-0"))


def typo_evidence(printed: Decimal, computed: Decimal, step: Decimal) -> float:
    """Returns the evidence that a typo in some figure is why the two differ, or 0 if none could be."""
    steps = abs(printed - computed) / step
    is_typo = abs(printed + computed) <= HALF * step
    for rounded in {math.floor(steps + HALF), math.ceil(steps - HALF)}:
        digits = len(str(rounded).rstrip("0"))
        is_typo = is_typo or digits == 1 or (digits == 2 and _have_same_digits(printed / step, computed / step))
    return min(significant_digits(printed, step), significant_digits(computed, step)) - TYPO_COST if is_typo else 0


def _have_same_digits(a: Decimal, b: Decimal) -> bool:
    return sorted(str(round(a))) == sorted(str(round(b)))
