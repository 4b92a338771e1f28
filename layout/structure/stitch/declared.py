"""Says what a file declares about a table: that it begins on its page, or goes on from the page before."""

from layout.page.declared import PARTS
from layout.result import Page, Table


def declared_part(table: Table, page: Page) -> str | None:
    """Returns which `Part` of a declared table is on a page, or None if the table was found and not declared."""
    boxes = [region.bbox for region in table.regions[-1:] if region.page == page.number]
    return next((grid.source for grid in page.proposals if grid.source in PARTS and grid.bbox in boxes), None)
