"""Jobs, batches and deliveries as callers see them, in the API and in webhooks alike."""

from datetime import UTC, datetime
from typing import Literal, get_args

from pydantic import BaseModel, Field, JsonValue
from sqlalchemy import func, select
from sqlalchemy.orm import Session

from layout.result import Problem, Review, Status
from workers.config.service_settings import ServiceSettings
from workers.engines.outages import cause
from workers.queue import heartbeats
from workers.store import tables

State = Literal["queued", "running", "done", "failed", "cancelled"]
UNFINISHED = ("queued", "running")
DAY = 86_400  # seconds

_REVIEW = tables.JobRow.review
IS_APPROVED = _REVIEW["approved_at"].as_string().is_not(None)
IS_WAITING = (tables.JobRow.state == "done") & ~IS_APPROVED
IS_APPROVABLE = IS_WAITING & (~tables.JobRow.needs_review | (_REVIEW["data_status"].as_string() == "complete"))


class Progress(BaseModel):
    pages_done: int = Field(examples=[2])
    pages_total: int = Field(description="0 until the file is opened.", examples=[2])


class JobFile(BaseModel):
    name: str = Field(examples=["claim.pdf"])
    sha256: str
    page_count: int = Field(description="0 until the file is opened.", examples=[2])


class Job(BaseModel):
    id: str = Field(examples=["job_5f0c9a1e7b3d4c28a6e1f902"])
    state: State = Field(description="`failed`: the file was refused, or no page was read.", examples=["done"])
    revision: int = Field(description="Each correction or retry raises it. It is the job's `ETag`.", examples=[1])
    file: JobFile
    options: dict[str, JsonValue] = Field(examples=[{"mode": "model", "max_retries": 3}])
    result_status: Status | None = Field(examples=["recovered"])
    data_status: Literal["complete", "partial", "failed"] | None = Field(
        None, description="The `status` of all its documents' data. It may be null for a job from 0.1.0."
    )
    review: Review | None
    progress: Progress
    error: Problem | None = Field(examples=[None])
    waiting: Problem | None = Field(None, description="Why it cannot go on for now.", examples=[None])
    metadata: JsonValue = Field(examples=[{"claim": 4711}])
    batch_id: str | None = Field(examples=[None])
    created_at: datetime
    finished_at: datetime | None
    expires_at: datetime | None = Field(description="When it is deleted, unless it is reviewed or retried before.")


class Batch(BaseModel):
    id: str = Field(examples=["bat_0d7e41c2b95a4f63a8c07e15"])
    state: Literal["queued", "running", "done", "cancelled"]
    counts: dict[State, int] = Field(examples=[{"queued": 0, "running": 1, "done": 8, "failed": 1, "cancelled": 0}])
    needs_review: int = Field(0, description="How many of its jobs do.", examples=[2])
    approved: int = Field(0, description="How many of its jobs are.", examples=[3])
    waiting: int = Field(0, description="How many of its jobs are done, and not approved.", examples=[5])
    approvable: int = Field(0, description="How many of those that wait need no look.", examples=[4])
    first_file: str | None = Field(None, description="The name of its first job's file.", examples=["claim.pdf"])
    metadata: JsonValue = Field(examples=[{"month": "2026-01"}])
    created_at: datetime
    finished_at: datetime | None


class DeliveryAttempt(BaseModel):
    at: datetime
    seconds: float
    status_code: int | None = Field(examples=[200])
    error: Problem | None = Field(examples=[None])


class Delivery(BaseModel):
    id: str = Field(description="The `webhook-id` header.", examples=["msg_93b1c7e05a2d4f68b0c4d7a1"])
    type: str = Field(examples=["job.done"])
    url: str
    state: Literal["pending", "delivered", "failed", "superseded"]
    attempts: list[DeliveryAttempt]
    created_at: datetime
    next_attempt_at: datetime | None


def outage(session: Session) -> Problem | None:
    """What holds up every job that needs the model."""
    code = heartbeats.outage(heartbeats.alive(session))
    return cause(code) if code else None


def is_approved(job: tables.JobRow) -> bool:
    return bool(job.review and job.review.get("approved_at"))


def of_job(job: tables.JobRow, settings: ServiceSettings, outage: Problem | None = None) -> Job:
    progress = Progress(pages_done=job.pages_done, pages_total=job.pages_total)
    file = JobFile(name=job.name, sha256=job.sha256, page_count=job.page_count)
    same = ("id", "state", "revision", "options", "result_status", "review", "error", "batch_id")
    fields = {name: getattr(job, name) for name in same}
    is_held_up = outage and (outage.code == "no_workers" or job.options.get("mode") != "native")
    fields["waiting"] = outage if is_held_up and job.state in UNFINISHED else None
    days, since = settings.retention_days, job.retained_since
    fields["expires_at"] = moment(since + days * DAY) if days and since is not None else None
    return Job(file=file, progress=progress, metadata=job.echo, data_status=_data_status(job), **fields, **_times(job))


def of_batch(session: Session, batch: tables.BatchRow) -> Batch:
    job = tables.JobRow
    kinds = {"needs_review": job.needs_review, "approved": IS_APPROVED, "waiting": IS_WAITING}
    kinds |= {"approvable": IS_APPROVABLE} | {state: job.state == state for state in get_args(State)}
    tally = select(func.min(job.serial), *(func.count().filter(condition) for condition in kinds.values()))
    first_serial, *numbers = session.execute(tally.where(job.batch_id == batch.id)).one()
    reviews = dict(zip(kinds, numbers, strict=True))
    counts = {state: reviews.pop(state) for state in get_args(State)}
    if counts["queued"] or counts["running"]:
        state = "queued" if counts["queued"] == sum(counts.values()) else "running"
    else:
        state = "cancelled" if batch.cancelled else "done"
    first_file = session.scalar(select(job.name).where(job.serial == first_serial))
    return Batch(
        id=batch.id, state=state, counts=counts, first_file=first_file, metadata=batch.echo, **reviews, **_times(batch)
    )


def of_delivery(delivery: tables.DeliveryRow) -> Delivery:
    times = {"created_at": moment(delivery.created_at), "next_attempt_at": moment(delivery.next_attempt_at)}
    return Delivery(**{name: getattr(delivery, name) for name in ("id", "type", "url", "state", "attempts")}, **times)


def moment(seconds: float | None) -> datetime | None:
    return None if seconds is None else datetime.fromtimestamp(seconds, UTC)


def _data_status(job: tables.JobRow) -> str | None:
    """Returns the recorded status. If none is recorded, data that needs no review can only be complete."""
    if not job.review or not job.options.get("schema"):
        return None
    return job.review.get("data_status") or (None if job.needs_review or is_approved(job) else "complete")


def _times(row: tables.Submitted) -> dict[str, datetime | None]:
    return {"created_at": moment(row.created_at), "finished_at": moment(row.finished_at)}
