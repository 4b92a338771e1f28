"""Routes for many files at once."""

import logging
from contextlib import suppress
from typing import Annotated

from fastapi import APIRouter, Query, Request, Response
from fastapi.responses import StreamingResponse
from pydantic import BaseModel, Field
from starlette.concurrency import run_in_threadpool

from layout.errors import Conflict, NotFound
from layout.exports.formats import EXPORTS
from layout.exports.options import DEFAULT_EXPORT_OPTIONS, ExportOptions
from service.api import bodies
from service.api.batch_sheet import batch_sheet
from service.api.batch_zip import batch_zip
from service.api.context import Owner, Parts, Service
from service.api.downloads import ChunkChars, Formats, Furniture, formats, streamed
from service.api.jobs import Discard, Name
from service.api.problems import documented
from service.api.results import Unfinished
from service.api.review_requests import Reviewer
from service.api.revising import Reviser
from workers.jobs import finding, intake, retry, stopping, views
from workers.jobs.views import UNFINISHED, Batch

log = logging.getLogger(__name__)
router = APIRouter(prefix="/v1/batches", tags=["batches"])


class BatchList(BaseModel):
    items: list[Batch]
    next_cursor: str | None = Field(description="Pass it as `cursor` for the next, older batches.", examples=[None])


@router.post(
    "", status_code=202, responses=documented(408, 409, 413, 429), openapi_extra=bodies.documented("files", True)
)
async def create_batch(
    request: Request, response: Response, service: Service, owner: Owner, idempotency_key: bodies.IdempotencyKey = None
) -> Batch:
    """Upload files, or zips of them. Each becomes a job, and one that is refused is a failed job."""
    async with bodies.order_of(request, service.store, owner, idempotency_key, "files") as (order, uploads):
        row = await service.upload(intake.submit_batch, service.store, order, uploads)
    batch = await run_in_threadpool(get_batch, service, owner, row.id)
    log.info("batch accepted", extra={"batch_id": row.id, "owner": owner, "jobs": sum(batch.counts.values())})
    response.headers["Location"] = f"/v1/batches/{row.id}"
    return batch


@router.get("")
def list_batches(
    service: Service,
    owner: Owner,
    needs_review: Annotated[bool | None, Query(description="Whether any of its jobs does.")] = None,
    name: Name = None,
    limit: Annotated[int, Query(ge=1, le=1000)] = 100,
    cursor: Annotated[str | None, Query(pattern=r"^[0-9]{1,12}\.[0-9]{1,9}-[a-z0-9_]{1,40}$")] = None,
) -> BatchList:
    """Your batches, the newest first. A batch's name is the `title` or the `zips` in its `metadata`."""
    time, _, batch_id = (cursor or "").partition("-")
    with service.store.database.read() as session:
        before = (float(time), batch_id) if cursor else None
        rows = finding.batches(session, owner, needs_review, name, limit + 1, before)
        next_cursor = f"{rows[limit - 1].created_at}-{rows[limit - 1].id}" if len(rows) > limit else None
        return BatchList(items=[views.of_batch(session, row) for row in rows[:limit]], next_cursor=next_cursor)


@router.get("/{batch_id}", responses=documented(404))
def get_batch(service: Service, owner: Owner, batch_id: str) -> Batch:
    """Its jobs are at `/v1/jobs?batch_id=`."""
    with service.store.database.read() as session:
        return views.of_batch(session, finding.batch(session, owner, batch_id))


@router.get(
    "/{batch_id}/result",
    response_class=StreamingResponse,
    responses={200: {"content": {"application/zip": {}}}, **documented(404, 409)},
)
def get_batch_result(
    service: Service,
    owner: Owner,
    batch_id: str,
    format: Formats = "json",
    unfinished: Unfinished = False,
    furniture: Furniture = True,
    chunk_chars: ChunkChars = DEFAULT_EXPORT_OPTIONS.chunk_chars,
) -> StreamingResponse:
    """A zip with `STEM.FORMAT` for each file, the pictures that `md` shows, and `STEM.error.txt` for what failed."""
    names, batch = formats(format), _with_results(service, owner, batch_id, unfinished)
    headers = {"Content-Disposition": f'attachment; filename="{batch.id}.zip"'}
    return StreamingResponse(
        batch_zip(service, owner, batch.id, names, ExportOptions(furniture, chunk_chars)),
        200,
        headers,
        "application/zip",
    )


@router.get(
    "/{batch_id}/sheet",
    response_class=StreamingResponse,
    responses={200: {"content": {EXPORTS["xlsx"].media_type: {}}}, **documented(404, 409)},
)
async def get_batch_sheet(service: Service, owner: Owner, batch_id: str, unfinished: Unfinished = False) -> Response:
    """One workbook, with a row for each document, a sheet for each kind, and a sheet of all their lines."""
    batch = await run_in_threadpool(_with_results, service, owner, batch_id, unfinished)
    headers = {"Content-Disposition": f'attachment; filename="{batch.id}.xlsx"'}
    return streamed(await batch_sheet(service.store, owner, batch.id), "xlsx", headers)


@router.post("/{batch_id}/approve", responses=documented(404))
async def approve_batch(request: Request, service: Service, owner: Owner, batch_id: str, reviewer: Reviewer) -> Batch:
    """Approve each of its jobs whose extraction is `complete`, or that has no schema and needs no review."""
    for job_id, revision in await run_in_threadpool(_approvable, service, owner, batch_id):
        with suppress(Conflict, NotFound):  # it has been changed or deleted meanwhile
            await Reviser(request, Response(), service, owner, job_id, reviewer, f'"{revision}"').approve()
    return await run_in_threadpool(get_batch, service, owner, batch_id)


@router.post("/{batch_id}/cancel", responses=documented(404, 409))
def cancel_batch(service: Service, owner: Owner, batch_id: str) -> Batch:
    """Cancel those of its jobs that have not ended."""
    stopping.cancel_batch(service.store, owner, batch_id)
    return get_batch(service, owner, batch_id)


@router.post(
    "/{batch_id}/retry",
    status_code=202,
    responses=documented(404, 408, 409, 413, 429),
    openapi_extra=bodies.documented(),
)
async def retry_batch(
    request: Request, service: Service, owner: Owner, batch_id: str, discard_corrections: Discard = False
) -> Batch:
    """Retry each of its jobs that can gain by it. Fields left out stay as they were."""
    options, columns = await bodies.changes(request, service.store)
    await service.upload(
        retry.retry_batch, service.store, service.openers, owner, batch_id, options, columns, discard_corrections
    )
    return await run_in_threadpool(get_batch, service, owner, batch_id)


@router.delete("/{batch_id}", status_code=204, responses=documented(404))
def delete_batch(service: Service, owner: Owner, batch_id: str) -> None:
    """Erase it with all of its jobs."""
    stopping.delete_batch(service.store, owner, batch_id)


def _approvable(service: Parts, owner: str, batch_id: str) -> list[tuple[str, int]]:
    with service.store.database.read() as session:
        return finding.approvable(session, finding.batch(session, owner, batch_id).id)


def _with_results(service: Parts, owner: str, batch_id: str, unfinished: bool) -> Batch:
    batch = get_batch(service, owner, batch_id)
    if batch.state in UNFINISHED and not unfinished:
        raise Conflict("batch_not_finished", f"The batch is {batch.state}. Wait, or add unfinished=true.")
    return batch
