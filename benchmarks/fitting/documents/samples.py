"""Documents as the models see them, and the bundles that are drawn from them."""

import random
import re
from collections.abc import Iterator, Sequence
from pathlib import Path
from typing import NamedTuple

from benchmarks.fitting.documents.pages import pages_of
from benchmarks.fitting.documents.sources import Source
from layout.documents.profile import Profile, page_lines, profile_of
from layout.extraction.builtin.page.lines import Line

CHANGING = frozenset({
    "invoice_number", "document_number", "sale_number", "order_number", "invoice_title", "receipt_title", "date",
    "issue_date", "due_date", "sale_date", "statement_date", "period", "delivery_date",
})  # fmt: skip
OTHER_TITLES = ("Quotation", "Quote", "Estimate", "Purchase Order", "Order Confirmation", "Angebot", "Devis")
_INVOICE = re.compile(r"(?i)(tax )?(invoice|rechnung|fa[ckt]+ur[ae]?|factuur)|\binv\b")
_FIGURE = re.compile(r"\d[\d.,/:-]*\d\d")


class Sample(NamedTuple):
    source: Source
    pages: list[Profile]
    sibling: list[Profile]  # another document of its issuer: the same, with other dates, numbers and amounts


def sample_of(source: Source, cache: Path) -> Sample:
    read = [(part.page, lines) for part in pages_of(source.path, cache) if (lines := page_lines(part))]
    pages = [profile_of(*page) for page in read]
    _change_figures([line for _, lines in read for line in lines])
    return Sample(source, pages, [profile_of(*page) for page in read])


def retitled(source: Source, cache: Path) -> Sample | None:
    """Returns an invoice's first page as that of a quotation, an order or the like, if it says what it is."""
    part, title = pages_of(source.path, cache)[0], random.Random(source.path.name).choice(OTHER_TITLES)
    lines, count = page_lines(part), 0
    for line in lines:
        for segment in line.segments:
            segment.text, found = _INVOICE.subn(title, segment.text)
            count += found
            _forget(segment, "labels", "classes", "letters")
        _forget(line, "classes")
    page = profile_of(part.page, lines)
    is_retitled = count and page.features.get("head:other_title:False")
    return Sample(source._replace(kind="other"), [page], []) if is_retitled else None


def _forget(holder: object, *cached: str) -> None:
    for name in cached:
        vars(holder).pop(name, None)


def _change_figures(lines: Sequence[Line]) -> None:
    """Changes each amount and date and each of the document's own numbers, wherever it stands."""
    segments, changing = [segment for line in lines for segment in line.segments], set()
    for segment in segments:
        is_labelled = any(one and one.classes & CHANGING for one in (segment, segment.left, segment.above))
        changing |= {one for one in _FIGURE.findall(segment.text) if is_labelled or re.search(r"[.,/:]", one)}

    def changed(figure: re.Match) -> str:
        return figure[0][:-1] + str((int(figure[0][-1]) + 3) % 10) if figure[0] in changing else figure[0]

    for segment in segments:
        segment.text = _FIGURE.sub(changed, segment.text)


def as_scanned(page: Profile) -> Profile:
    """Returns the page as far as a scanner that gives all pages one size and a slight shift would leave it."""
    own = page.measures
    scale, shift = 600 / own["width"], random.gauss(0, 4)
    measures = {"width": 600, "height": 800, "scanned": 1, "type": own["type"] * scale * random.uniform(0.92, 1.08)}
    return page._replace(measures=measures | {side: own[side] * scale + shift for side in ("left", "right")})


def bundles(samples: Sequence[Sample], count: int, seed: int, of_one_issuer: float = 0.25) -> Iterator[list[Sample]]:
    """Yields bundles of four documents. After one that has others of its issuer, one of those may follow."""
    chance = random.Random(seed)
    for _ in range(count):
        drawn = [chance.choice(samples)]
        while len(drawn) < 4:
            others = [one for one in samples if all(one is not own for own in drawn)]
            same = [one for one in others if one.source.issuer == drawn[-1].source.issuer]
            drawn.append(chance.choice(same if same and chance.random() < of_one_issuer else others))
        yield drawn
