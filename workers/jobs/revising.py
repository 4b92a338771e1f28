"""Correcting, approving and reverting a packed result. A child process can run each function, with no database."""

from collections.abc import Sequence
from datetime import datetime
from functools import partial
from typing import Any, NamedTuple

from layout.documents.filling import with_one_document
from layout.documents.regrouping import Regrouping
from layout.documents.status import data_status
from layout.errors import Conflict
from layout.extraction.corrections import update_extraction
from layout.extraction.examples.model import Example
from layout.extraction.review.overlay import is_reviewed, with_reviewed_values
from layout.extraction.review.rules import rules_of
from layout.extraction.review.setting import ValueChanges, with_values
from layout.result import Document, Element, Extraction, Problem, Result, Review, Status
from layout.semantics.correction_input import page_at
from layout.semantics.corrections import Correction, DoubtAcceptance, corrected
from layout.semantics.differences import ChangeList, differences
from layout.semantics.duplicates import Fingerprint, fingerprints
from layout.semantics.retyping import ElementCorrection, TableCorrection
from layout.semantics.review import with_extraction, with_review
from layout.storage.stored import PackedResult, revision_of, unpack_result
from layout.structure.edits.paragraphs import TypedWriting
from layout.structure.edits.tables import Reshaping, TableAddition, TableRemoval
from workers.extraction.learning import examples_of
from workers.extraction.own import with_matched
from workers.extraction.refilling import OtherReadings, document_index, with_document_values, with_documents_refilled
from workers.extraction.validate import validate_data
from workers.jobs.history import Action
from workers.jobs.payloads import Payload, payload_of


class NewValues(NamedTuple):
    changes: ValueChanges
    document: int | None = None  # its index; by default the one whose extraction is the result's own


_ACTIONS: dict[type, Action] = {
    NewValues: "set_values", TableCorrection: "correct_table", Reshaping: "reshape_table",
    TableAddition: "add_table", TableRemoval: "remove_table", ElementCorrection: "correct_element",
    TypedWriting: "add_element", DoubtAcceptance: "accept_doubt", Regrouping: "set_documents",
}  # fmt: skip


class Versions(NamedTuple):
    """A job's result as it was read, and the blocks in which its current revision differs from that."""

    original: PackedResult
    changes: PackedResult

    @property
    def current(self) -> PackedResult:
        return self.original | self.changes


class Revision(NamedTuple):
    """The blocks in which a new result differs from the original, and what the database and the caller need of it."""

    changes: PackedResult
    status: Status
    review: Review
    error: Problem | None  # why no page was read, if none was
    data_status: str | None  # of all its documents
    action: Action
    fingerprints: Sequence[Fingerprint]  # of its documents
    told: ChangeList | None = None  # for the history
    reverted_to: int | None = None
    part: Element | Extraction | list[Document] | None = None  # the one that was corrected or added
    made: str | None = None  # the id of an added table, or the index of an added element
    payload: Payload | None = None  # of an approval's webhook
    examples: Sequence[Example] = ()  # that an approval teaches


def correct(
    versions: Versions,
    correction: Correction | NewValues,
    options: dict[str, Any],
    others: OtherReadings,
    tables_added: int = 0,
) -> Revision:
    """`tables_added` counts those of all the job's revisions, so that no id is given twice."""
    original, schema, locale = unpack_result(versions.original), options.get("schema"), options.get("locale")
    current = unpack_result(versions.current) if versions.changes else original
    if isinstance(schema, str):
        original, current = (with_one_document(result, schema) for result in (original, current))
    if isinstance(correction, TableAddition | Regrouping):
        correction = correction._replace(number=len(original.tables) + tables_added + 1)
    if not isinstance(correction, NewValues):
        result = _refilled(corrected(current, correction, original, locale), current, original, options, others)
        answer = _answer(correction, current, result)
    else:
        index = document_index(current, schema, correction.document)
        if isinstance(schema, str):
            result = with_document_values(current, original, schema, correction.changes, index, locale)
        elif schema:
            result = with_values(current, correction.changes, original, rules_of(schema, validate_data), locale)
        else:
            raise Conflict("no_schema", "The job has no schema, and so no values to set. Retry it with a `schema`.")
        is_named = result.documents and correction.document is not None
        answer = {"part": result.documents[index].extraction if is_named else result.extraction}
    revision = _revision(result, versions, _ACTIONS[type(correction)])
    return revision._replace(told=differences(current, result), **answer)


def _refilled(
    result: Result, before: Result, original: Result, options: dict[str, Any], others: OtherReadings
) -> Result:
    """Returns a corrected result with its schema filled again, and what a reviewer has set laid over that."""
    if isinstance(schema := options.get("schema"), str):
        return with_documents_refilled(result, before, original, schema, others, options.get("min_confidence"))
    if schema and original.extraction and original.extraction.is_matched:
        result = with_matched(result, schema, others.examples, options.get("min_confidence"))
    elif schema and original.extraction:
        validate = partial(validate_data, schema)
        result = with_extraction(result, update_extraction(original.extraction, original, result, validate))
    if schema and is_reviewed(before.extraction):
        return with_reviewed_values(result, before, original, rules_of(schema, validate_data))
    return result


def approve(versions: Versions, at: datetime, webhook_bytes: int, schema: dict[str, Any] | str | None) -> Revision:
    result = unpack_result(versions.current)
    result.review = result.review.model_copy(update={"needed": False, "approved_at": at})
    taught = examples_of(result, schema) if schema else []
    return _revision(result, versions, "approve")._replace(payload=payload_of(result, webhook_bytes), examples=taught)


def revert(versions: Versions, earlier: PackedResult, number: int) -> Revision:
    """Returns a revision with the content of the one with this number, whose changes are `earlier`."""
    result = unpack_result(versions.original | earlier)
    if result.review.approved_at:  # before format 4, an approval replaced the correction before it
        result = with_extraction(with_review(result), result.extraction) if result.extraction else with_review(result)
    told = differences(unpack_result(versions.current), result)
    return _revision(result, versions, "revert")._replace(told=told, reverted_to=number)


def all_changes(versions: Versions) -> ChangeList:
    return differences(unpack_result(versions.original), unpack_result(versions.current))


def _revision(result: Result, versions: Versions, action: Action) -> Revision:
    error = result.pages[0].error if result.status == "failed" else None
    changes = revision_of(result, versions.original)
    return Revision(changes, result.status, result.review, error, data_status(result), action, fingerprints(result))


def _answer(correction: Correction, before: Result, after: Result) -> dict[str, Any]:
    """Returns the `part` and what was `made`, for the caller to answer with."""
    if isinstance(correction, Regrouping):
        return {"part": after.documents}
    if isinstance(correction, ElementCorrection):
        return {"part": page_at(after, correction.page).elements[correction.element]}
    if isinstance(correction, TableAddition):
        return {"made": ({table.id for table in after.tables} - {table.id for table in before.tables}).pop()}
    if isinstance(correction, TypedWriting):
        old, new = (page_at(result, correction.page).elements for result in (before, after))
        added = (index for index, element in enumerate(new) if [element] != old[index : index + 1])
        return next(({"part": new[index], "made": str(index)} for index in added), {})
    return {}
