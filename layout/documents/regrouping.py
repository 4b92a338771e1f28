"""The correction that moves the boundaries between a file's documents, and changes their kinds."""

from collections.abc import Sequence
from typing import NamedTuple

from pydantic import Field

from layout.errors import Conflict
from layout.result import Document, DocumentKind, Result
from layout.semantics.correction_input import Strict, bad_correction
from layout.structure.edits.page_breaks import cut_before, joined_before


class NewDocument(Strict):
    kind: DocumentKind
    pages: list[int] = Field(min_length=1)


class NewDocuments(Strict):
    documents: list[NewDocument] = Field(min_length=1, description="Together they have each page once, in order.")


class Regrouping(NamedTuple):
    documents: Sequence[NewDocument]
    number: int = 0  # the id of a table that is cut off has this one at least, so that it is none that was given before

    def applied_to(self, result: Result) -> Result:
        if not result.documents:
            raise Conflict("no_documents", "The job has no documents. Retry it with `auto` or a built-in `schema`.")
        if [page for one in self.documents for page in one.pages] != [page.number for page in result.pages]:
            first, last = result.pages[0].number, result.pages[-1].number
            raise bad_correction(
                f"`documents` must have each page that was read, {first} to {last}, once and in order."
            )
        old, new = ({one.pages[0] for one in own} for own in (result.documents, self.documents))
        result = cut_before(result, new - old, self.number)
        if result.engine.options.get("stitch", True):
            result = joined_before(result, old - new)
        kept = {tuple(one.pages): one for one in result.documents}
        documents = [
            kept.get(tuple(one.pages), Document(**dict(one), confidence=1)).model_copy(
                update={"kind": one.kind, "confidence": 1, "flags": []}
            )
            for one in self.documents
        ]
        return result.model_copy(update={"documents": documents})
