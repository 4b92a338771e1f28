"""Reads a page from its text layer and OCR alone, with no vision model."""

from collections.abc import Callable, Sequence

from layout.answers.matching.ledger import Ledger
from layout.answers.matching.page_text import fill_from_page
from layout.page.rendered import RenderedPage
from layout.page.zones import Zone
from layout.result import PageResult
from layout.structure.report.page import page_result


def native_page_result(
    rendered: RenderedPage, number: int, find_zones: Callable[[RenderedPage], Sequence[Zone]]
) -> PageResult:
    ledger = Ledger(rendered, corrects=True)
    fill_from_page(ledger, find_zones(rendered) if rendered.words or rendered.pictures else ())
    return page_result(ledger, number, [], "illegible")
