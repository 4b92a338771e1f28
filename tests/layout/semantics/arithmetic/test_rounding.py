"""What passes as rounding, in a table and in a schema."""

from decimal import Decimal

import pytest

from layout.semantics.arithmetic.rounding import CENT, product_holds, rate_holds, sum_holds


def decimals(text):
    return [Decimal(figure) for figure in text.split()]


@pytest.mark.parametrize(
    ("total", "terms", "holds"),
    [("0.30", "0.10 0.20", True), ("100.00", "33.33 33.33 33.33", True), ("100.01", "33.33 33.33 33.33", False),
     ("20.03", "1.00 " * 20, True), ("20.04", "1.00 " * 20, False), ("4619", "1204 377 2950 86", True),
     ("4620", "1204 377 2950 86", False), ("12.51", "12.50", False), ("13", "10.25 2.50", True),
     ("-5.00", "10.00 -15.00", True), ("0.00", "", True), ("9999999999999.98", "9999999999999.99 0.01", False)],
)  # fmt: skip
def test_a_sum_may_be_off_by_the_rounding_of_its_terms(total, terms, holds):
    assert sum_holds(Decimal(total), decimals(terms)) is holds


def test_a_given_step_replaces_the_printed_one():
    total, *terms = decimals("120 100 19")
    assert (sum_holds(total, terms), sum_holds(total, terms, CENT)) == (True, False)


@pytest.mark.parametrize(
    ("figures", "holds"),
    [("43.11 3 14.37", True), ("43.21 3 14.37", False), ("110.00 7.33 15.00", True), ("112.55 7.50 15.00", False),
     ("0.13 0.5 0.25", True), ("0.00 0 0.00", True), ("-30.00 -2 15.00", True), ("30.00 -2 15.00", False)],
)  # fmt: skip
def test_a_product_may_be_off_by_the_rounding_of_a_factor(figures, holds):
    assert product_holds(*decimals(figures)) is holds


@pytest.mark.parametrize(("tax", "holds"), [("19.00", True), ("19.02", True), ("19.03", False)])
def test_a_tax_may_be_the_sum_of_rounded_taxes(tax, holds):
    assert rate_holds(*decimals(f"{tax} 100.00 19")) is holds
