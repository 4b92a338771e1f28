"""A document's status, and whether it needs review."""

from layout.result import Doubt, Extraction, Page, Result, Review, Status, Table
from layout.storage.packed import disputed


def with_extraction(result: Result, extraction: Extraction) -> Result:
    review = result.review.model_copy(update={"needed": result.review.needed or extraction.status != "complete"})
    return result.model_copy(update={"extraction": extraction, "review": review})


def review_of(pages: list[Page], tables: list[Table], doubts: list[Doubt]) -> Review:
    disputes = sum(1 for table in tables for _ in disputed(table.cells))
    return Review(
        needed=status_of(pages) in ("partial", "failed") or disputes > 0 or bool(doubts),
        unread_regions=sum(len(page.unread) for page in pages),
        disputed_cells=disputes,
        doubts=len(doubts),
    )


def status_of(pages: list[Page]) -> Status:
    statuses = {page.status for page in pages}
    if statuses == {"failed"}:
        return "failed"
    if statuses & {"partial", "failed"}:
        return "partial"
    return "recovered" if "recovered" in statuses else "clean"
