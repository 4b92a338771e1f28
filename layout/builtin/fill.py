"""A result to an invoice, a receipt or a bank statement, with no model."""

from layout.builtin.attached import with_attached
from layout.builtin.found import extraction_of
from layout.builtin.invoice import invoice
from layout.builtin.reading import Reading
from layout.builtin.statement import statement
from layout.document.assemble import with_extraction
from layout.extraction.counting import unread_pages
from layout.result import Result


def filled(result: Result, name: str, attachment: bytes | None) -> Result:
    """`attachment` is the XML invoice that the PDF carries. An extraction that the result has is replaced."""
    reading = Reading(result)
    if name == "bank_statement":
        form = statement(reading)
    else:
        form = invoice(reading, is_receipt=name == "receipt")
        if attachment:
            form = with_attached(form, attachment, reading)
    form.flags += unread_pages(result.pages, [region for grid in form.grids for region in grid.regions])
    review = result.review
    if result.extraction:  # which may be all that called for a review
        is_needed = result.status in ("partial", "failed") or review.disputed_cells or review.doubts
        result = result.model_copy(update={"review": review.model_copy(update={"needed": bool(is_needed)})})
    return with_extraction(result, extraction_of(form, name))
