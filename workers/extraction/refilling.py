"""Keeps the data of a file's documents in step with a reviewer's corrections."""

from collections.abc import Sequence
from functools import partial
from typing import NamedTuple

from layout.documents.filling import SEVERAL, leading, schemas_of, with_extractions
from layout.errors import Conflict, NotFound
from layout.extraction.builtin.names import AUTO, shares_schema
from layout.extraction.corrections import update_extraction
from layout.extraction.examples.lessons import ExampleShelf
from layout.extraction.examples.model import Example
from layout.extraction.review.overlay import is_reviewed, with_reviewed_values
from layout.extraction.review.rules import rules_of
from layout.extraction.review.setting import ValueChanges, with_values
from layout.result import Document, Extraction, Result
from layout.semantics.bundles import split_by_document
from workers.extraction.builtin import Sources, with_builtin
from workers.extraction.validate import validate_data


class OtherReadings(NamedTuple):
    """What is kept beside a job's result to fill its schema again: its XML invoice, a model's JSON, and examples."""

    attachment: bytes | None = None
    by_model: bytes | None = None  # a line for each document that the model has read
    examples: Sequence[Example] = ()


class _Version(NamedTuple):
    """One document in one revision."""

    document: Document
    part: Result
    schema: str | None  # that it was filled with

    def has_schema_of(self, other: "_Version") -> bool:
        return shares_schema(self.schema or "", other.schema or "")

    def reads_as(self, other: "_Version") -> bool:
        ours, theirs = (
            (one.schema, one.document.kind, one.document.flags, one.part.pages, one.part.tables, one.part.doubts)
            for one in (self, other)
        )
        return ours == theirs


def with_documents_refilled(
    result: Result, before: Result, original: Result, schema: str, others: OtherReadings, min_confidence: float | None
) -> Result:
    """Returns a corrected result with each changed document filled again, and a reviewer's values laid over it."""
    earlier, first = _versions(before, schema), _versions(original, schema)
    settled = [pages in earlier and own.reads_as(earlier[pages]) for pages, own in _versions(result, schema).items()]
    by_model = partial(_model_reading, others.by_model or b"", first)
    sources = Sources(lambda: others.attachment, by_model, ExampleShelf(others.examples).like)
    result = with_builtin(result, schema, sources, min_confidence, settled)
    extractions = [document.extraction for document in result.documents]
    for index, (pages, own) in enumerate(_versions(result, schema).items()):
        was = earlier.get(pages)
        if own.schema and was and not settled[index] and own.has_schema_of(was) and is_reviewed(was.part.extraction):
            rules = rules_of(own.schema, validate_data)
            extractions[index] = with_reviewed_values(own.part, was.part, _as_read(was, first), rules).extraction
    return with_extractions(result, extractions, schema)


def with_document_values(
    result: Result, original: Result, schema: str, changes: ValueChanges, index: int, locale: str | None
) -> Result:
    """Returns the result with a reviewer's changes to the values of the document at `index`."""
    own = list(_versions(result, schema).values())[index]
    if not own.schema and not own.part.extraction:
        raise Conflict("no_values", "A document of the kind `other` has no values. Change its kind first.")
    part = own.part
    if index == leading(result.documents, schema) and any(flag.code == SEVERAL for flag in changes.dismiss):
        part = part.model_copy(update={"extraction": result.extraction})  # which alone has that flag
    rules = rules_of(own.document.kind if schema == AUTO else schema, validate_data)
    extractions = [document.extraction for document in result.documents]
    as_read = _as_read(own, _versions(original, schema))
    extractions[index] = with_values(part, changes, as_read, rules, locale).extraction
    return with_extractions(result, extractions, schema)


def document_index(result: Result, schema: object, asked: int | None) -> int:
    """Returns the index of the document that a request means: the leading one, if it names none."""
    if asked is None:
        return leading(result.documents, schema) or 0 if isinstance(schema, str) else 0
    if asked >= (count := len(result.documents) or 1):
        raise NotFound("document_not_found", f"The job has {count} document{'s' * (count > 1)}. They count from 0.")
    return asked


def _versions(result: Result, schema: str) -> dict[tuple[int, ...], _Version]:
    """Returns each document by its pages."""
    found = map(_Version, result.documents, split_by_document(result), schemas_of(result.documents, schema))
    return {tuple(version.document.pages): version for version in found}


def _as_read(version: _Version, first: dict[tuple[int, ...], _Version]) -> Result:
    """Returns a document as it was read, or with no extraction if it then had other pages or another schema."""
    own = first.get(tuple(version.document.pages))
    return own.part if own and own.has_schema_of(version) else version.part.model_copy(update={"extraction": None})


def _model_reading(lines: bytes, first: dict[tuple[int, ...], _Version], part: Result, name: str) -> Extraction | None:
    """Returns a model's values after the corrections, without which it would speak for what a reviewer has replaced."""
    own = first.get(tuple(page.number for page in part.pages))
    if not own or not shares_schema(own.schema or "", name) or not (reading := stored_reading(lines, part)):
        return None
    return update_extraction(reading, own.part, part, lambda _: [])


def reading_line(reading: Extraction, part: Result) -> bytes:
    """Returns a model's reading of one document as it is stored, after the number of its first page."""
    return b"%d %b\n" % (part.pages[0].number, reading.model_dump_json().encode())


def stored_reading(lines: bytes, part: Result) -> Extraction | None:
    start = b"%d " % part.pages[0].number
    line = next((line for line in lines.split(b"\n") if line.startswith(start)), None)
    return Extraction.model_validate_json(line.removeprefix(start)) if line else None
