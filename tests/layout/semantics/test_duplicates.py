"""Which documents are duplicates."""

from itertools import permutations

import pytest

from layout.semantics.duplicates import DuplicateIndex, mark_duplicates
from tests.support.bundles import OTHER, bundle, invoice, marks, statement


def is_duplicate(first, second):
    results = bundle(invoice(**first)), bundle(invoice(**second), name="b.pdf")
    mark_duplicates(results)
    assert marks(results[0]) == [None]
    return marks(results[1]) == [("a.pdf", 0)]


@pytest.mark.parametrize(
    "values",
    [
        {"seller": "HARBOUR TIMBER G.M.B.H."},
        {"seller": "Harb0ur Tirnber GrnbH"},
        {"seller": "Harbaur Timber"},
        {"seller": "HarbourTimber GmbH & Co. KG"},
        {"seller": "Harbour Timber GmbH, Kiel"},
        {"number": "a 1O", "total": 119},
        {"type": "receipt", "date": None},
    ],
)
def test_a_scan_s_slips_make_no_other_document(values):
    assert is_duplicate({}, values)


@pytest.mark.parametrize(
    "values",
    [
        {"seller": "Harbour Metals GmbH"},
        {"seller": "GmbH"},
        {"number": "A-11"},
        {"total": 119.01},
        {"type": "credit_note"},
        {"total": -119},
    ],
)
def test_another_seller_number_or_total_and_a_credit_note_are_no_duplicates(values):
    assert not is_duplicate({}, values)


@pytest.mark.parametrize("values", [{"seller": None}, {"number": None}, {"number": "-"}, {"total": None}])
def test_missing_values_never_match(values):
    assert not is_duplicate(values, values)


def test_short_names_must_agree_and_a_credit_note_may_have_either_sign():
    assert not is_duplicate({"seller": "ABB AG"}, {"seller": "ABC AG"})
    assert is_duplicate({"type": "credit_note"}, {"type": "credit_note", "total": -119})


def test_the_same_bytes_match_page_for_page_unless_they_were_not_read():
    unread, first, second = (bundle(OTHER, statement(), name=name, content="same") for name in "abc")
    unread.pages[1].status = "failed"
    mark_duplicates([unread, first, second])
    assert (marks(first), marks(second)) == ([("a", 0), None], [("a", 0), ("b", 1)])


@pytest.mark.parametrize("order", list(permutations(range(3))))
def test_the_original_is_the_first_whatever_the_order_of_adding(order):
    results = [bundle(OTHER, invoice(), invoice(), name="a"), bundle(invoice(), name="b"), bundle(invoice(), name="c")]
    index = DuplicateIndex()
    for position in order:
        index.add(position, results[position].file.name, results[position])
    for position in order:
        index.mark(position, results[position])
    assert list(map(marks, results)) == [[None, None, ("a", 1)], [("a", 1)], [("a", 1)]]
