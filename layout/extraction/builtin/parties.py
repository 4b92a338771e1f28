"""The names of an invoice's seller and buyer."""

import re

from layout.extraction.builtin.labels import labels_in, listed, words
from layout.extraction.builtin.reading import LabelPair, TextReading
from layout.extraction.builtin.values import Found, Text

MOST_WORDS = 6
LETTERHEAD = 3  # paragraphs at the top of a receipt
_END = re.compile(r"\n| [-–|·•] |,? (?=\d)| \S+:")


def labelled(pairs: list[LabelPair], role: str) -> Text | None:
    names = (
        (_name(pair.text), pair.span) for pair in pairs if pair.role == role and pair.is_sure and not _is_heading(pair)
    )
    return next((Found(name, spot) for name, spot in names if name), None)


def seller(reading: TextReading, pairs: list[LabelPair], buyer: Text | None, is_receipt: bool) -> Text | None:
    """With no label, the one company beside the buyer that opens a paragraph, or the shop at a receipt's top."""
    if named := labelled(pairs, "seller"):
        return named
    others = _names_other_than(buyer, reading)
    companies = [one for one in others if _is_company(one.value.split()[-1]) and " " in one.value]
    if len({tuple(words(one.value)) for one in companies}) == 1 and (buyer or _opens(reading, companies[0])):
        return companies[0]
    return _in_letterhead(reading, others) if is_receipt else None


def _opens(reading: TextReading, name: Text) -> bool:
    """Returns whether a name is in the document's first text, or in the first after the words in its logo."""
    in_logos = {element.bbox for page in reading.result.pages[:1] for element in page.elements if element.picture}
    first = next((span for span in reading.spans if span.region.bbox not in in_logos), None)
    return name.span in (*reading.spans[:1], first)


def _names_other_than(buyer: Text | None, reading: TextReading) -> list[Text]:
    names = [Found(name, spot) for spot in reading.spans if not spot.row.grid and (name := _name(spot.text))]
    return [one for one in names if not buyer or words(one.value)[:2] != words(buyer.value)[:2]]


def _in_letterhead(reading: TextReading, names: list[Text]) -> Text | None:
    top = [one.bbox for page in reading.result.pages[:1] for one in page.elements[:LETTERHEAD] if one.kind == "heading"]
    return next((one for one in names if one.span and one.span.region.bbox in top), None)


def _is_heading(pair: LabelPair) -> bool:
    return pair.span.row.is_header and not pair.is_below


def _name(text: str) -> str | None:
    """What comes before an address, as far as a company's legal form."""
    parts = _END.split(text.strip(), maxsplit=1)[0].split()
    parts = parts[: next((n + 1 for n, part in enumerate(parts) if n and _is_company(part)), None)]
    name = " ".join(parts).strip(",")
    is_label = any(label.start == 0 for label in labels_in(name, "invoice"))
    return (
        name
        if 0 < len(parts) <= MOST_WORDS and name[:1].isupper() and not re.search(r"\d|[:@!*]", name) and not is_label
        else None
    )


def _is_company(word: str) -> bool:
    return "".join(words(word)) in listed("companies")
