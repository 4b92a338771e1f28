"""A page's result from its text layer and OCR alone."""

from collections.abc import Callable, Sequence

from layout.matching.fallback_text import take_the_rest
from layout.matching.ledger import Ledger
from layout.page.rendered import RenderedPage
from layout.page.zones import Zone
from layout.report.page import report
from layout.result import PageResult


def natively(rendered: RenderedPage, number: int, find_zones: Callable[[RenderedPage], Sequence[Zone]]) -> PageResult:
    ledger = Ledger(rendered, corrects=True)
    take_the_rest(ledger, find_zones(rendered) if rendered.words or rendered.pictures else ())
    return report(ledger, number, [], "illegible")
