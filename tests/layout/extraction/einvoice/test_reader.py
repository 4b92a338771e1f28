import tracemalloc
from decimal import Decimal

import pytest

from layout.extraction.einvoice.limits import MAX_ATTACHED_BYTES
from layout.extraction.einvoice.reader import read_einvoice

IBAN = "DE89370400440532013000"
VALUES = {
    "type": "invoice",
    "number": "A-17",
    "date": "2021-03-15",
    "due_date": "2021-04-14",
    "order_number": "PO-5",
    "currency": "EUR",
    "seller": "Acme GmbH",
    "buyer": "Bolt AG",
    "seller_tax_id": "DE111222333",
    "iban": IBAN,
    "net": 100,
    "tax": 19,
    "total": 119,
    "amount_due": 69,
}
ITEM = {"description": "Bolts", "quantity": 4, "unit_price": 25, "amount": 100}
TAX = {"rate": 19, "net": 100, "tax": 19}


def tag(path, *content):
    """Returns the content inside each step of the path, or nothing if it is None. A step may have attributes."""
    if content == (None,):
        return ""
    xml = "".join(map(str, content))
    for step in reversed(path.split("/")):
        xml = f"<a:{step}>{xml}</a:{step.split()[0]}>"
    return xml


def ubl(*parts, root="Invoice", totals=None):
    amounts = totals or {"TaxExclusive": 100, "TaxInclusive": 119}
    summation = tag("LegalMonetaryTotal", *(tag(f"{name}Amount", value) for name, value in amounts.items()))
    head = tag("ID", "A-17") + tag("IssueDate", "2021-03-15+01:00") + tag("DocumentCurrencyCode", "EUR")
    return tag(f'{root} xmlns:a="urn:a"', head, *parts, summation).encode()


def ubl_line(name, amount, *parts, kind="InvoiceLine", quantity=None, price=None, base=None):
    prices = tag("Price", tag("PriceAmount", price), tag("BaseQuantity", base))
    counted = tag("CreditedQuantity" if "Credit" in kind else "InvoicedQuantity", quantity)
    return tag(kind, counted, tag("LineExtensionAmount", amount), tag("Item/Name", name), prices, *parts)


def cii(*lines, code=380, terms="", totals=""):
    issued = tag("IssueDateTime/DateTimeString", 20210315)
    summation = tag("SpecifiedTradeSettlementHeaderMonetarySummation", totals, tag("GrandTotalAmount", 119))
    settlement = tag("ApplicableHeaderTradeSettlement", tag("InvoiceCurrencyCode", "EUR"), terms, summation)
    return tag(
        'CrossIndustryInvoice xmlns:a="urn:a"',
        tag("ExchangedDocument", tag("TypeCode", code), issued),
        tag("SupplyChainTradeTransaction", *lines, settlement),
    ).encode()


def cii_line(name, amount, *, quantity=None, price=None, base=None, parent=None, subtype=None):
    document = tag("LineID", name) + tag("ParentLineID", parent) + tag("LineStatusReasonCode", subtype)
    prices = tag("ChargeAmount", price) + tag("BasisQuantity", base)
    return tag(
        "IncludedSupplyChainTradeLineItem",
        tag("AssociatedDocumentLineDocument", document),
        tag("SpecifiedTradeProduct/Name", name),
        tag("SpecifiedLineTradeAgreement/NetPriceProductTradePrice", prices),
        tag("SpecifiedLineTradeDelivery/BilledQuantity", quantity),
        tag("SpecifiedLineTradeSettlement/SpecifiedTradeSettlementLineMonetarySummation/LineTotalAmount", amount),
    )


def cii_term(due_date, percent=None, days=None):
    discount = tag("BasisPeriodMeasure", days) + tag("CalculationPercent", percent)
    return tag(
        "SpecifiedTradePaymentTerms",
        tag("DueDateDateTime/DateTimeString", due_date),
        tag("ApplicableTradePaymentDiscountTerms", discount or None),
    )


def value(xml, name):
    return read_einvoice(xml).values[name]


def descriptions(xml):
    return [item["description"] for item in read_einvoice(xml).items]


def tax_scheme(number, scheme):
    return tag("PartyTaxScheme", tag("CompanyID", number), tag("TaxScheme/ID", scheme))


def test_every_value_of_ubl_is_read():
    seller = tag("PartyName/Name", "Acme") + tag("PartyLegalEntity/RegistrationName", " Acme\n GmbH")
    subtotal = tag("TaxableAmount", 100) + tag("TaxAmount", 19) + tag("TaxCategory/Percent", 19)
    xml = ubl(
        tag("DueDate", "2021-04-14"),
        tag("OrderReference/ID", "PO-5"),
        tag("AccountingSupplierParty/Party", seller, tax_scheme("12/345", "FC"), tax_scheme("DE111222333", "VAT")),
        tag("AccountingCustomerParty/Party", tag("PartyName/Name", "Bolt AG"), tax_scheme("DE999", "VAT")),
        tag("PaymentMeans/PayeeFinancialAccount/ID", "1234567"),
        tag("PaymentMeans/PayeeFinancialAccount/ID", "de89 3704 0044 0532 0130 00"),
        tag("TaxTotal", tag("TaxAmount", 19), tag("TaxSubtotal", subtotal)),
        ubl_line("Bolts", 100, quantity=4, price=25),
        totals={"TaxExclusive": 100, "TaxInclusive": 119, "Prepaid": 50, "Payable": 69},
    )
    assert read_einvoice(xml)[:3] == (VALUES, [ITEM], [TAX])


@pytest.mark.parametrize(
    ("root", "header", "date", "order", "rate"),
    [
        ("CrossIndustryInvoice", "ExchangedDocument", "/DateTimeString", "IssuerAssignedID", "RateApplicablePercent"),
        ("CrossIndustryDocument", "HeaderExchangedDocument", "/DateTimeString", "ID", "ApplicablePercent"),
        ("Invoice", "HeaderExchangedDocument", "", "ID", "ApplicablePercent"),
    ],
    ids=["Factur-X", "ZUGFeRD 1", "ZUGFeRD before 1.0"],
)
def test_every_value_of_cii_is_read(root, header, date, order, rate):
    numbers = {"FC": "12/345", "VA": "DE111222333"}
    registrations = (tag(f'SpecifiedTaxRegistration/ID schemeID="{kind}"', text) for kind, text in numbers.items())
    totals = {"TaxBasisTotal": 100, "TaxTotal": 19, "GrandTotal": 119, "DuePayable": 69}
    agreement = tag(
        "Agreement",
        tag("SellerTradeParty", tag("Name", "Acme GmbH"), *registrations),
        tag("BuyerTradeParty/Name", "Bolt AG"),
        tag(f"BuyerOrderReferencedDocument/{order}", "PO-5"),
    )
    settlement = tag(
        "Settlement",
        tag("InvoiceCurrencyCode", "EUR"),
        tag("SpecifiedTradeSettlementPaymentMeans/PayeePartyCreditorFinancialAccount/IBANID", IBAN),
        tag("ApplicableTradeTax", tag("CalculatedAmount", 19), tag("BasisAmount", 100), tag(rate, 19)),
        tag(f"SpecifiedTradePaymentTerms/DueDateDateTime{date}", 20210414),
        tag("Summation", *(tag(f"{name}Amount", amount) for name, amount in totals.items())),
    )
    xml = tag(
        f'{root} xmlns:a="urn:a"',
        tag(header, tag("ID", "A-17"), tag("TypeCode", 380), tag(f"IssueDateTime{date}", 20210315)),
        tag("Transaction", cii_line("Bolts", 100, quantity=4, price=25), agreement, settlement),
    )
    assert read_einvoice(xml.encode())[:3] == (VALUES, [ITEM], [TAX])


@pytest.mark.parametrize("code", [81, 83, 261, 262, 296, 308, " 381\n", 396, 420, 458, 502, 503, 532])
def test_a_credit_note_is_known_by_its_code(code):
    assert value(cii(code=code), "type") == value(ubl(tag("InvoiceTypeCode", code)), "type") == "credit_note"


def test_signs_stay_as_in_the_xml():
    line = ubl_line("Bolts", 100, kind="CreditNoteLine", quantity=4, price=25)
    values, items, *_ = read_einvoice(ubl(line, root="CreditNote"))
    assert (values["type"], values["total"], items) == ("credit_note", 119, [ITEM])
    values = read_einvoice(ubl(tag("InvoiceTypeCode", 384), totals={"TaxInclusive": -119})).values
    assert (values["type"], values["total"]) == ("invoice", -119)


@pytest.mark.parametrize(
    ("totals", "expected"),
    [
        ({"TaxInclusive": 119, "Prepaid": 119, "Payable": 0}, (119, 0)),
        ({"TaxInclusive": 119, "Prepaid": 50, "PayableRounding": 1}, (119, 70)),
        ({"Prepaid": 50, "PayableRounding": 1, "Payable": 70}, (119, 70)),
        ({"TaxInclusive": 119}, (119, None)),
        ({"TaxInclusive": 0}, (0, None)),
    ],
)
def test_the_amount_due_is_apart_from_the_total(totals, expected):
    assert (value(ubl(totals=totals), "total"), value(ubl(totals=totals), "amount_due")) == expected


def test_the_tax_is_in_the_invoice_s_own_currency():
    def ubl_tax(currency, amount):
        marked = tag(f'TaxAmount currencyID="{currency}"', amount)
        return tag("TaxTotal", marked, tag("TaxSubtotal", marked))

    values, _, taxes, _ = read_einvoice(ubl(ubl_tax("SEK", 200), ubl_tax("EUR", 19)))
    assert (values["tax"], [row["tax"] for row in taxes]) == (19, [19])
    assert value(ubl(ubl_tax("SEK", 200)), "tax") is None
    totals = tag('TaxTotalAmount currencyID="SEK"', 200) + tag('TaxTotalAmount currencyID="EUR"', 19)
    assert value(cii(totals=totals), "tax") == 19


@pytest.mark.parametrize(("stated", "tax"), [((200, 19), 19), ((12, 7), 19), ((19, 19), 19), ((18, 200), 18)])
def test_of_several_unmarked_tax_totals_what_makes_the_total_counts(stated, tax):
    assert value(ubl(*(tag("TaxTotal/TaxAmount", amount) for amount in stated)), "tax") == tax


@pytest.mark.parametrize(
    ("price", "base", "amount", "expected"),
    [
        ("12.50", 100, 25, "0.125"),
        ("12.50", 100, 20, "0.125"),  # with an allowance
        (100, "0.1", 200_000, "1000"),
        (100, 100, 200, "1"),
        ("12.50", 0, 2500, "12.50"),
        ("12.50", 200, 2500, "12.50"),  # the base is a copy of the quantity
        ("12.50", "12.50", 2500, "12.50"),  # or of the price
        ("12.50", "12.50", 2000, "None"),
    ],
)
def test_the_price_is_that_of_one_unit(price, base, amount, expected):
    line = {"quantity": 200, "price": price, "base": base}
    for xml in (ubl(ubl_line("Bolts", amount, **line)), cii(cii_line("Bolts", amount, **line))):
        assert str(read_einvoice(xml).items[0]["unit_price"]) == expected


@pytest.mark.parametrize(
    ("terms", "expected"),
    [
        ([cii_term(20210325, percent=2), cii_term(20210414)], "2021-04-14"),
        ([cii_term(20210414), cii_term(20210325), cii_term(None)], "2021-04-14"),
        ([cii_term(20210414, percent=2, days=10)], "2021-04-14"),
        ([cii_term(20210325, percent=2, days=10)], None),
        ([cii_term(20210325, percent=2), cii_term(None)], None),
    ],
    ids=range(5),
)
def test_the_due_date_is_the_final_one_and_not_a_discount_s(terms, expected):
    assert value(cii(terms="".join(terms)), "due_date") == expected


def test_ubl_s_due_date_may_be_in_its_terms_or_its_means_of_payment():
    discount = tag("PaymentTerms", tag("SettlementDiscountPercent", 2), tag("PaymentDueDate", "2021-03-25"))
    assert value(ubl(discount), "due_date") is None
    for parent in ("PaymentTerms", "PaymentMeans"):
        assert value(ubl(discount, tag(f"{parent}/PaymentDueDate", "2021-04-14")), "due_date") == "2021-04-14"


def test_a_note_is_no_item_but_a_free_or_unpriced_article_is():
    xml = cii(
        tag("IncludedSupplyChainTradeLineItem/AssociatedDocumentLineDocument/IncludedNote/Content", "Thank you"),
        cii_line("Heading", None),
        cii_line("Note", "0.00", quantity=0, price=0),
        cii_line("Sample", 0, quantity=1, price=0),
        cii_line("Unpriced", None, quantity=3),
    )
    assert descriptions(xml) == ["Sample", "Unpriced"]


@pytest.mark.parametrize(
    ("subtypes", "line_total", "expected"),
    [
        (("GROUP", "DETAIL"), None, ["Bolts", "Nuts"]),
        (("DETAIL", "INFORMATION"), None, ["Kit"]),
        ((None, None), 100, ["Bolts", "Nuts"]),
        ((None, None), 200, ["Kit", "Bolts", "Nuts"]),
        (("GROUP", "INFORMATION"), 100, ["Kit"]),
    ],
)
def test_a_group_of_cii_counts_once(subtypes, line_total, expected):
    parts = (cii_line(name, 50, parent="Kit", subtype=subtypes[1]) for name in ("Bolts", "Nuts"))
    xml = cii(cii_line("Kit", 100, subtype=subtypes[0]), *parts, totals=tag("LineTotalAmount", line_total))
    assert descriptions(xml) == expected


@pytest.mark.parametrize(("amount", "expected"), [(100, ["Bolts", "Nuts", "Glue"]), (90, ["Kit"])])
def test_ubl_s_sub_lines_replace_their_line_if_they_make_its_amount(amount, expected):
    bolts, nuts, glue = (ubl_line(*part, kind="SubInvoiceLine") for part in (("Bolts", 60), ("Nuts", 20), ("Glue", 20)))
    metal = ubl_line("Metal", 80, bolts, nuts, kind="SubInvoiceLine")
    assert descriptions(ubl(ubl_line("Kit", amount, metal, glue))) == expected


def test_fillers_and_wrong_check_digits_are_no_values():
    xml = ubl(
        tag("OrderReference/ID", "NA"),
        tag("AccountingSupplierParty/Party", tax_scheme("Foretaksregisteret", "TAX")),
        tag("PaymentMeans/PayeeFinancialAccount/ID", IBAN.replace("89", "88")),
    )
    assert [value(xml, name) for name in ("order_number", "seller_tax_id", "iban")] == [None, None, None]


@pytest.mark.parametrize("encoding", ["utf-8", "utf-16", "iso-8859-1"])
def test_the_declared_encoding_is_used(encoding):
    body = ubl(tag("AccountingSupplierParty/Party/PartyName/Name", "Müller &amp; Co")).decode()
    assert value(f'<?xml version="1.0" encoding="{encoding}"?>{body}'.encode(encoding), "seller") == "Müller & Co"


@pytest.mark.parametrize(
    ("xml", "cause"),
    [
        (b"", "not well-formed"),
        (ubl()[:-3], "not well-formed"),
        (b"<Order/>", "neither CII nor UBL"),
        (b"<Invoice/>", "it has no total"),
        (b'<!DOCTYPE a [<!ENTITY b "c">]><a>&b;</a>', "a document type"),
        (b'<?xml version="1.0" encoding="x"?><a/>', "an encoding"),
        (b'<?xml version="1.0" encoding="shift_jis"?><a/>', "an encoding"),
        (ubl().ljust(MAX_ATTACHED_BYTES + 1), "more than 10,000,000 bytes"),
        (ubl(totals={"TaxInclusive": "NaN"}), "its total is no number"),
        (ubl(ubl_line("Bolts", 1, price="1,50")), "its unit price is no number"),
        (ubl(tag("DueDate", "2021-02-30")), "its due date is no date"),
        (ubl(tag("DueDate", "03/04/2021")), "its due date is no date"),
    ],
    ids=range(12),
)
def test_what_cannot_be_read_is_refused_with_its_cause(xml, cause):
    with pytest.raises(ValueError, match=cause):
        read_einvoice(xml)


def test_sub_lines_may_be_deeper_than_the_stack():
    chain = "<a:SubInvoiceLine>" * 5000 + tag("LineExtensionAmount", "0.10") + "</a:SubInvoiceLine>" * 5000
    assert [item["amount"] for item in read_einvoice(ubl(ubl_line("Kit", None, chain))).items] == [Decimal("0.10")]


def test_a_long_namespace_is_not_copied_for_each_element():
    xml = ubl(*(tag(f"Extra{n}") for n in range(500))).replace(b"urn:a", b"u" * 200_000)
    read_einvoice(ubl())  # loads the paths and the names of the months
    tracemalloc.start()
    try:
        read_einvoice(xml)
        peak = tracemalloc.get_traced_memory()[1]
    finally:
        tracemalloc.stop()
    assert peak < 20 * len(xml)
