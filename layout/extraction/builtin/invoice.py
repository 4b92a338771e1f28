"""An invoice, a credit note or a receipt, from its pages."""

import re
from collections import Counter
from collections.abc import Callable
from decimal import Decimal

from layout.extraction.builtin import parties
from layout.extraction.builtin.codes import code_after
from layout.extraction.builtin.items import items_of
from layout.extraction.builtin.labels import labels_in, listed, words
from layout.extraction.builtin.reading import LabelPair, TextReading
from layout.extraction.builtin.totals import Amounts
from layout.extraction.builtin.values import Amount, Form, Text, first_flagging_conflicts, sum_of
from layout.extraction.document import TextSpan
from layout.text.dates import Date, find_dates

TOP = 30  # paragraphs and cells, among which a title is looked for
_TIME = re.compile(r"\b\d\d?:\d\d\b")


def invoice(reading: TextReading, is_receipt: bool) -> Form:
    tables = items_of(reading)
    rows = {row for lines in tables.values() for row, _ in lines}
    entries = [entry for lines in tables.values() for _, entry in lines]
    pairs = [pair for pair in reading.pairs("invoice") if pair.span.row not in rows]
    amounts = Amounts(reading, pairs)
    lines = sum_of(entry["amount"] for entry in entries) if entries else None
    net, tax, total = amounts.totals(lines)
    own = _own(reading, pairs)
    number, buyer = _number(own, is_receipt), parties.labelled(pairs, "buyer")
    due_date = _first(pairs, ["due_date"], reading.date_after)
    form = Form({}, "items", entries, list(tables))
    form.values = {
        "number": number,
        "date": _date(reading, own, number) or _unlabelled(reading, due_date, is_receipt),
        "due_date": due_date,
        "currency": reading.currency(pairs, total),
        "seller": parties.seller(reading, pairs, buyer, is_receipt),
        "buyer": buyer,
        "net": net,
        "tax": tax,
        "total": total,
    }
    for name in ("date", "total") if is_receipt else ("number", "date", "total"):
        if not form.values[name]:
            form.flag(name, "missing", f"No {name} was found.")
    if lines is not None and total:
        _check_lines(form, amounts, lines, net, tax, total)
    return form


def _check_lines(
    form: Form, amounts: Amounts, lines: Decimal, net: Amount | None, tax: Amount | None, total: Amount
) -> None:
    ends = [total.value, total.value - sum_of([tax]), *(one.value for one in amounts.every("net", "subtotal"))]
    terms = [sum_of([entry["amount"]]) for entry in form.entries]
    if not any(amounts.leads_to([-term for term in terms] if lines * end < 0 else terms, end) for end in ends):
        named = f"the net is {net.value}" if net else f"the total is {total.value}"
        form.flag("items", "does_not_add_up", f"The lines add up to {lines}, but {named}.")


def _first(pairs: list[LabelPair], roles: list[str], read: Callable[[LabelPair], Text | None]) -> Text | None:
    """By the best kind of label that has a value. A value beside its label beats one under it."""
    for role in roles:
        found = [((not one.is_sure, one.is_below), value) for one in pairs if one.role == role and (value := read(one))]
        if found:
            best = min(rank for rank, _ in found)
            return first_flagging_conflicts([value for rank, value in found if rank == best])
    return None


def _own(reading: TextReading, pairs: list[LabelPair]) -> list[LabelPair]:
    """Where a credit note has an invoice's number beside its own, that number and its date are what it corrects."""
    if not any(map(_is_credit_title, reading.spans[:TOP])):
        return pairs
    own = [one for one in pairs if one.role not in ("number", "title", "date") or not one.says("invoices")]
    names_one = _number([one for one in pairs if one.says("invoices")], False)
    return own if names_one and _number(own, False) else pairs


def _is_credit_title(spot: TextSpan) -> bool:
    return any(
        not label.start
        and label.role in ("title", "number")
        and listed("credit_notes") & {*words(spot.text[: label.end])}
        for label in labels_in(spot.text, "invoice")
    )


def _number(pairs: list[LabelPair], is_receipt: bool) -> Text | None:
    sure = [pair for pair in pairs if pair.role == "number" or (pair.is_sure and not _is_address(pair))]
    if number := _first(sure, ["number", "title", "document_number", "any_number"], code_after):
        return number
    number = next((code for pair in sure if pair.role == "sale_number" and (code := code_after(pair))), None)
    if number and not is_receipt:
        return number.doubted("other_label", "It is labelled as an order's or a sale's number, not an invoice's.")
    return number


def _is_address(pair: LabelPair) -> bool:
    """A house's number may stand under or beside a title, and after "No."."""
    following = words(pair.text.partition(" ")[2])[:1]
    is_worded = following and following[0] not in listed("dated") and following[0] not in ("date", "datum", "fecha")
    return pair.role in ("title", "any_number") and bool(is_worded) and bool(re.match(r"\d{1,5},? ", pair.text))


def _date(reading: TextReading, pairs: list[LabelPair], number: Text | None) -> Text | None:
    def after_number(pair: LabelPair) -> Text | None:
        """As in "Invoice 12 of 3 May 2021"."""
        date = next(find_dates(pair.text), None)
        between = words(pair.text[: date.start].replace(number.value if number else "", "")) if date else []
        is_its = date and number and number.value in pair.text[: date.start] and listed("dated").issuperset(between)
        return reading.read_date(date, pair.span) if date and is_its else None

    return (
        _first(pairs, ["date"], reading.date_after)
        or _first(pairs, ["number", "title"], after_number)
        or _first(pairs, ["any_date"], reading.date_after)
        or _first([pair for pair in pairs if not pair.is_below], ["title"], reading.date_after)
    )


def _unlabelled(reading: TextReading, due: Text | None, is_receipt: bool) -> Text | None:
    """The only date, or the only one with a time of day, as a till prints it."""
    dates = [_read(reading, date, spot, is_receipt) for spot in reading.spans for date in spot.dates]
    dates = [one for one in dates if not due or one.value != due.value]
    timed = [one for one in dates if one.span and any(_TIME.search(s.text) for s in one.span.row.cells.values())]
    counts = Counter(one.value for one in timed or dates)
    return first_flagging_conflicts(sorted(timed or dates, key=lambda one: -counts[one.value]))


def _read(reading: TextReading, date: Date, spot: TextSpan, is_receipt: bool) -> Text:
    """A receipt's only date is its own, whatever it is called. An invoice's may be its order's."""
    left = spot.row.cells.get(spot.col - 1)
    before = words(spot.text[: date.start] or (left.text if left else ""))[-2:]
    found = reading.read_date(date, spot)
    if is_receipt or (listed("qualifiers") | listed("invoices")).isdisjoint(w.removesuffix("datum") for w in before):
        return found
    return found.doubted("other_label", "It is labelled as the date of something else, such as an order.")
