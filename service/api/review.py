"""Routes that correct a job's result, and approve it."""

import logging
from typing import Annotated, Any

from fastapi import APIRouter, Path, Query, Response
from pydantic import BaseModel

from layout.documents.regrouping import NewDocuments, Regrouping
from layout.extraction.review.setting import ValueChanges
from layout.result import Document, Element, Extraction, Table
from layout.semantics.corrections import Correction, DoubtAcceptance
from layout.semantics.retyping import ElementCorrection, NewText, TableChanges, TableCorrection
from layout.structure.edits.bodies import NewShape, NewTable
from layout.structure.edits.paragraphs import NewWriting, TypedWriting
from layout.structure.edits.tables import Reshaping, TableAddition, TableRemoval
from service.api.downloads import streamed
from service.api.exporting import json_file
from service.api.problems import documented
from service.api.results import MOST
from service.api.review_requests import body_of, takes
from service.api.revising import Reviser, Revising
from workers.jobs import views
from workers.jobs.revising import NewValues

log = logging.getLogger(__name__)
router = APIRouter(prefix="/v1/jobs/{job_id}", tags=["review"], responses=documented(404, 409, 412))

Number = Annotated[int, Path(ge=0, le=MOST)]
Which = Annotated[int | None, Query(ge=0, le=MOST, description="Which of the result's `documents`, from 0.")]
WITH_BODY = documented(408, 413)
NO_WRITING: dict[int | str, dict[str, Any]] = {204: {"description": "The text was empty, so no element was made."}}


@router.patch("/extraction", responses=WITH_BODY, openapi_extra=takes(ValueChanges))
async def set_values(revising: Revising, document: Which = None) -> Extraction:
    """Set or confirm values of the schema's data, and end flags. The page's text stays as it is."""
    _, revision = await revising.correct(NewValues(await body_of(revising.request, ValueChanges), document))
    assert isinstance(revision.part, Extraction)
    return revision.part


class Documents(BaseModel):
    items: list[Document]


@router.put("/documents", responses=WITH_BODY, openapi_extra=takes(NewDocuments))
async def set_documents(revising: Revising) -> Documents:
    """Say which pages each document has, and of which kind it is. Tables are cut or joined, and the data follows."""
    _, revision = await revising.correct(Regrouping((await body_of(revising.request, NewDocuments)).documents))
    assert isinstance(revision.part, list)
    return Documents(items=revision.part)


@router.patch("/tables/{table_id}", response_model=Table, responses=WITH_BODY, openapi_extra=takes(TableChanges))
async def correct_table(revising: Revising, table_id: str) -> Response:
    """Set or confirm cells' texts, and where the header ends. Values, sums, fields and the schema follow."""
    return await _table(revising, TableCorrection(table_id, await body_of(revising.request, TableChanges)), table_id)


@router.put("/tables/{table_id}", response_model=Table, responses=WITH_BODY, openapi_extra=takes(NewShape))
async def reshape_table(revising: Revising, table_id: str) -> Response:
    """Give a table any rows and columns, or a rival grid. A cell whose text stays keeps its box."""
    return await _table(revising, Reshaping(table_id, await body_of(revising.request, NewShape)), table_id)


@router.post("/tables", status_code=201, response_model=Table, responses=WITH_BODY, openapi_extra=takes(NewTable))
async def add_table(revising: Revising) -> Response:
    """Make a table of the words in a box, or of the `rows` that are given for it."""
    return await _table(revising, TableAddition(await body_of(revising.request, NewTable)))


@router.delete("/tables/{table_id}", status_code=204)
async def remove_table(revising: Revising, table_id: str) -> None:
    """Make a table plain text, with a paragraph for each row."""
    await revising.correct(TableRemoval(table_id))


@router.patch("/pages/{number}/elements/{index}", responses=WITH_BODY, openapi_extra=takes(NewText))
async def correct_element(revising: Revising, number: Number, index: Number) -> Element:
    """Set or confirm a text outside the tables. `index` is into the page's `elements`, from 0."""
    text = (await body_of(revising.request, NewText)).text
    _, revision = await revising.correct(ElementCorrection(number, index, text))
    assert isinstance(revision.part, Element)
    return revision.part


@router.post(
    "/pages/{number}/elements",
    status_code=201,
    response_model=Element,
    responses=WITH_BODY | NO_WRITING,
    openapi_extra=takes(NewWriting),
)
async def add_element(revising: Revising, number: Number) -> Element | Response:
    """Type writing that was not read, or say that there is none. The unread regions in the box go."""
    _, revision = await revising.correct(TypedWriting(number, await body_of(revising.request, NewWriting)))
    if not isinstance(revision.part, Element):
        return Response(status_code=204, headers=revising.response.headers)
    revising.response.headers["Location"] = f"/v1/jobs/{revising.job_id}/pages/{number}/elements/{revision.made}"
    return revision.part


@router.delete("/doubts/{index}", status_code=204)
async def accept_doubt(revising: Revising, index: Number) -> None:
    """End a doubt with no change. `index` is into the result's `doubts`, from 0, so send `If-Match`."""
    await revising.correct(DoubtAcceptance(index))


@router.post("/approve")
async def approve_job(revising: Revising) -> views.Job:
    """End its review, and send the webhook `job.approved`. A job that is approved already stays as it is."""
    job = await revising.approve()
    return views.of_job(job, revising.service.store.settings)


async def _table(revising: Reviser, correction: Correction, table_id: str | None = None) -> Response:
    """Answers with the corrected table, or with the one that the correction has made."""
    blocks, revision = await revising.correct(correction)
    content = await json_file(revising.service.store, blocks, table_id or revision.made)
    response = streamed(content, "json", dict(revising.response.headers))
    if revision.made:
        response.status_code, response.headers["Location"] = 201, f"/v1/jobs/{revising.job_id}/tables/{revision.made}"
    return response
