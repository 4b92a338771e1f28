"""Fills each document's built-in schema from its pages, the file's XML invoice, a model's reading and examples."""

import logging
from collections.abc import Callable, Sequence
from functools import partial
from typing import NamedTuple

from layout.documents.filling import holder_of, schemas_of, with_document_flags, with_extractions
from layout.errors import Cancelled, NotFound, Unavailable
from layout.extraction.builtin.fill import fill_builtin
from layout.extraction.examples.lessons import taught_by
from layout.extraction.examples.model import Example
from layout.page.declared import declares_tables
from layout.result import Document, Extraction, Result
from layout.semantics.bundles import split_by_document
from workers.problems import problem_of

log = logging.getLogger(__name__)


class Sources(NamedTuple):
    """What a built-in schema is filled from beside the pages. The last two take one document and its schema."""

    attachment: Callable[[], bytes | None] = lambda: None
    by_model: Callable[[Result, str], Extraction | None] = lambda *_: None
    examples: Callable[[Result, str], Sequence[Example]] = lambda *_: ()


def with_builtin(
    result: Result, schema: str, sources: Sources, min_confidence: float | None, settled: Sequence[bool] = ()
) -> Result:
    """Returns the result with its documents filled, but for the `settled` ones. After a failure the tables are kept."""
    try:
        xml, failure = None if schema == "bank_statement" else sources.attachment(), None
    except Exception as error:
        xml, failure = None, _failed(error)
    if xml and not settled and declares_tables(result.pages):  # the pages were drawn from this one invoice
        whole = Document(kind="invoice", pages=[page.number for page in result.pages], confidence=1)
        result = result.model_copy(update={"documents": [whole]})
    holder = holder_of(xml, result) if xml else None
    if holder is not None and not settled and result.documents[holder].kind != "receipt":
        documents = [document.model_copy() for document in result.documents]
        documents[holder].kind = "invoice"
        documents[holder].flags = [flag for flag in documents[holder].flags if flag.code != "unsure_kind"]
        result = result.model_copy(update={"documents": documents})

    def filled(index: int, part: Result, name: str) -> Extraction:
        try:
            teacher = partial(taught_by, sources.examples(part, name))
            attachment, by_model = xml if index == holder else None, sources.by_model(part, name)
            return fill_builtin(part, name, attachment, min_confidence, by_model, teacher)
        except Exception as error:
            return _failed(error)

    names, extractions = schemas_of(result.documents, schema), list[Extraction | None]()
    for index, (document, part, name) in enumerate(
        zip(result.documents, split_by_document(result), names, strict=True)
    ):
        if settled and settled[index]:
            extractions.append(document.extraction)
        else:
            own = (failure or filled(index, part, name)) if name else None
            extractions.append(with_document_flags(own, document, schema))
    return with_extractions(result, extractions, schema)


def _failed(error: Exception) -> Extraction:
    """Returns the extraction that an error has ended, or raises the error again if it ends the whole task."""
    if isinstance(error, Cancelled | NotFound | Unavailable):
        raise error
    log.debug("the extraction failed", exc_info=True)
    return Extraction(status="failed", error=problem_of(error))
