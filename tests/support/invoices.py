"""An invoice as a page, and as the XML that a PDF may carry."""

from tests.support.documents import Layout, Table, draw

LINES = [
    ["Description", "Qty", "Unit price", "Amount"],
    ["Anvil", "2", "40.00", "80.00"],
    ["Rope", "4", "5.00", "20.00"],
]
TOTALS = [["Subtotal", "100.00"], ["VAT 19%", "19.00"], ["Total", "119.00"]]
NAMES = {
    2: ("CrossIndustryInvoice", "ExchangedDocument"),
    1: ("CrossIndustryDocument", "HeaderExchangedDocument"),
}


def cii(total="119.00", version=2, code="380"):
    root, header = NAMES[version]
    lines = "".join(
        f"""<IncludedSupplyChainTradeLineItem><SpecifiedTradeProduct><Name>{name}</Name></SpecifiedTradeProduct>
        <Delivery><BilledQuantity>{count}</BilledQuantity></Delivery>
        <Settlement><Summation><LineTotalAmount>{amount}</LineTotalAmount></Summation></Settlement>
        </IncludedSupplyChainTradeLineItem>"""
        for name, count, _, amount in LINES[1:]
    )
    return f"""<?xml version="1.0" encoding="UTF-8"?><rsm:{root} xmlns:rsm="urn:rsm" xmlns="urn:ram">
    <rsm:{header}><ID>A-17</ID><TypeCode>{code}</TypeCode>
    <IssueDateTime><DateTimeString format="102">20210315</DateTimeString></IssueDateTime></rsm:{header}>
    <rsm:Transaction>{lines}<Agreement><SellerTradeParty><Name>Acme</Name></SellerTradeParty></Agreement>
    <Settlement><InvoiceCurrencyCode>EUR</InvoiceCurrencyCode><Summation>
    <TaxBasisTotalAmount>100.00</TaxBasisTotalAmount><TaxTotalAmount>19.00</TaxTotalAmount>
    <GrandTotalAmount>{total}</GrandTotalAmount></Summation></Settlement></rsm:Transaction></rsm:{root}>""".encode()


def invoice_pdf(xml=None, name="factur-x.xml"):
    rows = LINES + [["", "", *row] for row in TOTALS]
    document = draw(Layout([Table("Invoice A-17 of 15 March 2021", rows)]))
    if xml:
        document.embfile_add(name, xml)
    return document
