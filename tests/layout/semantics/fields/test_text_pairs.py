"""Labels and their values inside one text, which extraction finds by the code that finds a page's fields."""

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from layout.semantics.fields.pairing import find_pairs_in_text


@pytest.mark.parametrize(
    ("text", "pairs"),
    [
        ("Invoice no: 4711 Issued: 31.01.2014", [("Invoice no:", "4711"), ("Issued:", "31.01.2014")]),
        ("Total:5.50", [("Total:", "5.50")]),
        ("Sales tax 12.50", [("Sales tax", "12.50")]),
        ("Paid by ☑ card ☐cash", [("card", "☑"), ("cash", "☐")]),
        ("Paid ☒ Sent ☐", [("Paid", "☒"), ("Sent", "☐")]),
        ("Paid: ☒ Sent: ☐", [("Paid:", "☒"), ("Sent:", "☐")]),
        ("Send questions to Suite 200", []),
        ("", []),
    ],
)
def test_each_label_has_its_value_and_the_values_place(text, pairs):
    assert [(pair.label, text[pair.value.start : pair.value.stop]) for pair in find_pairs_in_text(text)] == pairs


@settings(derandomize=True, deadline=None, max_examples=300)
@given(st.lists(st.sampled_from(["No", "Total:", ":", "#", "☒", "☐", "[x]", "1", "2.50", "€", "-", "é", " ", "\n"])))
def test_no_text_breaks_the_pairing(parts):
    text = "".join(parts)
    assert all(0 <= pair.value.start < pair.value.stop <= pair.end <= len(text) for pair in find_pairs_in_text(text))
