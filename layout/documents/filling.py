"""Decides which schema each document of a file gets, and puts their extractions into the result."""

import re
from collections.abc import Iterator, Sequence
from decimal import Decimal
from typing import cast

from layout.documents.status import data_status, may_lack_data
from layout.extraction.builtin.names import AUTO, KIND_IN_WORDS, shares_schema
from layout.extraction.einvoice.reader import read_einvoice
from layout.extraction.status import summary, with_flags
from layout.page.declared import declares_tables
from layout.result import Document, DocumentKind, Extraction, Flag, Result
from layout.semantics.bundles import split_by_document
from layout.semantics.review import with_review

SEVERAL, WRONG_KIND = "several_documents", "wrong_kind"


def with_one_document(result: Result, schema: str) -> Result:
    """Returns the result with its documents. One that was stored with none is a single one of the schema's kind."""
    if result.documents:
        return result
    pages, kind = [page.number for page in result.pages], cast(DocumentKind, schema)
    document = Document(kind=kind, pages=pages, confidence=1, extraction=result.extraction)
    return result.model_copy(update={"documents": [document]})


def leading(documents: Sequence[Document], schema: str) -> int | None:
    """Returns the index of the document whose extraction is the result's own. Under a named schema there is one."""
    ranks = [(one.kind != schema, not shares_schema(one.kind, schema), one.kind == "other") for one in documents]
    first = ranks.index(min(ranks))
    return None if schema == AUTO and documents[first].kind == "other" else first


def schemas_of(documents: Sequence[Document], schema: str) -> list[str | None]:
    """Returns the schema to fill from each document. A named one is filled from another kind only if nothing fits."""
    if schema == AUTO:
        return [None if one.kind == "other" else one.kind for one in documents]
    first = leading(documents, schema)
    return [schema if n == first or shares_schema(one.kind, schema) else None for n, one in enumerate(documents)]


def holder_of(xml: bytes, result: Result) -> int | None:
    """Returns the index of the document that a file's XML invoice is of: the first that shows its number and total.

    If none shows either and pages were left out, it may be of those, and so is no document's.
    """
    texts = ["\n".join(_texts(part)) for part in split_by_document(result)]
    signs = _signs_of(xml)
    ranks = [
        (-sum(bool(sign.search(text)) for sign in signs), document.kind != "invoice", document.kind != "receipt")
        for document, text in zip(result.documents, texts, strict=True)
    ]
    is_shown, is_whole = min(ranks)[0] < 0, len(result.pages) >= result.file.page_count
    return ranks.index(min(ranks)) if is_shown or is_whole or declares_tables(result.pages) else None


def _signs_of(xml: bytes) -> list[re.Pattern[str]]:
    """Returns patterns for an XML invoice's number and its total, as a page may print them."""
    try:
        values = read_einvoice(xml).values
    except ValueError:
        return []
    signs = [re.escape(str(values["number"]))] if values["number"] else []
    if isinstance(total := values["total"], Decimal):
        whole, _, cents = f"{abs(total):,.2f}".partition(".")
        signs.append(whole.replace(",", r"\W?") + rf"[.,]{cents}")
    return [re.compile(rf"(?<!\d)(?<!\d[.,]){sign}(?![.,]?\d)") for sign in signs]


def _texts(result: Result) -> Iterator[str]:
    yield from (element.text for page in result.pages for element in page.elements if element.text)
    yield from (text for table in result.tables for row in table.rows for text in row)


def with_document_flags(extraction: Extraction | None, document: Document, schema: str) -> Extraction | None:
    """Returns a document's extraction with the doubts about its pages and kind. `extraction` is None if unfilled."""
    flags = list(document.flags)
    if schema != AUTO and not shares_schema(document.kind, schema) and (extraction or document.kind != "other"):
        detail = f"This seems to be {KIND_IN_WORDS[document.kind]}, and not {KIND_IN_WORDS[schema]}."
        flags = [Flag(pointer="", code=WRONG_KIND, detail=detail), *(one for one in flags if one.code != "unsure_kind")]
        extraction = extraction or Extraction(status="failed", error=summary(flags))
    return _flagged(extraction, flags) if extraction and flags else extraction


def with_extractions(result: Result, extractions: Sequence[Extraction | None], schema: str) -> Result:
    """Returns the result, unapproved, with an extraction for each document and the leading one's as its own."""
    pairs = zip(result.documents, extractions, strict=True)
    documents = [document.model_copy(update={"extraction": own}) for document, own in pairs]
    first = leading(documents, schema)
    own = None if first is None else extractions[first]
    if own and sum(map(bool, extractions)) > 1 and all(flag.code != SEVERAL for flag in own.dismissed):
        detail = f"The file has {len(documents)} documents, and these are the values of one. `documents` has all."
        own = _flagged(own, [Flag(pointer="", code=SEVERAL, detail=detail)])
    result = with_review(result).model_copy(update={"documents": documents, "extraction": own})
    result.review.needed |= may_lack_data(result) or data_status(result) not in (None, "complete")
    return result


def _flagged(extraction: Extraction, flags: list[Flag]) -> Extraction:
    flags = [*flags, *extraction.flags]
    if extraction.status == "failed":
        return extraction.model_copy(update={"flags": flags})
    return with_flags(extraction, extraction.data, flags)
