"""Cancelling and deleting jobs and batches, at a caller's word or when their time is up."""

from collections.abc import Callable, Iterable
from contextlib import suppress

from sqlalchemy import delete, exists, select, update
from sqlalchemy.orm import Session

from layout.errors import Conflict, NotFound, Unavailable
from workers import queue
from workers.jobs import duplicates, examples, finding, lifecycle, names
from workers.jobs.vacuuming import queue_vacuum
from workers.jobs.views import DAY, UNFINISHED
from workers.store.database import Now, now
from workers.store.store import Store
from workers.store.tables import BatchRow, DeletedFile, DeliveryRow, ExampleRow, FingerprintRow, JobRow, Task

EXPIRED_AT_ONCE, PURGED_AT_ONCE = 200, 50
NO_ROOM = "The files are erased, but the database's disk is too full to record that. Add space, and delete it again."


class _NotDue(Exception):
    """The job's retention time has begun again."""


def cancel_job(store: Store, owner: str, job_id: str) -> JobRow:
    with store.database.write() as session:
        job = finding.job_to_change(session, owner, job_id)
        if job.state in UNFINISHED:
            lifecycle.cancel(session, store.settings, [job])
        elif job.state != "cancelled":
            raise Conflict("job_finished", f"The job is already {job.state}.")
    return job


def cancel_batch(store: Store, owner: str, batch_id: str) -> None:
    """Some jobs at a time, so that other writers get their turn."""
    with store.database.write() as session:
        batch = finding.batch(session, owner, batch_id, lock=True)
        if batch.finished_at and not batch.cancelled:
            raise Conflict("batch_finished", "The batch is already done.")
        batch.cancelled = True
    unfinished = select(JobRow).where(JobRow.batch_id == batch_id, JobRow.state.in_(UNFINISHED)).order_by(JobRow.serial)
    while True:
        with store.database.write() as session:
            finding.batch(session, owner, batch_id, lock=True)
            if not (jobs := list(session.scalars(unfinished.limit(finding.AT_ONCE).with_for_update(key_share=True)))):
                return
            lifecycle.cancel(session, store.settings, jobs)
        store.database.let_others_write()


def delete_job(store: Store, owner: str, job_id: str, days: float | None = None) -> None:
    """With `days`, the job is deleted only if it has been kept that long: it may just have been retried or reviewed."""

    def is_due(session: Session, job: JobRow) -> bool:
        return days is None or (job.retained_since is not None and job.retained_since < now(session) - days * DAY)

    def remove(session: Session, has_lost_files: bool) -> None:
        job = finding.job_to_change(session, owner, job_id)
        if not has_lost_files and not is_due(session, job):
            raise _NotDue
        if job.batch_id:
            session.add(DeletedFile(batch_id=job.batch_id, serial=job.serial, name=job.name, by_hand=days is None))
        if days is None:
            examples.forget(session, ExampleRow.job_id == job.id)
        lifecycle.remove(session, job)
        lifecycle.settle_batch(session, job)
        queue_vacuum(session, store.database)

    with store.database.read() as session:
        if not is_due(session, finding.job(session, owner, job_id)):
            return
    with suppress(_NotDue):
        _commit_deletion(store, remove, [job_id])
        with suppress(Unavailable):  # the queued erasure will do it
            store.files.erase(names.folder(job_id))
            store.database.erase_log()


def delete_batch(store: Store, owner: str, batch_id: str, by_hand: bool = True) -> None:
    """It passes to an owner that no key can have, so it is gone at once. A worker then erases it."""
    nobody, members = f":deleted {batch_id}", select(JobRow.id).where(JobRow.batch_id == batch_id)

    def disown(session: Session, _: bool) -> None:
        batch = finding.batch(session, owner, batch_id, lock=True)
        batch.owner, batch.finished_at = nobody, None
        gone = {"owner": nobody, "state": "cancelled", "finished_at": None, "retained_since": None}
        session.execute(update(JobRow).where(JobRow.batch_id == batch_id).values(gone))
        own = DeliveryRow.job_id.in_(members) | (DeliveryRow.batch_id == batch_id)
        queue.drop(session, Task.job_id.in_(members) | Task.target.in_(select(DeliveryRow.id).where(own)))
        session.execute(delete(DeliveryRow).where(own))
        duplicates.forget(session, owner, FingerprintRow.job_id.in_(members))
        if by_hand:
            examples.forget(session, ExampleRow.batch_id == batch_id)
        queue.add(session, "purge", owner, batch_id, [(None, batch_id)])

    with store.database.read() as session:
        finding.batch(session, owner, batch_id)
    _commit_deletion(store, disown, (job.id for some in finding.members(store.database, batch_id) for job in some))


def _commit_deletion(store: Store, change: Callable[[Session, bool], None], job_ids: Iterable[str]) -> None:
    """On a full disk, this first makes room by erasing the jobs' files, and then tells `change` that it has."""
    try:
        with store.database.write() as session:
            return change(session, False)
    except Unavailable as error:
        if error.code != "storage_full":
            raise
    for job_id in job_ids:
        store.files.erase(names.folder(job_id))
    store.database.reserve.release()
    try:
        with store.database.write() as session:
            return change(session, True)
    except Unavailable as error:
        if error.code != "storage_full":
            raise
        raise Unavailable(error.code, NO_ROOM) from None


def purge_some(session: Session, batch_id: str) -> bool:
    """Erase some jobs of a deleted batch, or the batch once it has none. Whether there were any."""
    jobs = list(session.scalars(select(JobRow).where(JobRow.batch_id == batch_id).limit(PURGED_AT_ONCE)))
    for job in jobs:
        lifecycle.remove(session, job)
    queue.add_erasures(session, [names.folder(job.id) for job in jobs])
    if not jobs:
        session.execute(delete(BatchRow).where(BatchRow.id == batch_id))
    return bool(jobs)


def expire(store: Store, days: float) -> int:
    """Deletes some of what is older than `days`, and returns how much. An unsent webhook keeps its job."""
    long_ago, pending = Now() - days * DAY, exists().where(DeliveryRow.state == "pending")
    old_jobs = select(JobRow).where(JobRow.retained_since < long_ago, ~pending.where(DeliveryRow.job_id == JobRow.id))
    old_batches = select(BatchRow).where(
        BatchRow.finished_at < long_ago,
        ~pending.where(DeliveryRow.batch_id == BatchRow.id),
        ~exists().where(JobRow.batch_id == BatchRow.id),
    )
    with store.database.read() as session:
        jobs = list(session.scalars(old_jobs.limit(EXPIRED_AT_ONCE)))
        batches = list(session.scalars(old_batches.limit(EXPIRED_AT_ONCE)))
    for job in jobs:
        with suppress(NotFound):  # another worker was quicker
            delete_job(store, job.owner, job.id, days)
    for batch in batches:
        with suppress(NotFound):
            delete_batch(store, batch.owner, batch.id, by_hand=False)
    return len(jobs) + len(batches)
