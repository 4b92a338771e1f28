"""A file's documents as the exports tell of them, whether or not the result lists any."""

from collections.abc import Iterator
from typing import NamedTuple

from layout.exports.presentation import page_ranges
from layout.result import Document, DocumentKind, Extraction, Result

DUPLICATE_OF = "Duplicate of"  # the heading of the mark


class ShownDocument(NamedTuple):
    """One of a result's `documents`, or the whole file if it has none. People count documents from 1."""

    number: int
    kind: DocumentKind | None
    pages: str
    extraction: Extraction | None
    original: str  # of which it is a duplicate, if it is one
    doubt: str = ""  # about the pages or the kind of one that has no extraction to tell of it

    @property
    def title(self) -> str:
        """Returns its name in a sentence, such as "document 2 (bank statement, pages 3-4)"."""
        pages = f"page{'s' * (not self.pages.isdecimal())} {self.pages}"
        return f"document {self.number} ({(self.kind or 'other').replace('_', ' ')}, {pages})"


def shown_documents(result: Result) -> list[ShownDocument]:
    if not result.documents:
        return [ShownDocument(1, None, page_ranges(page.number for page in result.pages), result.extraction, "")]
    return [_shown(number, document) for number, document in enumerate(result.documents, 1)]


def extractions(result: Result) -> Iterator[Extraction]:
    """Yields the extraction of each document that has one."""
    return (document.extraction for document in shown_documents(result) if document.extraction)


def _shown(number: int, document: Document) -> ShownDocument:
    original = f"{mark.file}, document {mark.document + 1}" if (mark := document.duplicate_of) else ""
    doubt = "" if document.extraction else " ".join(flag.detail for flag in document.flags)
    return ShownDocument(number, document.kind, page_ranges(document.pages), document.extraction, original, doubt)
