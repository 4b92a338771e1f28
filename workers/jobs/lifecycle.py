"""A job's changes of state. Each takes a locked job, and queues in the same transaction whatever must follow."""

from collections.abc import Sequence

from sqlalchemy import delete, insert, select, update
from sqlalchemy.orm import Session

from layout.documents.status import data_status
from layout.result import Problem, Result, Review
from layout.semantics.duplicates import fingerprints
from workers import queue
from workers.config.options import as_fields
from workers.config.service_settings import ServiceSettings
from workers.jobs import duplicates, events, finding, history, names, outbox, passwords
from workers.jobs.views import UNFINISHED, State
from workers.jobs.zip_names import LONGEST_NAME
from workers.pipeline.opening import OpenedFile
from workers.store.counters import count
from workers.store.database import now
from workers.store.tables import ExampleRow, FingerprintRow, JobRow, PageRow, Task, storable

NO_RESULT = Review(needed=True, unread_regions=0, disputed_cells=0)
NOT_FETCHED = ""  # a job's `sha256` until its file has come from its address
LAST_WRITE_SECONDS = 120  # a deleted job's folder is erased again after this, in case a worker was writing to it


def queue_fetch(session: Session, job: JobRow) -> None:
    queue.add(session, "fetch", job.owner, flow(job), [(job.id, "")])


def fetched(session: Session, job: JobRow, name: str, sha256: str) -> None:
    """The address is of no more use, and may be a secret."""
    job.name, job.sha256 = storable(name)[-LONGEST_NAME:], sha256
    queue.add(session, "open", job.owner, flow(job), [(job.id, "")])
    queue.add_erasures(session, [names.address(job.id)])


def queue_refusal(session: Session, job: JobRow, refusal: Problem) -> None:
    """Has a worker fail the job, which then ends as any other does."""
    queue.add(session, "open", job.owner, flow(job), [(job.id, refusal.model_dump_json())])


def add_pages(session: Session, job: JobRow, file: OpenedFile) -> None:
    job.kind, job.page_count, job.pages_total = file.source.stored_kind, len(file.sizes), len(file.numbers)
    sizes = {number: file.sizes[number - 1] for number in file.numbers}
    pages = [{"job_id": job.id, "number": n, "width": width, "height": height} for n, (width, height) in sizes.items()]
    session.execute(insert(PageRow), pages)
    queue_pages(session, job, file.numbers)


def queue_pages(session: Session, job: JobRow, numbers: Sequence[int]) -> None:
    job.pages_done = job.pages_total - len(numbers)
    kind: queue.Kind = "native" if job.options["mode"] == "native" else "page"  # those need not wait for a model
    queue.add(session, kind, job.owner, flow(job), [(job.id, str(number)) for number in numbers])


def start(session: Session, job: JobRow) -> None:
    if job.state == "queued":
        job.state = "running"
        events.tell(session, job, "running", pages_done=job.pages_done, pages_total=job.pages_total)


def page_done(session: Session, job: JobRow, number: int, status: str) -> None:
    job.pages_done += 1
    events.tell(
        session, job, "page", page=number, status=status, pages_done=job.pages_done, pages_total=job.pages_total
    )
    if job.pages_done == job.pages_total:
        queue_result(session, job)


def queue_result(session: Session, job: JobRow) -> None:
    filling: queue.Kind = "extract_native" if job.options["mode"] == "native" else "extract"
    needs_model = isinstance(job.options.get("schema"), dict)
    queue.add(session, filling if needs_model else "finish", job.owner, flow(job), [(job.id, "")])


def queue_model_reading(session: Session, job: JobRow) -> None:
    """Queues a built-in schema for a model to read, in the one lane that stays open while a model is down."""
    queue.add(session, "extract_native", job.owner, flow(job), [(job.id, "")])


def finish(session: Session, settings: ServiceSettings, job: JobRow, result: Result) -> None:
    job.result_key, job.result_status = names.result(job.id, job.run), result.status
    _forget_previous(session, job)
    history.record(session, job, "read", key=job.result_key)
    duplicates.record(session, job, fingerprints(result))
    duplicates.keep_batch_order(session, job)
    if result.status == "failed" and (error := result.pages[0].error):
        job.error = error.model_dump()
    _end(session, settings, [job], "failed" if result.status == "failed" else "done", result)


def fail(session: Session, settings: ServiceSettings, job: JobRow, error: Problem) -> None:
    job.error = {"code": error.code, "detail": as_fields(error.detail)}
    _end(session, settings, [job], "failed")


def cancel(session: Session, settings: ServiceSettings, jobs: Sequence[JobRow]) -> None:
    """One job, or some of one batch."""
    _end(session, settings, jobs, "cancelled")


def reopen(session: Session, job: JobRow, by: str | None = None) -> None:
    """Queues a job again for a retry. Its corrections go, and the result as read stays until there is another."""
    if job.result_key:
        job.previous_key = job.original_key or job.result_key
        revised = {job.result_key, *history.forget_contents(session, job)} - {job.previous_key}
        queue.add_erasures(session, sorted(revised))
    job.state, job.run, job.revision = "queued", job.run + 1, job.revision + 1
    job.result_key = job.original_key = job.result_status = job.review = job.error = None
    job.finished_at = job.retained_since = None
    job.needs_review = job.is_corrected = False
    history.record(session, job, "retry", by)
    session.execute(delete(ExampleRow).where(ExampleRow.job_id == job.id))
    if job.batch_id:
        batch = finding.batch(session, job.owner, job.batch_id)
        if batch.finished_at:
            _retain_members(session, batch.id, None)
        batch.finished_at, batch.cancelled = None, False


def remove(session: Session, job: JobRow) -> None:
    """Its pages, events, history and deliveries go with it."""
    queue.drop(session, Task.job_id == job.id)  # first, or the cascade could deadlock with the dispatcher
    duplicates.forget(session, job.owner, FingerprintRow.job_id == job.id)
    session.delete(job)
    queue.add_erasures(session, [names.folder(job.id)], LAST_WRITE_SECONDS)


def settle_batch(session: Session, job: JobRow) -> None:
    """End the job's batch, if this was the last that it waited for."""
    if not job.batch_id:
        return
    batch = finding.batch(session, job.owner, job.batch_id)
    unfinished = select(JobRow.id).where(JobRow.batch_id == batch.id, JobRow.state.in_(UNFINISHED)).limit(1)
    if not batch.finished_at and not session.scalar(unfinished):
        batch.finished_at = now(session)
        _retain_members(session, batch.id, batch.finished_at)
        outbox.batch_ended(session, batch)


def flow(job: JobRow) -> str:
    return job.batch_id or job.id


def _retain_members(session: Session, batch_id: str, since: float | None) -> None:
    session.execute(update(JobRow).where(JobRow.batch_id == batch_id).values(retained_since=since))


def _forget_previous(session: Session, job: JobRow) -> None:
    if job.previous_key:
        queue.add_erasures(session, [job.previous_key])
        job.previous_key = None


def _end(
    session: Session, settings: ServiceSettings, jobs: Sequence[JobRow], state: State, result: Result | None = None
) -> None:
    finished_at, review = now(session), result.review if result else NO_RESULT
    verdict = {"data_status": data_status(result)} if result and result.extraction else {}
    for job in jobs:
        job.state, job.finished_at = state, finished_at
        job.retained_since = None if job.batch_id else finished_at
        job.review, job.needs_review = review.model_dump() | verdict, review.needed
    passwords.forget(session, jobs)
    queue.drop(session, Task.job_id.in_([job.id for job in jobs]), Task.kind != "deliver")
    outbox.jobs_ended(session, settings, jobs, result)
    settle_batch(session, jobs[0])
    count(session, {("jobs", state): len(jobs)})
