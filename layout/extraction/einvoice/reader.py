"""Reading an XML invoice: UBL, or CII as in Factur-X, XRechnung and every version of ZUGFeRD."""

import re
from calendar import timegm
from decimal import Decimal
from typing import Any, NamedTuple
from xml.etree.ElementTree import Element

from layout.extraction.einvoice.lines import read_items
from layout.extraction.einvoice.tree import Record, parse_tree
from layout.text.iban import compact_iban, is_iban
from layout.text.lexicon import lexicon

# The type codes that EN 16931 allows for a credit note, in its rule BR-CL-01.
CREDIT_NOTE_CODES = ("81", "83", "261", "262", "296", "308", "381", "396", "420", "458", "502", "503", "532")
NO_ORDER = "NA"  # Peppol's filler, where UBL demands an order number and there is none
SECONDS_PER_DAY = 86_400
STEPS = ("line_total", "allowances", "charges", "prepaid_amount", "rounding_amount")


class EInvoice(NamedTuple):
    """What an XML invoice states, with the XML's signs. Dates are YYYY-MM-DD, and a missing value is None."""

    values: dict[str, Decimal | str | None]
    items: list[dict[str, Any]]  # description, quantity, unit_price, amount
    taxes: list[dict[str, Any]]  # rate (in percent), net, tax
    steps: dict[str, Decimal | None]  # the `STEPS`, which lead from the lines to the amount due and are in no schema


def read_einvoice(xml: bytes) -> EInvoice:
    """Returns what the invoice states, or raises `ValueError` with a clause that names the cause."""
    root = parse_tree(xml)
    root = root[-1] if root.tag == "StandardBusinessDocument" and len(root) else root  # Peppol's envelope
    syntax = lexicon(__package__, "syntaxes")[_syntax_name(root)]
    lines, taxes, terms = (
        [element for path in syntax[group] for element in root.iterfind(path)] for group in ("lines", "taxes", "terms")
    )
    head = Record(root, syntax["values"])
    date, currency = head.date("date"), head.text("currency")
    is_credit_note = root.tag == "CreditNote" or head.text("type") in CREDIT_NOTE_CODES
    values: dict[str, Decimal | str | None] = {
        "type": "credit_note" if is_credit_note else "invoice",
        "number": head.text("number"),
        "date": date,
        "due_date": head.date("due_date") or _final_due_date([Record(term, syntax["term"]) for term in terms], date),
        "order_number": next((text for text in head.texts("order_number") if text != NO_ORDER), None),
        "currency": currency,
        "seller": head.text("seller"),
        "buyer": head.text("buyer"),
        # Sweden and Norway put a phrase, such as "Godkänd för F-skatt", where a tax number belongs.
        "seller_tax_id": next((text for text in head.texts("seller_tax_id") if re.search(r"\d", text)), None),
        "iban": next(filter(None, map(_iban, head.texts("iban"))), None),
        **_totals(head, currency),
    }
    items = read_items([Record(line, syntax["line"]) for line in lines], head.number("line_total"))
    steps = {name: head.number(name) for name in STEPS}
    return EInvoice(values, items, _taxes([Record(tax, syntax["tax"], currency) for tax in taxes]), steps)


def _syntax_name(root: Element) -> str:
    is_early_zugferd = root.tag == "Invoice" and root.find("HeaderExchangedDocument") is not None
    if is_early_zugferd or root.tag in ("CrossIndustryInvoice", "CrossIndustryDocument"):
        return "cii"
    if root.tag in ("Invoice", "CreditNote"):
        return "ubl"
    raise ValueError("it is neither CII nor UBL")


def _totals(head: Record, currency: str | None) -> dict[str, Decimal | None]:
    """Returns the four totals. The total and the amount due follow from each other, by EN 16931's rule BR-CO-16."""
    net, total, amount_due, prepaid = map(head.number, ("net", "total", "amount_due", "prepaid_amount"))
    deducted = (prepaid or 0) - (head.number("rounding_amount") or 0)
    if total is None:
        if amount_due is None:
            raise ValueError("it has no total")
        total = amount_due + deducted
    if amount_due is None and prepaid is not None:
        amount_due = total - deducted
    stated = list(Record(head.element, head.paths, currency).numbers("tax"))
    tax = stated[0] if stated else None
    # Several tax totals may each be for one kind of tax, or be in two currencies that are not marked.
    if len(stated) > 1 and net is not None and total - net in (*stated, sum(stated)):
        tax = total - net
    return {"net": net, "tax": tax, "total": total, "amount_due": amount_due}


def _taxes(subtotals: list[Record]) -> list[dict[str, Any]]:
    rows = ({name: subtotal.number(name) for name in ("rate", "net", "tax")} for subtotal in subtotals)
    return [row for row in rows if row["net"] is not None or row["tax"] is not None]


def _final_due_date(terms: list[Record], issue_date: str | None) -> str | None:
    """Returns the latest due date of the payment terms, leaving out any that is only the last day of a discount."""
    dates = (date for term in terms if (date := term.date("due_date")) and _outlasts_discount(term, date, issue_date))
    return max(dates, default=None)


def _outlasts_discount(term: Record, due_date: str, issue_date: str | None) -> bool:
    """Returns whether the term has no discount, or says that its discount ends before its due date."""
    if not term.number("discount"):
        return True
    days = term.number("discount_days")
    start = term.date("discount_date") or (issue_date if days else None)
    return start is not None and _day_number(due_date) - _day_number(start) > (days or 0)


def _day_number(date: str) -> int:
    year, month, day = map(int, date.split("-"))
    return timegm((year, month, day, 0, 0, 0)) // SECONDS_PER_DAY


def _iban(account: str) -> str | None:
    """Returns the account without spaces, if it is an IBAN with the right check digits. UBL allows any account."""
    return compact_iban(account) if is_iban(account) else None
