"""Whether a sum, a product or a rate holds within rounding. Tables and schemas share these tolerances.

A figure's step is the value of its last printed digit: 0.01 for Decimal("12.50").
"""

import math
from collections.abc import Sequence
from decimal import Decimal
from functools import lru_cache

ZERO, HALF, CENT = Decimal(0), Decimal("0.5"), Decimal("0.01")
MONEY_SPREAD, SPREAD = 0.7, 1.2  # steps, times the root of the terms' count: 2.4 and 4 standard deviations of rounding
MAX_TAX_STEPS = Decimal("2.5")  # a tax may be the sum of several lines' rounded taxes
MAX_DRIFT_SHARE, MAX_DRIFT_STEPS = Decimal("0.0002"), Decimal("6.5")  # pay to date is a sum of rounded products


def sum_holds(total: Decimal, terms: Sequence[Decimal], step: Decimal | None = None) -> bool:
    """Returns whether the terms add up to the total, if each was rounded to `step`, or else as it is printed."""
    term_step = step or min(map(step_of, terms), default=ZERO)
    return abs(total - sum(terms)) <= sum_tolerance(len(terms), term_step, step or step_of(total))


def product_holds(amount: Decimal, quantity: Decimal, price: Decimal) -> bool:
    """Returns whether quantity × price comes to the amount."""
    expected, error = quantity * price, max(factor_error(quantity), factor_error(price))
    return abs(amount - expected) <= product_tolerance(amount, step_of(amount), abs(expected) * error)


def rate_holds(amount: Decimal, base: Decimal, percent: Decimal) -> bool:
    """Returns whether so many percent of the base come to the amount."""
    expected, error = base * percent * CENT, max(factor_error(base), factor_error(percent))
    return abs(amount - expected) <= product_tolerance(amount, step_of(amount), abs(expected) * error, is_rate=True)


def step_of(printed: Decimal) -> Decimal:
    return Decimal(1).scaleb(int(printed.as_tuple().exponent))


@lru_cache(1024)
def sum_tolerance(count: int, step: Decimal, total_step: Decimal) -> Decimal:
    """Returns how far a total may be from the sum of its rounded terms. Money is held closer than thousands are."""
    if count < 2:
        return HALF * max(step, total_step)
    root = math.sqrt(count)
    steps = max(1, round(MONEY_SPREAD * root)) if step <= CENT else min((count + 1) // 2, round(SPREAD * root))
    return steps * step + (HALF * total_step if total_step > step else 0)


def product_tolerance(amount: Decimal, step: Decimal, carried: Decimal, is_rate: bool = False) -> Decimal:
    """Returns how far an amount may be from its product. `carried` is the error that earlier roundings left."""
    drift = min(MAX_DRIFT_SHARE * abs(amount), MAX_DRIFT_STEPS * step) if step <= CENT else ZERO
    return max(drift, MAX_TAX_STEPS * min(step, CENT) if is_rate else ZERO, carried + HALF * step)


def factor_error(factor: Decimal, is_money: bool = False) -> Decimal:
    """Returns the share by which rounding may have changed a factor: 7.33 hours may be 7⅓, but 7.50 is exact."""
    step = step_of(factor)
    steps = abs(int(factor / step))
    is_rounded = steps and step <= CENT and (is_money or (steps % 10 and steps % 25))
    return HALF / steps if is_rounded else ZERO
