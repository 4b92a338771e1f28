"""The schemas that need no model, filled from results made by hand."""

from decimal import Decimal

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from layout.extraction.builtin.fill import fill_builtin
from layout.extraction.builtin.labels import folded
from layout.result import LabelledValue
from layout.storage.packed import packed
from tests.support.invoices import LINES, TOTALS, cii
from tests.support.results import line, page, result, table

HEAD = ("heading", "Invoice A-17 of 15 March 2021")
UBL = b"""<Invoice xmlns="urn:oasis:names:specification:ubl:schema:xsd:Invoice-2"><ID>A-17</ID>
<IssueDate>2021-03-15</IssueDate><DueDate>2021-04-14</DueDate>
<LegalMonetaryTotal><TaxInclusiveAmount>119</TaxInclusiveAmount></LegalMonetaryTotal></Invoice>"""


def document(*parts):
    """A list is a table's rows and a text is a paragraph. Each cell gets a box of its own."""
    made = [table(one, header_rows=int(not any(c.isdecimal() for c in "".join(one[0])))) if isinstance(one, list)
            else ("text", one) if isinstance(one, str) else one for one in parts]  # fmt: skip
    for n, one in enumerate(made):
        for cell in getattr(one, "cells", ()):
            x, y = 50 + 90 * cell.col, 1000 * (n + 1) + 14 * cell.row
            cell.bbox = (x, y, x + 80, y + 10)
    return result(page(*made))


def fill(name, *parts, xml=None):
    extraction = fill_builtin(document(*parts), name, xml).extraction
    return extraction.data, {(flag.pointer, flag.code) for flag in extraction.flags if flag.code != "doubt"}


def values(data, names):
    return [data[name] for name in names.split()]


def test_an_invoice_is_filled_and_cited():
    done = fill_builtin(document("Acme GmbH, Hill Road 1", HEAD, "Bill to: Wile Ltd", LINES, TOTALS), "invoice", None)
    assert done.extraction.data == {
        "number": "A-17", "date": "2021-03-15", "due_date": None, "currency": None, "seller": "Acme GmbH",
        "buyer": "Wile Ltd", "net": 100, "tax": 19, "total": 119,
        "items": [
            {"description": "Anvil", "quantity": 2, "unit_price": 40, "amount": 80},
            {"description": "Rope", "quantity": 4, "unit_price": 5, "amount": 20},
        ],
    }  # fmt: skip
    assert (done.extraction.status, done.review.needed) == ("complete", False)
    assert done.extraction.citations["/total"].bbox == done.tables[1].cells[-1].bbox
    assert done.extraction.citations["/number"].bbox == line(1)


@pytest.mark.parametrize(
    "labels",
    [
        "Invoice No.|Date of issue|Order date|Total excl. VAT|VAT @ 19%|Amount due",
        "Rechnungs-Nr.|Rechnungsdatum|Lieferdatum|Summe netto|zzgl. 19 % MwSt.|Gesamtbetrag inkl. 19% MwSt.",
        "N° de facture|Date d'émission|Date de livraison|Total H.T.|TVA (19 %)|Net à payer",
        "Factura nº|Fecha|Fecha de pedido|Base imponible|I.V.A. 19%|Total factura",
        "Fattura n.|Data documento|Data ordine|Imponibile|IVA 19%|Totale documento",
        "Factuurnummer|Factuurdatum|Orderdatum|Totaal excl. btw|Btw 19%|Te betalen",
        "Number|Date|Ship date|Total|Sales tax|Total",
        "Invoice #|Date|Ship date|Subtotal|Tax|All in all",
    ],
)
def test_labels_in_six_languages(labels):
    number, date, other, *amounts = labels.split("|")
    rows = [list(row) for row in zip(amounts, ["1.000,00 €", "190,00 €", "1.190,00 €"], strict=True)]
    data, flags = fill("invoice", f"{other}: 20.02.2021", f"{number}: 2021/17", f"{date}: 15.03.2021", rows)
    assert values(data, "number date net tax total currency") == ["2021/17", "2021-03-15", 1000, 190, 1190, "EUR"]
    assert not flags


def test_a_field_is_used_where_the_text_does_not_tie_a_label_to_its_value():
    made = document("Invoice no. Date", "A-17 15 March 2021", TOTALS)
    made.fields = [LabelledValue(label="Invoice no.", value="A-17", page=1, bbox=(50, 120, 80, 135))]
    extraction = fill_builtin(made, "invoice", None).extraction
    assert (extraction.data["number"], extraction.citations["/number"].bbox) == ("A-17", (50, 120, 80, 135))


@pytest.mark.parametrize(
    ("rows", "expected"),
    [
        ([*TOTALS, ["Paid", "50.00"], ["Amount due", "69.00"]], [100, 19, 119]),
        ([*TOTALS[:2], ["Shipping", "6.00"], ["Discount", "1.00"], ["Total", "124.00"]], [100, 19, 124]),
        ([TOTALS[0], ["VAT 7%", "3.50"], ["VAT 19%", "9.50"], ["Total", "113.00"]], [100, 13, 113]),
        ([TOTALS[0], ["Total", "100.00"], ["incl. VAT 19%", "15.97"]], [None, 15.97, 100]),
        ([TOTALS[0], ["Discount", "-10.00"], ["VAT 19%", "17.10"], ["Total", "107.10"]], [None, 17.1, 107.1]),
        ([[label, f"{amount} CR"] for label, amount in TOTALS], [-100, -19, -119]),
    ],
)
def test_totals_that_add_up_have_no_flag(rows, expected):
    data, flags = fill("invoice", HEAD, LINES, rows)
    assert (values(data, "net tax total"), flags) == (expected, set())


@pytest.mark.parametrize(
    ("parts", "flag"),
    [
        ([HEAD, LINES, [*TOTALS[:2], ["Total", "191.00"]]], ("/total", "does_not_add_up")),
        ([HEAD, [*TOTALS[:2], ["Discount", "10.00"], ["Total", "129.00"]]], ("/total", "does_not_add_up")),
        ([HEAD, [*TOTALS[:2], ["Shipping", "10.00"], ["Total", "109.00"]]], ("/total", "does_not_add_up")),
        ([HEAD, [TOTALS[0], ["Discount", "-10.00"], *TOTALS[1:]]], ("/total", "does_not_add_up")),
        ([HEAD, [["Total", "100.00"], ["incl. VAT 19%", "159.70"]]], ("/tax", "does_not_add_up")),
        (["Invoice no. 7", "Delivery date: 15 March 2021", TOTALS], ("/date", "other_label")),
        (["Invoice no. 7 120 Hill Road", "Date: 15 March 2021", TOTALS], ("/number", "rival_values")),
        ([HEAD, LINES[:2], TOTALS], ("/items", "does_not_add_up")),
        ([HEAD, LINES], ("/total", "missing")),
        (["Invoice no. 7", "Invoice no. 8", "Date: 15 March 2021", TOTALS], ("/number", "rival_values")),
        (["Invoice no. 7", "Date: 03/04/2021", TOTALS], ("/date", "ambiguous_date")),
        ([HEAD, "Total: 1.190"], ("/total", "ambiguous_number")),
        ([HEAD, table(TOTALS, header_rows=0, disputed=[(2, 1)])], ("/total", "disputed_cell")),
    ],
)
def test_what_is_unsure_is_flagged(parts, flag):
    assert fill("invoice", *parts)[1] == {flag}


@pytest.mark.parametrize("number", ["2021 0815", "2021 - 017", "2021–017", "FA 2021 017", "12 345 678", "1042"])
@pytest.mark.parametrize("after", [" Date: 15 March 2021", " of 15 March 2021", " 15 March 2021"])
def test_a_number_in_groups_is_whole(number, after):
    data, flags = fill("invoice", f"Invoice no. {number}{after}", TOTALS)
    assert (data["number"], flags) == (number, set())


@pytest.mark.parametrize(
    "head",
    [
        ["Credit note", "Number: CN-7", "Date: 15 March 2021", "Invoice no: A-1", "Invoice date: 20 January 2021"],
        ["Credit note CN-7", "Date: 15 March 2021", "Against invoice no: A-1"],
        ["Avoir CN-7", "Date de facture: 15/03/2021"],
        ["Gutschrift", "Rechnungsnummer: CN-7", "Rechnungsdatum: 15.03.2021"],
    ],
)
def test_a_credit_note_has_its_own_number_and_date(head):
    data, flags = fill("invoice", *head, TOTALS)
    assert (values(data, "number date"), flags) == (["CN-7", "2021-03-15"], set())


@pytest.mark.parametrize(("note", "currency"), [("For reference: USD 83.00", "$"), ("Pay CAD 119.00", "CAD")])
def test_a_conversion_does_not_name_the_dollar(note, currency):
    assert fill("invoice", HEAD, "Total: $119.00", note)[0]["currency"] == currency


def test_a_till_receipt_has_no_headers_and_no_label_on_its_date():
    rows = [["2", "Milk", "2,38 A"], ["1", "Soap", "11,90 B"], ["SUMME", "", "14,28"], ["Bar", "", "20,00"]]
    rates = [["MwSt %", "Netto", "MwSt", "Brutto"], ["7%", "2,22", "0,16", "2,38"], ["19%", "10,00", "1,90", "11,90"]]
    data, flags = fill("receipt", ("heading", "Corner Shop"), rows, rates, "15.03.2021 17:02", "Gültig bis 01.06.2021")
    assert values(data, "seller number date net tax total") == ["Corner Shop", None, "2021-03-15", 12.22, 2.06, 14.28]
    assert [list(item.values()) for item in data["items"]] == [["Milk", 2, None, 2.38], ["Soap", 1, None, 11.9]]
    assert not flags


def test_filling_again_ends_a_review_that_only_the_extraction_needed():
    flagged = fill_builtin(document(HEAD, "Sum of it all: 119.00"), "invoice", None)
    assert flagged.review.needed
    flagged.pages[0].elements[1].text = "Total: 119.00"
    assert not fill_builtin(flagged, "invoice", None).review.needed


def test_packed_cells_give_the_same():
    made = document(HEAD, table(LINES, disputed=[(1, 3)]), TOTALS)
    plain = fill_builtin(made, "invoice", None).extraction
    for one in made.tables:
        one.cells = packed(one.cells)
    assert fill_builtin(made, "invoice", None).extraction == plain
    assert [flag.pointer for flag in plain.flags] == ["/items/0/amount"]


def test_a_document_of_another_kind_fails():
    extraction = fill_builtin(document("Dear Sir, all is well."), "bank_statement", None).extraction
    assert (extraction.status, extraction.error.code, extraction.data) == ("failed", "empty", None)


@pytest.mark.parametrize("version", [1, 2])
def test_the_attached_invoice_counts_and_the_page_is_held_against_it(version):
    data, flags = fill("invoice", HEAD, LINES, TOTALS, xml=cii(version=version))
    assert (values(data, "seller currency total"), data["items"][1]["amount"], flags) == (
        ["Acme", "EUR", 119],
        20,
        set(),
    )
    data, flags = fill("invoice", HEAD, LINES, TOTALS, xml=cii("911.00", version))
    assert (data["total"], flags) == (911, {("/total", "attachment_differs")})


def test_an_attached_line_is_held_against_the_lines_and_not_any_figure():
    flags = fill("invoice", HEAD, LINES, TOTALS, xml=cii().replace(b">80.00<", b">40.00<"))[1]
    assert flags == {("/items/0/amount", "attachment_differs")}


def test_a_reviewer_overrules_the_attachment():
    made = document("Invoice A-71 of 15 March 2021", [*LINES[:2], ["Cord", *LINES[2][1:]]], TOTALS)
    made.pages[0].elements[0].source = made.tables[0].cells[8].source = "reviewer"
    done = fill_builtin(made, "invoice", cii()).extraction
    assert (done.data["number"], done.data["items"][1]["description"], done.flags) == ("A-71", "Cord", [])


def test_ubl_is_read():
    data, flags = fill("invoice", HEAD, LINES, TOTALS, xml=UBL)
    assert (data["due_date"], len(data["items"]), flags) == ("2021-04-14", 2, set())


def test_a_credit_note_keeps_the_sign_of_its_page():
    data, flags = fill("invoice", HEAD, [[label, f"-{amount}"] for label, amount in TOTALS], xml=cii(code="381"))
    assert (values(data, "net tax total"), flags) == ([-100, -19, -119], set())


@pytest.mark.parametrize(
    "xml",
    [b"<a", b"<a/>", cii("NaN"), cii(""), b'<!DOCTYPE a [<!ENTITY b "c">]><a>&b;</a>', cii().replace(b"UTF-8", b"x")],
    ids=range(6),
)
def test_a_bad_attachment_leaves_the_page_s_values(xml):
    data, flags = fill("invoice", HEAD, LINES, TOTALS, xml=xml)
    assert (data["total"], flags) == (119, {("", "bad_attachment")})


PERIOD = "Account number: 1234 5678 Statement period: 15 December 2020 to 14 January 2021"
SUMMARY = [["Opening balance", "100.00"], ["Closing balance", "130.00"]]
DEPOSITS = "Deposits", [["Date", "Description", "Amount"], ["12/20", "Pay", "50.00"], ["Total", "", "50.00"]]
WITHDRAWALS = "Withdrawals", [["Date", "Description", "Amount"], ["01/13", "Rent", "20.00"]]
COLUMNS = [
    ["Date", "Details", "Paid out", "Paid in", "Balance"], ["15 Dec", "Balance brought forward", "", "", "100.00"],
    ["20 Dec", "Pay", "", "50.00", "150.00"], ["13 Jan", "Rent", "20.00", "", "130.00"],
]  # fmt: skip
MARKED = [["Datum", "Text", "Betrag"], ["20.12.", "Pay", "50.00 H"], ["13.01.", "Rent", "20.00 S"]]
SIDED = [
    ["Datum", "Omschrijving", "Af/Bij", "Bedrag"],
    ["20.12.", "Pay", "Bij", "50.00"],
    ["13.01.", "Rent", "Af", "20.00"],
]
SIGNED = [["Date", "Description", "Amount"], ["12/20", "Pay", "50.00"], ["01/13", "Rent", "-20.00"]]
DAILY = "Daily balances", [["Date", "Amount"], ["12/20", "150.00"], ["01/13", "130.00"]]


def moves(data):
    return [values(one, "date description amount") for one in data["transactions"]]


@pytest.mark.parametrize(
    "parts", [(*DEPOSITS, *WITHDRAWALS, *DAILY), (DEPOSITS[1], WITHDRAWALS[1]), [COLUMNS], [MARKED], [SIDED], [SIGNED]]
)
def test_a_statement_in_any_layout(parts):
    data, flags = fill("bank_statement", PERIOD, SUMMARY, *parts)
    assert (values(data, "account opening_balance closing_balance"), flags) == (["1234 5678", 100, 130], set())
    assert moves(data) == [["2020-12-20", "Pay", 50], ["2021-01-13", "Rent", -20]]


@pytest.mark.parametrize(
    ("summary", "ends"),
    [
        ([["Balance on 14 January 2021", "130.00"], ["Balance on 15 December 2020", "100.00"]], [100, 130]),
        ([["Opening balance", "10.00 OD"], ["Closing balance", "20.00"]], [-10, 20]),
        ([["Opening balance", "10.00 D"], ["Closing balance", "20.00 C"]], [-10, 20]),
        ([["Ancien solde débiteur", "10.00"], ["Nouveau solde créditeur", "20.00"]], [-10, 20]),
    ],
)
def test_balances_go_by_their_dates_marks_and_labels(summary, ends):
    data, flags = fill("bank_statement", PERIOD, summary, SIGNED)
    assert (values(data, "opening_balance closing_balance"), data["transactions"][0]["amount"], flags) == (
        ends,
        50,
        set(),
    )


@pytest.mark.parametrize("rows", [SIGNED, MARKED])
def test_a_statement_that_adds_up_only_against_its_printed_signs_is_flagged(rows):
    flags = fill("bank_statement", PERIOD, [SUMMARY[0], ["Closing balance", "70.00"]], rows)[1]
    assert [code for _, code in flags] == ["uncertain_rows"]


@pytest.mark.parametrize(
    "head", [["Opened date: 12 June 2015", PERIOD], ["From date: 1 October 2020", "To date: 14 January 2021"]]
)
def test_a_transactions_year_is_by_the_end_of_the_period(head):
    data, _ = fill("bank_statement", *head, SUMMARY, SIGNED)
    assert [one["date"] for one in data["transactions"]] == ["2020-12-20", "2021-01-13"]


def test_on_a_card_what_is_spent_and_owed_is_negative():
    rows = [["Date", "Description", "Amount"], ["12/20", "Shoes", "50.00"], ["01/13", "Payment", "20.00 CR"]]
    data, flags = fill("bank_statement", "Credit card statement", PERIOD, SUMMARY, rows)
    assert (values(data, "opening_balance closing_balance"), flags) == ([-100, -130], set())
    assert [one["amount"] for one in data["transactions"]] == [-50, 20]


def test_a_statement_that_lacks_transactions_or_has_several_accounts_is_flagged():
    assert fill("bank_statement", PERIOD, SUMMARY, *DEPOSITS)[1] == {("/transactions", "does_not_add_up")}
    savings = [["Opening balance", "7.00"], ["Closing balance", "9.00"]]
    data, flags = fill("bank_statement", PERIOD, savings, SUMMARY, COLUMNS)
    assert (data["closing_balance"], flags) == (130, {("/account", "rival_values")})


@settings(max_examples=25, deadline=None, derandomize=True)
@given(st.lists(st.integers(-99_999, 99_999), min_size=1, max_size=6), st.sampled_from([0, 0, 1, -700]))
def test_transactions_lead_to_the_closing_balance_or_are_flagged(cents, slip):
    rows = [["Date", "Details", "Amount"], *(["20 Dec", "Shop", f"{one / 100:.2f}"] for one in cents)]
    summary = [SUMMARY[0], ["Closing balance", f"{100 + (sum(cents) + slip) / 100:.2f}"]]
    data, flags = fill("bank_statement", PERIOD, summary, rows)
    amounts = [data["opening_balance"], *(one["amount"] for one in data["transactions"]), -data["closing_balance"]]
    assert bool(flags) == bool(sum(Decimal(str(one)) for one in amounts))
    assert slip or not flags


PIECES = [
    "Total",
    "VAT",
    "Date",
    "Invoice",
    "Amount",
    "Qty",
    "Balance",
    "Saldo",
    "1,234",
    "12.50",
    "1/2/21",
    "01/15",
    "İ",
    "%",
    "",
]
TEXTS = st.lists(st.sampled_from(PIECES), max_size=3).map(" ".join)


@settings(max_examples=60, deadline=None, derandomize=True)
@given(TEXTS, st.lists(st.lists(TEXTS, min_size=3, max_size=3), min_size=1, max_size=4))
def test_every_value_of_any_document_is_cited(text, rows):
    assert len(folded(text)) == len(text)
    for name in ("invoice", "bank_statement"):
        extraction = fill_builtin(document(text, rows), name, None).extraction
        found = {f"/{key}" for key, value in (extraction.data or {}).items() if not isinstance(value, list | None)}
        assert found <= extraction.citations.keys()
