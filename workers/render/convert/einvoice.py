"""Draws a page for an invoice that came as bare XML. The PDF carries the XML, from which the values are taken."""

from collections.abc import Sequence
from decimal import Decimal
from pathlib import Path

from layout.errors import RefusedFile
from layout.extraction.einvoice.limits import MAX_ATTACHED_BYTES
from layout.extraction.einvoice.reader import EInvoice, read_einvoice
from workers.render.convert.tables import Block, Cell, Table, Text
from workers.render.convert.typesetting import typeset

HEAD = {
    "seller": "Seller", "seller_tax_id": "Seller's VAT ID", "buyer": "Bill to", "number": "Invoice number",
    "date": "Invoice date", "due_date": "Due date", "order_number": "Order number", "currency": "Currency",
    "iban": "IBAN",
}  # fmt: skip
ITEMS = {"description": "Description", "quantity": "Quantity", "unit_price": "Unit price", "amount": "Amount"}
TAXES = {"rate": "VAT rate", "net": "Net", "tax": "VAT"}
TOTALS = {
    "line_total": "Subtotal", "allowances": "Discount", "charges": "Surcharge", "net": "Net total", "tax": "VAT total",
    "total": "Total", "prepaid_amount": "Amount paid", "rounding_amount": "Rounding", "amount_due": "Amount due",
}  # fmt: skip


def draw_einvoice(path: Path, target: Path) -> None:
    with path.open("rb") as file:
        xml = file.read(MAX_ATTACHED_BYTES + 1)
    try:
        invoice = read_einvoice(xml)
    except ValueError as error:
        detail = f"The XML cannot be read as an e-invoice: {error}. Ask its sender for a valid one, or for a PDF."
        raise RefusedFile("bad_einvoice", detail) from None
    with typeset([_blocks(invoice)]) as document:
        document.embfile_add("factur-x.xml", xml)
        document.ez_save(target)


def _blocks(invoice: EInvoice) -> list[Block]:
    steps = {name: amount or None for name, amount in invoice.steps.items()}
    steps["allowances"] = -allowances if (allowances := steps["allowances"]) else None
    steps["line_total"] = steps["line_total"] if allowances or steps["charges"] else None
    values = invoice.values | steps

    def labelled(labels: dict[str, str]) -> list[list[Decimal | str | None]]:
        return [[f"{label}:", value] for name, label in labels.items() if (value := values[name]) is not None]

    items = [[item[name] for name in ITEMS] for item in invoice.items]
    taxes = [[None if tax["rate"] is None else f"{tax['rate']:f}%", tax["net"], tax["tax"]] for tax in invoice.taxes]
    tables = [_table(labelled(HEAD)), _table(items, ITEMS), _table(taxes, TAXES), _table(labelled(TOTALS))]
    title = "Credit note" if invoice.values["type"] == "credit_note" else "Invoice"
    return [Text(title, is_heading=True), *(table for table in tables if table.cells)]


def _table(rows: Sequence[Sequence[Decimal | str | None]], headings: dict[str, str] | None = None) -> Table:
    header = (
        [Cell(0, col, text, is_bold=True) for col, text in enumerate(headings.values())] if headings and rows else []
    )
    body = [
        Cell(row, col, _shown(value), is_value=isinstance(value, Decimal))
        for row, values in enumerate(rows, 1 if header else 0)
        for col, value in enumerate(values)
        if value is not None
    ]
    return Table(header + body, 1 if header else 0)


def _shown(value: Decimal | str) -> str:
    """Returns a number with two decimals, or else with four or more: three could be taken for thousands."""
    if isinstance(value, str):
        return value
    decimals = len(f"{value.normalize():f}".partition(".")[2])
    return f"{value:.{2 if decimals <= 2 else max(4, decimals)}f}"
