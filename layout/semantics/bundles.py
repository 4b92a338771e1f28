"""Takes a result apart into one for each of its documents, and puts those together again."""

from collections.abc import Sequence

from layout.result import Result


def split_by_document(result: Result) -> list[Result]:
    """Returns a result for each document, with its pages and its extraction. With no documents, it is the only one."""
    if not result.documents:
        return [result]
    empty = ("pages", "tables", "doubts", "accepted_doubts", "fields", "documents")
    parts = [
        result.model_copy(update={name: [] for name in empty} | {"extraction": document.extraction})
        for document in result.documents
    ]
    owners = {page: part for part, document in zip(parts, result.documents, strict=True) for page in document.pages}
    for page in result.pages:
        owners[page.number].pages.append(page)
    for table in result.tables:
        owners[table.regions[0].page].tables.append(table)
    for name in ("doubts", "accepted_doubts", "fields"):
        for item in getattr(result, name):
            getattr(owners[item.page], name).append(item)
    return parts


def with_parts(result: Result, parts: Sequence[Result]) -> Result:
    """Returns the result with the tables, doubts and fields of its parts, and with the first one's locale."""
    lists = {name: [item for part in parts for item in getattr(part, name)] for name in ("tables", "doubts", "fields")}
    return result.model_copy(update=lists | {"locale": parts[0].locale})
