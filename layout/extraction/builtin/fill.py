"""Fills the schema of an invoice, a receipt or a bank statement from a result. It needs no language model."""

from collections.abc import Callable, Iterator

from pydantic import JsonValue

from layout.extraction.builtin.attached import apply_attached
from layout.extraction.builtin.choice import Record
from layout.extraction.builtin.confidence import set_confidence
from layout.extraction.builtin.invoice import invoice
from layout.extraction.builtin.reading import Reading
from layout.extraction.builtin.scoring import Scorer
from layout.extraction.builtin.statement import statement
from layout.extraction.builtin.taught import Taught
from layout.extraction.builtin.writing import extraction_of
from layout.extraction.corrections import STALE
from layout.result import Extraction, Flag, Result

MIN_CONFIDENCE = 0.75  # the lowest at which cross-validation finds under 3% of the documents complete and wrong
MIN_COVERAGE = 0.8  # of a page, under which any value may be in what was not read


def fill_builtin(
    result: Result,
    name: str,
    attachment: bytes | None,
    min_confidence: float | None = None,
    by_model: Extraction | None = None,
    teacher: Callable[[Reading], Taught] | None = None,
) -> Extraction:
    """Returns the named schema, filled from the result of one document.

    `attachment` is the XML invoice that the PDF carries, and `by_model` is a language model's reading. `teacher`
    returns the values that examples point to.
    """
    reading = Reading(result, name, Scorer(), _suggested(by_model))
    if teacher:
        reading.taught = teacher(reading)
    record, flags = choose(reading), list(unread_pages(result))
    if attachment and not reading.is_statement:
        flags += apply_attached(record, attachment, reading)
    threshold = MIN_CONFIDENCE if min_confidence is None else min_confidence
    return extraction_of(record, name, flags, threshold)


def choose(reading: Reading) -> Record:
    """Returns the values that a document's pages show, each with its confidence."""
    record = statement(reading) if reading.is_statement else invoice(reading)
    set_confidence(record, reading)
    reading.taught.vouch(record)
    return record


def _suggested(by_model: Extraction | None) -> dict[str, JsonValue]:
    """Returns the language model's values, but for those whose text has since been corrected."""
    if not by_model or not isinstance(by_model.data, dict):
        return {}
    stale = {flag.pointer.split("/")[1] for flag in by_model.flags if flag.code == STALE and flag.pointer}
    return {name: value for name, value in by_model.data.items() if name not in stale}


def unread_pages(result: Result) -> Iterator[Flag]:
    for page in result.pages:
        if page.status == "failed" or (page.unread and page.coverage < MIN_COVERAGE):
            detail = f"Page {page.number} was not read completely. Check it for missing values."
            yield Flag(pointer="", code="page_unread", detail=detail)
