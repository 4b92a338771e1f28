"""Puts the values of the XML invoice in a PDF in place of the page's. Where the two disagree, both are offered."""

from collections.abc import Mapping, Sequence
from decimal import Decimal
from typing import Any

from layout.extraction.builtin.candidates.arithmetic import MAX_RATE
from layout.extraction.builtin.choice import Choice, Fault, Option, Record, Rows, key_of
from layout.extraction.builtin.confidence import MAX_WITH_FAULT
from layout.extraction.builtin.page.tokens import Token
from layout.extraction.builtin.reading import Reading
from layout.extraction.builtin.totals import ROUNDING
from layout.extraction.einvoice.reader import EInvoice, read_einvoice
from layout.page.declared import declares_tables
from layout.result import Flag

COMPARED = ("number", "date", "due_date", "currency", "iban", "net", "tax", "total", "amount_due")
SIGNED = ("net", "tax", "total", "amount_due", "amount")
ALWAYS_PRINTED = ("number", "total")
SURE = 0.9  # the confidence from which the page's value counts against one that is printed too
STATED = 0.99  # the confidence in a value of the XML that the page does not contradict


def apply_attached(record: Record, xml: bytes, reading: Reading) -> list[Flag]:
    """Changes the record, and returns a flag if the XML cannot be read.

    Pages that declare their tables were drawn from this XML, so they have nothing to add to it or to dispute.
    """
    is_drawn = declares_tables(reading.result.pages)
    try:
        attached = read_einvoice(xml) if is_drawn else _signed_as(read_einvoice(xml), record["total"])
    except ValueError as error:
        detail = f"The PDF carries an XML invoice that cannot be read, so the values are the page's: {error}."
        return [Flag(pointer="", code="bad_attachment", detail=detail)]
    for name, value in attached.values.items():
        if isinstance(own := record[name], Choice) and is_drawn:
            record[name] = _drawn_value(value, own, reading)
        elif value is not None and isinstance(own, Choice):
            record[name] = _value(name, value, own, reading)
    for name, key, rows in (("items", "amount", attached.items), ("taxes", "tax", attached.taxes)):
        if isinstance(own := record[name], Rows) and is_drawn:
            record[name] = Rows(_rows(rows, own, key, reading).rows, 1, confidence=STATED)
        elif isinstance(own, Rows) and any(row[key] is not None for row in rows):
            record[name] = _rows(rows, own, key, reading)
    net, tax, total = (choice for name in ("net", "tax", "total") if isinstance(choice := record[name], Choice))
    is_stated = all(attached.values[name] is not None for name in ("net", "tax", "total"))
    if is_stated and not total.fault and abs(net.value + tax.value - total.value) * 100 > ROUNDING:
        told = f"The net of {net.value} and the tax of {tax.value} do not make the total, {total.value}."
        total.fault, total.confidence = Fault("does_not_add_up", told), MAX_WITH_FAULT
    return []


def _signed_as(attached: EInvoice, printed: Choice | Rows) -> EInvoice:
    """Returns the XML invoice, with its amounts negated if it is a credit note that the page prints with minuses."""
    total, shown = attached.values["total"], printed.value if isinstance(printed, Choice) else None
    if attached.values["type"] != "credit_note" or not isinstance(total, Decimal) or total * (shown or 0) >= 0:
        return attached

    def turned(values: Mapping[str, Any]) -> dict[str, Any]:
        return {name: 0 - value if name in SIGNED and value else value for name, value in values.items()}

    items, taxes = (list(map(turned, rows)) for rows in (attached.items, attached.taxes))
    return attached._replace(values=turned(attached.values), items=items, taxes=taxes)


def _value(name: str, value: Decimal | str, page: Choice, reading: Reading) -> Choice:
    if key_of(page.value) == key_of(value):
        return Choice([Option(value, 1, page.token)], confidence=1)
    if _is_reviewed(page) and (name not in SIGNED or not _showing(value, reading)):  # or the page's is another figure
        return page
    place = _showing(value, reading)
    found = Choice([Option(value, 1, place)], confidence=STATED)
    is_value = page.value is not None and (name != "currency" or (page.value.isalpha() and page.value.isupper()))
    is_credit = name == "type" and "credit_note" in (value, page.value) and page.confidence > SURE
    if is_credit or (name in COMPARED and is_value and page.confidence > (SURE if place else 1 - SURE)):
        found.fault = Fault("attachment_differs", f"The attached invoice has {value}, and the page {page.value}.")
    elif name in ALWAYS_PRINTED and not place and len(reading.result.pages) == reading.result.file.page_count:
        found.fault = Fault("attachment_differs", f"The attached invoice's {value} is not on the page.")
    found.options.append(page.options[0]._replace(chance=page.confidence))
    found.confidence = MAX_WITH_FAULT if found.fault else STATED
    return found


def _drawn_value(value: Decimal | str | None, page: Choice, reading: Reading) -> Choice:
    if _is_reviewed(page):
        return page
    place = page.token if value is None or key_of(page.value) == key_of(value) else _showing(value, reading)
    return Choice([Option(value, 1, place)], confidence=1)


def _showing(value: Decimal | str, reading: Reading) -> Token[Any] | None:
    """Returns a place at which a value is printed."""
    if isinstance(value, Decimal):
        return next((figure for figure in reading.amounts if abs(figure.value) == abs(value)), None)
    key = str(key_of(value))
    dates = (day for day in reading.dates if value in day.readings.values())
    segments = (segment for segment in reading.outer_segments if key and key in str(key_of(segment.text)))
    return next(dates, None) or next((Token(one, 0, len(one.text), one.text) for one in segments), None)


def _rows(attached: Sequence[Mapping[str, Any]], page: Rows, key: str, reading: Reading) -> Rows:
    """Returns the XML's rows, with the page's as their alternative if it shows other amounts. No row is of both."""
    shown = [choice.value for row in page.rows if isinstance(choice := row[key], Choice)]
    is_paired = len(shown) == len(attached)
    if not is_paired and any(map(_has_review, page.rows)):
        return page
    rows: list[Record] = []
    for number, values in enumerate(attached):
        own = page.rows[number] if is_paired else {}
        rows.append(own if _has_review(own) else {name: _cited(value, own.get(name)) for name, value in values.items()})
    found = Rows(rows, 1, confidence=STATED)
    stated = [choice.value for row in rows if isinstance(choice := row[key], Choice) and choice.value]
    if stated != (shown := list(filter(None, shown))):
        found.other_rows = page.rows
        if shown and _contradicts(page, shown, stated, reading):
            found.fault = Fault("attachment_differs", "The attached invoice has other amounts here than the page.")
            found.confidence = MAX_WITH_FAULT
    return found


def _contradicts(page: Rows, shown: Sequence[Decimal], stated: Sequence[Decimal], reading: Reading) -> bool:
    """Returns whether the page's rows speak against the XML's. They do not if they are the same rows with tax."""
    printed = {abs(figure.value) for figure in reading.figures}
    is_gross = sum(stated) and 1 < sum(shown) / sum(stated) <= 1 + MAX_RATE / 100
    if is_gross and page.evidence.get("adds_up") and not printed.intersection(map(abs, stated)):
        return False
    return (len(shown) == len(stated) and page.confidence > SURE) or not printed.issuperset(map(abs, stated))


def _cited(value: Decimal | str | None, page: Choice | Rows | None) -> Choice:
    is_same = isinstance(page, Choice) and key_of(page.value) == key_of(value)
    return Choice([Option(value, 1, page.token if isinstance(page, Choice) and is_same else None)], confidence=STATED)


def _is_reviewed(choice: Choice | Rows) -> bool:
    return isinstance(choice, Choice) and choice.token is not None and choice.token.segment.source.source == "reviewer"


def _has_review(row: Record) -> bool:
    return any(map(_is_reviewed, row.values()))
