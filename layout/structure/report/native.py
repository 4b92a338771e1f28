"""Reads a page from its text layer and OCR alone, with no vision model."""

from collections.abc import Callable, Sequence

from layout.answers.matching.ledger import Ledger
from layout.answers.matching.page_text import fill_from_page
from layout.page.rendered import RenderedPage
from layout.page.zones import Zone
from layout.result import PageResult
from layout.structure.report.page import page_result
from layout.zoning.zones import own_zones


def native_page_result(
    rendered: RenderedPage, number: int, find_zones: Callable[[RenderedPage], Sequence[Zone]]
) -> PageResult:
    """Reads a page with our own layout model. `find_zones` is the large one, and is asked only if a table is in doubt."""
    result = result_with_zones(rendered, number, own_zones(rendered))
    if any(doubt.kind == "structure" for doubt in result.doubts) and (zones := find_zones(rendered)):
        return result_with_zones(rendered, number, zones)
    return result


def result_with_zones(rendered: RenderedPage, number: int, zones: Sequence[Zone]) -> PageResult:
    ledger = Ledger(rendered, corrects=True)
    fill_from_page(ledger, zones)
    return page_result(ledger, number, [], "illegible")
