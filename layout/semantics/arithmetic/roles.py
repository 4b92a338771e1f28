"""What a row's label or a column's heading says about its part in a table's arithmetic."""

from functools import lru_cache

from layout.text.numbers import TEXT_CACHE_SIZE
from layout.text.vocabulary import Matcher

COMPUTED_ROLES = ("total", "closing", "result", "opening")  # the roles of rows that may be worked out from others
_ROWS = Matcher(
    opening=["opening_balance", "brought_forward", "ambiguous_forward"],
    closing=["closing_balance", "carried_forward"],
    total=["total", "subtotal"],
    result=["net_total", "gross_total", "amount_due", "derived_amount", "balance"],
    less=["reduction", "paid", "subtracted"],
    tax=["tax"],
)
_COLUMNS = Matcher(
    "quantity",
    "total",
    "balance",
    price=["unit_price", "rate"],
    amount=["amount", "total"],
    base=["tax_base"],
    tax=["tax", "tax_column"],
)


@lru_cache(TEXT_CACHE_SIZE)
def row_role(label: str) -> str | None:
    """Returns the first of opening, closing, total, result, less and tax that a row's label has a word for."""
    return next(iter(_ROWS.roles(label)), None)


@lru_cache(TEXT_CACHE_SIZE)
def column_roles(heading: str) -> frozenset[str]:
    """Returns which of quantity, price, amount, total, balance, base and tax a column's heading has a word for."""
    return frozenset(_COLUMNS.roles(heading))
