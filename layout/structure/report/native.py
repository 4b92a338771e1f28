"""Reads a page from its text layer and OCR alone, with no vision model."""

from collections.abc import Callable, Sequence

from layout.answers.matching.ledger import Ledger
from layout.answers.matching.page_text import take_the_rest
from layout.page.rendered import RenderedPage
from layout.page.zones import Zone
from layout.result import PageResult
from layout.structure.report.page import report


def natively(rendered: RenderedPage, number: int, find_zones: Callable[[RenderedPage], Sequence[Zone]]) -> PageResult:
    ledger = Ledger(rendered, corrects=True)
    take_the_rest(ledger, find_zones(rendered) if rendered.words or rendered.pictures else ())
    return report(ledger, number, [], "illegible")
