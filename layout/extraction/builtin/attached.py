"""The XML invoice in a PDF: Factur-X, ZUGFeRD 1 and 2, or UBL. Its values count, and the page is held against them."""

import re
from collections.abc import Iterator
from dataclasses import replace
from decimal import Decimal
from typing import Any
from xml.etree.ElementTree import Element, ParseError

from defusedxml.ElementTree import fromstring

from layout.extraction.builtin.names import MAX_ATTACHED_BYTES
from layout.extraction.builtin.reading import TextReading
from layout.extraction.builtin.values import Amount, Entry, Form, Found, Text, sum_of
from layout.extraction.document import TextSpan
from layout.result import Flag
from layout.text.dates import parse_date
from layout.text.lexicon import lexicon

AMOUNTS = ("net", "tax", "total", "quantity", "unit_price", "amount")
COMPARED = ("number", "date", "due_date", "net", "tax", "total")
CREDIT_NOTES = ("381", "261", "396")  # type codes, whose amounts have no minus


def with_attached(page: Form, xml: bytes, reading: TextReading) -> Form:
    try:
        values, entries, is_credit = _read(xml)
    except ValueError as error:
        detail = f"The PDF carries an XML invoice that cannot be read, so the values are the page's: {error}."
        return replace(page, flags=[*page.flags, Flag(pointer="", code="bad_attachment", detail=detail)])
    if _keeps_its_lines(page, entries):
        entries = []
    if is_credit:
        _sign_as_printed(values, entries, page)
    merged = {name: _held(name, values[name], own, reading) for name, own in page.values.items()}
    flags = [
        flag for flag in page.flags if not values.get(flag.pointer[1:]) and not (entries and flag.pointer == "/items")
    ]
    if not entries:
        return replace(page, values=merged, flags=flags)
    form = Form(merged, "items", entries, flags=flags)
    lines = zip(entries, page.entries, strict=True) if len(entries) == len(page.entries) else ()
    for entry, own in lines:
        entry |= {name: _cited(one, own[name]) for name, one in entry.items()}
    _flag_unprinted(form, _shown(form, page, reading))
    return form


def _keeps_its_lines(page: Form, attached: list[Entry]) -> bool:
    """The smallest profiles have none, and a reviewer's line cannot be matched to one of a different count."""
    if not any(entry["amount"] for entry in attached):
        return bool(page.entries)
    return len(attached) != len(page.entries) and any(_is_reviewed(v) for one in page.entries for v in one.values())


def _is_reviewed(found: Amount | Text | None) -> bool:
    return bool(found and found.span and found.span.is_reviewed)


def _shown(form: Form, page: Form, reading: TextReading) -> set[Decimal]:
    """The page's lines, where they match the attachment's in count and make its net. Or else any of its figures."""
    lines, net = [one for entry in page.entries if (one := entry["amount"])], form.values["net"]
    if net and len(lines) == len(form.entries) and sum_of(lines) == net.value:
        return {abs(Decimal(one.value)) for one in lines}
    return {abs(value) for spot in reading.spans for one in spot.numbers for value in one.readings.values()}


def _sign_as_printed(values: Entry, entries: list[Entry], page: Form) -> None:
    """A credit note's XML has positive amounts, where its page may print negative ones."""
    total, printed = values["total"], page.values["total"]
    if total and printed and Decimal(total.value) * Decimal(printed.value) < 0:
        for entry, name in [*((values, n) for n in AMOUNTS[:3]), *((entry, "amount") for entry in entries)]:
            entry[name] = Found(-Decimal(one.value), None) if (one := entry[name]) else None


def _flag_unprinted(form: Form, shown: set[Decimal]) -> None:
    entries = form.entries
    are_net = any(amount.span for entry in entries if (amount := entry["amount"]))  # a page may print them with tax
    for n, entry in enumerate(entries if are_net else ()):
        if (amount := entry["amount"]) and abs(Decimal(amount.value)) not in shown:
            form.flag(
                f"items/{n}/amount", "attachment_differs", f"No line of the page has the attached {amount.value}."
            )


def _held(name: str, attached: Any, own: Any, reading: TextReading) -> Amount | Text | None:
    found: Amount | Text | None = _cited(attached, own) if attached else own
    if not attached or not found or found.span:
        return found
    if own and name in COMPARED and not own.doubts:
        return found.doubted("attachment_differs", f"The attached invoice has {found.value}, and the page {own.value}.")
    if spot := next(_showing(found, reading), None):
        return Found(attached.value, spot)
    is_other_currency = name == "currency" and own and own.value.isalpha()
    if is_other_currency or (name in COMPARED and own):
        return found.doubted("attachment_differs", f"The attached invoice has {found.value}, and the page {own.value}.")
    if name in ("number", "total") and _is_whole(reading):
        return found.doubted("attachment_differs", f"The attached invoice's {found.value} is not on the page.")
    return found


def _cited(attached: Any, own: Any) -> Any:
    if _is_reviewed(own):
        return own
    if not attached or not own:
        return attached
    one, other = (re.sub(r"\W", "", v).lower() if isinstance(v, str) else v for v in (attached.value, own.value))
    return Found(attached.value, own.span) if one == other else attached


def _showing(found: Amount | Text, reading: TextReading) -> Iterator[TextSpan]:
    for spot in reading.spans:
        if isinstance(found.value, Decimal):
            is_shown = any(found.value in one.readings.values() for one in spot.numbers)
        else:
            is_date = any(found.value in one.readings.values() for one in spot.dates)
            is_shown = is_date or found.value.lower() in " ".join(spot.text.lower().split())
        if is_shown:
            yield spot


def _is_whole(reading: TextReading) -> bool:
    return len(reading.result.pages) == reading.result.file.page_count


def _read(xml: bytes) -> tuple[Entry, list[Entry], bool]:
    """Raises `ValueError`."""
    if len(xml) > MAX_ATTACHED_BYTES:
        raise ValueError(f"it has more than {MAX_ATTACHED_BYTES:,} bytes")
    try:
        root = fromstring(xml, forbid_dtd=True)
    except (ParseError, LookupError) as error:
        raise ValueError(f"it is not well-formed XML ({error})") from None
    except ValueError:
        raise ValueError("it has a document type, or an encoding that is not supported") from None
    for element in root.iter():
        element.tag = element.tag.rpartition("}")[2]
    paths = next((one for one in lexicon(__package__, "syntaxes").values() if root.tag in one["roots"]), None)
    if not paths:
        raise ValueError("it is neither CII nor UBL")
    values = _entry(root, paths["values"])
    if not values["total"]:
        raise ValueError("it has no total")
    entries = [_entry(line, paths["item"]) for path in paths["lines"] for line in root.iterfind(path)]
    is_credit = root.tag == "CreditNote" or any(root.findtext(path) in CREDIT_NOTES for path in paths["type"])
    return values, entries, is_credit


def _entry(element: Element, paths: dict[str, list[str]]) -> Entry:
    texts = {name: (" ".join(element.findtext(path, "").split()) for path in some) for name, some in paths.items()}
    return {name: _value(name, next(filter(None, some), "")) for name, some in texts.items()}


def _value(name: str, text: str) -> Amount | Text | None:
    if not text:
        return None
    if name in AMOUNTS:
        if not re.fullmatch(r"[-+]?(?:\d{1,15}(?:\.\d{0,15})?|\.\d{1,15})", text):
            raise ValueError(f"its {name} is no number")
        return Found(Decimal(text), None)
    if name.endswith("date"):
        if not (date := parse_date(re.sub(r"^(\d{4})-?(\d\d)-?(\d\d).*", r"\1-\2-\3", text))) or date.is_ambiguous:
            raise ValueError(f"its {name} is no date")
        return Found(next(iter(date.readings.values())), None)
    return Found(text, None)
