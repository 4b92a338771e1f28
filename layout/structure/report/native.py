"""Reads a page from its text layer and OCR alone, with no vision model."""

from collections.abc import Callable, Sequence

from layout.answers.matching.ledger import Ledger
from layout.answers.matching.page_text import fill_from_page
from layout.boxes import Box
from layout.page.rendered import RenderedPage
from layout.page.zones import Zone
from layout.result import PageResult, Proposal
from layout.structure.report.page import page_result
from layout.zoning.zones import own_zones

SURE = 0.6  # a table's confidence
MAX_PART_WIDTH, MIN_PART_SCORE = 0.7, 0.8  # of a chosen table's, for a grid inside it to be a table of its own


def native_page_result(
    rendered: RenderedPage, number: int, find_zones: Callable[[RenderedPage], Sequence[Zone]]
) -> PageResult:
    """Reads a page with our own layout model. `find_zones` is the large one, which is asked if a table is unsure."""
    result = result_with_zones(rendered, number, own_zones(rendered))
    if is_unsure(result) and (zones := find_zones(rendered)):
        return result_with_zones(rendered, number, zones)
    return result


def result_with_zones(rendered: RenderedPage, number: int, zones: Sequence[Zone]) -> PageResult:
    ledger = Ledger(rendered, corrects=True)
    fill_from_page(ledger, zones)
    return page_result(ledger, number, [], "illegible")


def is_unsure(result: PageResult) -> bool:
    """Returns whether a page has a doubt about a table, one of low confidence, or one that may be two abreast."""
    proposals = result.page.proposals
    halves = (_may_be_half(other, own) for own in proposals if own.chosen for other in proposals)
    is_doubted = any(doubt.kind == "structure" for doubt in result.doubts)
    return is_doubted or any((table.confidence or 0) < SURE for table in result.tables) or any(halves)


def _may_be_half(part: Proposal, whole: Proposal) -> bool:
    inner, outer = Box(*part.bbox), Box(*whole.bbox)
    is_narrow = inner.width < MAX_PART_WIDTH * outer.width and outer.contains_centre(inner)
    return is_narrow and part.score > MIN_PART_SCORE * whole.score
