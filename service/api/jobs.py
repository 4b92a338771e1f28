"""Routes that make, find and steer jobs."""

import asyncio
import logging
from datetime import UTC, datetime
from typing import Annotated, get_args

from fastapi import APIRouter, Query, Request, Response
from pydantic import BaseModel, BeforeValidator, Field
from starlette.concurrency import run_in_threadpool

from layout.errors import BadOption, Unavailable
from service.api import bodies
from service.api.context import Owner, Parts, Service
from service.api.problems import documented
from service.api.review_requests import Reviewer
from service.api.watch import Watch, Watching
from workers.config.spelling import setting_choice
from workers.jobs import finding, intake, stopping, views
from workers.jobs.etags import etag
from workers.jobs.retry import retry
from workers.jobs.views import UNFINISHED, Job, State
from workers.jobs.zip_names import LONGEST_NAME

log = logging.getLogger(__name__)
router = APIRouter(prefix="/v1/jobs", tags=["jobs"])

LONGEST_WAIT = 3600
Wait = Annotated[float, Query(ge=0, le=LONGEST_WAIT, description="Seconds to wait for the job to end.")]
Discard = Annotated[bool, Query(description="Retry a job that has corrections or an approval too, and lose them.")]
Name = Annotated[str | None, Query(max_length=LONGEST_NAME, description="Text in its name. Case and accents aside.")]


class JobList(BaseModel):
    items: list[Job]
    next_cursor: str | None = Field(description="Pass it as `cursor` for the next, older jobs.", examples=[None])


@router.post(
    "",
    status_code=202,
    responses={200: {"model": Job, "description": "It ended within `wait`."}, **documented(408, 409, 413, 415, 429)},
    openapi_extra=bodies.documented("file"),
)
async def create_job(
    request: Request,
    response: Response,
    service: Service,
    watch: Watching,
    owner: Owner,
    idempotency_key: bodies.IdempotencyKey = None,
    wait: Wait = 0,
) -> Job:
    """Upload a document, or give its address. Once this answers, the job survives any crash."""
    async with bodies.order_of(request, service.store, owner, idempotency_key, "file") as (order, uploads):
        if len(uploads) > 1:
            raise BadOption("bad_option", "A job takes one `file` or one `file_url`. Send several to /v1/batches.")
        row = await service.upload(intake.submit_job, service.store, service.openers, order, uploads[0])
    log.info("job accepted", extra={"job_id": row.id, "owner": owner, "pages": row.pages_total})
    job = await _ended(request, service, watch, owner, views.of_job(row, service.store.settings), wait)
    response.headers["Location"] = f"/v1/jobs/{job.id}"
    response.status_code = 200 if wait and job.state not in UNFINISHED else 202
    return job


@router.get("")
def list_jobs(
    service: Service,
    owner: Owner,
    state: Annotated[State | None, BeforeValidator(lambda typed: setting_choice(typed, get_args(State)))] = None,
    needs_review: bool | None = None,
    batch_id: str | None = None,
    in_batch: bool | None = None,
    name: Name = None,
    sha256: str | None = None,
    finished_after: Annotated[datetime | None, Query(description="In UTC, unless it has an offset.")] = None,
    limit: Annotated[int, Query(ge=1, le=1000)] = 100,
    cursor: Annotated[str | None, Query(pattern=r"^[0-9]{1,18}$")] = None,
) -> JobList:
    """Your jobs, the newest first."""
    after = finished_after and finished_after.replace(tzinfo=finished_after.tzinfo or UTC)
    wanted = finding.Filter(state, needs_review, batch_id, sha256 and sha256.lower(), after, name, in_batch)
    with service.store.database.read() as session:
        jobs = finding.jobs(session, owner, wanted, limit + 1, int(cursor) if cursor else None)
        outage = views.outage(session)
    next_cursor = str(jobs[limit - 1].serial) if len(jobs) > limit else None
    return JobList(
        items=[views.of_job(job, service.store.settings, outage) for job in jobs[:limit]], next_cursor=next_cursor
    )


@router.get("/{job_id}", responses=documented(404))
def get_job(service: Service, owner: Owner, job_id: str, response: Response) -> Job:
    with service.store.database.read() as session:
        job = finding.job(session, owner, job_id)
        response.headers["ETag"] = etag(job)
        return views.of_job(job, service.store.settings, views.outage(session))


@router.post("/{job_id}/cancel", responses=documented(404, 409))
def cancel_job(service: Service, owner: Owner, job_id: str) -> Job:
    """Stop it, and free the model. The pages that were read are kept."""
    job = stopping.cancel_job(service.store, owner, job_id)
    log.info("job cancelled", extra={"job_id": job.id})
    return views.of_job(job, service.store.settings)


@router.post(
    "/{job_id}/retry",
    status_code=202,
    responses=documented(404, 408, 409, 412, 413, 415, 429),
    openapi_extra=bodies.documented(),
)
async def retry_job(
    request: Request,
    service: Service,
    owner: Owner,
    job_id: str,
    reviewer: Reviewer,
    discard_corrections: Discard = False,
    if_match: bodies.IfMatch = None,
) -> Job:
    """Read its partial, failed and unread pages again, in ways not yet tried, and fill its schema again.

    Fields left out stay as they were.
    """
    options, columns = await bodies.changes(request, service.store)
    job = await service.upload(
        retry, service.store, service.openers, owner, job_id, options, columns, discard_corrections, if_match, reviewer
    )
    log.info("job retried", extra={"job_id": job.id})
    return views.of_job(job, service.store.settings)


@router.delete("/{job_id}", status_code=204, responses=documented(404))
def delete_job(service: Service, owner: Owner, job_id: str) -> None:
    """Stop it if it runs, and erase it with its file, results, images and webhooks."""
    stopping.delete_job(service.store, owner, job_id)
    log.info("job deleted", extra={"job_id": job_id})


async def _ended(request: Request, service: Parts, watch: Watch, owner: str, job: Job, seconds: float) -> Job:
    """The job once it ends, or as it stands when the wait does."""
    if not seconds or job.state not in UNFINISHED:
        return job
    ends = [asyncio.create_task(watch.wait(job.id)), asyncio.ensure_future(request.receive())]  # or the caller leaves
    try:
        await asyncio.wait(ends, timeout=seconds, return_when=asyncio.FIRST_COMPLETED)
    finally:
        for task in ends:
            task.cancel()
    try:
        return await run_in_threadpool(get_job, service, owner, job.id, Response())
    except Unavailable:  # the job is accepted, and its caller must learn its id
        return job
