"""The status of the data in all of a file's documents. The command line imports it before it loads NumPy."""

from layout.extraction.builtin.names import AUTO
from layout.result import Result


def data_status(result: Result) -> str | None:
    """Returns the status of all a result's data together, or None if it has none."""
    extractions = [document.extraction for document in result.documents]
    if result.engine.options.get("schema") != AUTO or not any(extractions):
        extractions.append(result.extraction)
    statuses = {extraction.status for extraction in extractions if extraction}
    if len(statuses) > 1 or (statuses == {"complete"} and may_lack_data(result)):
        return "partial"
    return next(iter(statuses), None)


def may_lack_data(result: Result) -> bool:
    """Returns whether a document that was not filled may be, or be part of, one that has a schema."""
    return any(document.flags and not document.extraction for document in result.documents)
