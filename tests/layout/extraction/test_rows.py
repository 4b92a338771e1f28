"""Which rows of a table are items."""

import pytest

from layout.extraction.document import Document
from layout.extraction.rows import item_rows
from tests.support.filling import result_of


def is_item(label):
    (grid,) = Document(result_of([[["Item", "Cost"], ["Taxi", "7.15"], [label, "99.00"]]])).grids
    return len(item_rows(grid)) == 2


@pytest.mark.parametrize(
    "label",
    ["Grand total", "Total (EUR)", "Subtotal for March", "Amount due", "Zwischensumme", "Suma y sigue", "合計"],
)
def test_a_total_or_a_balance_is_no_item(label):
    assert not is_item(label)


@pytest.mark.parametrize(
    "label", ["Total Wine & More", "Total 2020", "Net price", "Balance", "Transport", "Versicherungssumme"]
)
def test_a_row_that_only_has_such_a_word_is_an_item(label):
    assert is_item(label)


def test_a_full_row_that_is_named_like_a_balance_is_an_item():
    rows = [["Item", "Qty", "Price", "Amount"], ["New Balance", "2", "59.00", "118.00"], ["Amount due", "", "", "9.00"]]
    (grid,) = Document(result_of([rows])).grids
    assert [row.cells[0].text for row in item_rows(grid)] == ["New Balance"]
