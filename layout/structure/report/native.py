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
MIN_RULED_SCORE = 0.95  # of a chosen table's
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
    """Returns whether a page has a doubt about a table, one of low confidence, or one with a close rival."""
    proposals = result.page.proposals
    rivals = (_is_close_rival(other, own) for own in proposals if own.chosen for other in proposals)
    is_doubted = any(doubt.kind == "structure" for doubt in result.doubts)
    return is_doubted or any((table.confidence or 0) < SURE for table in result.tables) or any(rivals)


def _is_close_rival(other: Proposal, chosen: Proposal) -> bool:
    """Returns whether a grid suggests that the chosen table is two side by side, or is cut against its ruled lines."""
    inner, outer = Box(*other.bbox), Box(*chosen.bbox)
    is_half = inner.width < MAX_PART_WIDTH * outer.width and other.score > MIN_PART_SCORE * chosen.score
    is_ruled = other.source == "rules" != chosen.source and other.score > MIN_RULED_SCORE * chosen.score
    differs = (len(other.rows), len(other.columns)) != (len(chosen.rows), len(chosen.columns))
    return outer.contains_centre(inner) and (is_half or (is_ruled and differs))
