"""What makes an extraction `complete`, and what is offered when it is not."""

import pytest

from layout.result import Doubt, Extraction, Flag
from layout.storage.packed import packed
from tests.support import invoices
from tests.support.results import page, result, table
from tests.support.typed_pages import HEAD, INVOICE, LINES, TOTALS, element, filled, flags, typed, with_schema

RIVALS = INVOICE.replace("7 Mesa Street", f"{'7 Mesa Street':46}Invoice no:    A-18")


@pytest.mark.parametrize(
    ("text", "flag"),
    [
        (INVOICE.replace("119.00", "191.00"), ("/total", "does_not_add_up")),
        (
            INVOICE.replace("Climbing rope                 4            5.00       20.00", ""),
            ("/items", "does_not_add_up"),
        ),
        ("Invoice\nDate: 15 March 2021", ("/total", "missing")),
        (INVOICE.replace("Invoice no:    A-17", ""), ("/number", "missing")),
        (INVOICE.replace("19.00\n  ", "19.90\n  "), ("/total", "does_not_add_up")),
        (INVOICE.replace("40.00", "46.00"), ("/items/0/unit_price", "does_not_add_up")),
        (INVOICE.replace("2021", "2921"), ("/date", "unsure")),
        (
            INVOICE + f"{'':39}Paid               50.00\n{'':39}Amount due         96.00",
            ("/amount_due", "does_not_add_up"),
        ),
        (HEAD + LINES, ("/total", "does_not_add_up")),
        (INVOICE.replace("Invoice date:  15 March 2021", ""), ("/date", "missing")),
        (HEAD + "\n    Total: 1.190", ("/total", "ambiguous_number")),
        (("Invoice no: 7\nDate: 03/04/2021\n\nTotal: 119.00"), ("/date", "ambiguous_date")),
    ],
)
def test_what_is_unsure_is_flagged(text, flag):
    extraction = filled(text)
    assert (extraction.status, flag in flags(extraction)) == ("partial", True)


def test_a_rival_value_is_offered_with_its_place():
    document = typed(RIVALS)
    extraction = filled(document)
    other = extraction.alternatives["/number"][0]
    assert {extraction.data["number"], other.value} == {"A-17", "A-18"}
    assert (other.page, other.bbox) == (1, element(document, other.value).bbox)
    assert other.confidence + extraction.confidence["/number"] <= 1.001
    assert ("/number", "rival_values") in flags(extraction)


@pytest.mark.parametrize("threshold", [0, 0.5, 0.97, 1])
def test_just_the_values_under_the_threshold_are_flagged(threshold):
    extraction = filled(RIVALS, min_confidence=threshold)
    under = {pointer for pointer, confidence in extraction.confidence.items() if confidence < threshold}
    assert {flag.pointer for flag in extraction.flags} == under
    assert (extraction.status == "complete") == (not under)


def doubting(text):
    document = typed(INVOICE + "\n    Tel. 030 1234 567")
    readings = [text, text.replace("1", "7")]
    document.doubts = [
        Doubt(kind="text", detail="Check it.", page=1, bbox=element(document, text).bbox, readings=readings)
    ]
    document.review.needed, document.review.doubts = True, 1
    return with_schema(document, "invoice", None)


def test_a_doubt_touches_only_the_value_that_it_is_about():
    elsewhere = doubting("Tel. 030 1234 567")
    assert (elsewhere.extraction.status, elsewhere.review.needed) == ("complete", True)
    assert flags(doubting("A-17").extraction) == {("/number", "doubt")}


def test_a_page_that_failed_leaves_the_data_partial():
    document = typed(INVOICE, "")
    document.pages[1].status = "failed"
    assert ("", "page_unread") in flags(filled(document))


def test_a_disputed_cell_is_flagged_whether_or_not_cells_are_packed():
    document = result(page(table(invoices.LINES + [["", "", *row] for row in invoices.TOTALS], disputed=[(5, 3)])))
    for cell in document.tables[0].cells:
        cell.bbox = (50 + 90 * cell.col, 100 + 14 * cell.row, 110 + 90 * cell.col, 109 + 14 * cell.row)
    plain = filled(document)
    document.tables[0].cells = packed(document.tables[0].cells)
    assert filled(document) == plain
    assert ("/total", "disputed_cell") in flags(plain)


def test_filling_again_ends_a_review_that_only_the_extraction_needed():
    flagged = with_schema(typed(INVOICE.replace("119.00", "191.00")), "invoice", None)
    assert flagged.review.needed
    element(flagged, "191.00").text = "119.00"
    assert not with_schema(flagged, "invoice", None).review.needed


@pytest.mark.parametrize("name", ["invoice", "bank_statement"])
def test_a_document_of_another_kind_fails(name):
    extraction = filled("Dear Sir, all is well.", name)
    assert (extraction.status, extraction.error.code, extraction.data) == ("failed", "empty", None)


def by_model(stale=(), **data):
    return Extraction(status="partial", data=data, flags=[Flag(pointer=at, code="stale", detail="") for at in stale])


def test_a_model_that_agrees_raises_the_confidence_unless_its_value_is_stale():
    text = INVOICE.replace("Bill to:", "        ")
    buyer, before = filled(text).data["buyer"], filled(text).confidence["/buyer"]
    assert filled(text, by_model=by_model(buyer=buyer)).confidence["/buyer"] > before
    assert filled(text, by_model=by_model(["/buyer"], buyer=buyer)).confidence["/buyer"] == before


def test_nothing_that_is_not_on_the_page_gets_in_from_a_model():
    invented = by_model(number="Z-99", seller="Nobody Inc", total=7.77, items=[{"amount": 7.77}])
    assert filled(HEAD + LINES + TOTALS, by_model=invented) == filled(INVOICE)


def test_a_subtotal_that_is_all_discounted_is_not_taken_for_the_total():
    rows = f"\n{'':39}Subtotal          100.00\n{'':39}Discount         -100.00\n{'':39}Total EUR           0.00"
    extraction = filled(HEAD + LINES + rows)
    assert extraction.data["total"] == 0 or extraction.alternatives["/total"][0].value == 0
    assert extraction.data["total"] == 0 or ("/total", "rival_values") in flags(extraction)


def test_a_tax_whose_base_is_not_printed_needs_no_look():
    extraction = filled(HEAD + LINES + f"\n{'':39}Total EUR         100.00\n{'':39}incl. VAT 19%      15.97")
    assert extraction.data["taxes"] == [{"rate": 19, "net": None, "tax": 15.97}]
    assert not [flag for flag in extraction.flags if flag.pointer.startswith("/taxes/")]


def test_a_due_date_before_the_invoice_is_flagged_whether_or_not_it_is_chosen():
    assert [flag.pointer for flag in filled(INVOICE + "\n    Due date: 15 April 2012").flags] == ["/due_date"]
