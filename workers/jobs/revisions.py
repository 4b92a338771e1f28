"""Putting a corrected or approved result in place of a job's own.

Each revision is a new file, with only the blocks that differ from the original's, so it needs no other revision. It is
made with no lock held, and counts only if the job still has the one that it was made from. The history
names each file but an approval's, and those stay until the job is retried or deleted.
"""

import io
from contextlib import suppress

from sqlalchemy.orm import Session

from layout.errors import Conflict, NotFound
from layout.storage.stored import to_zip
from workers import queue
from workers.config.service_settings import ServiceSettings
from workers.extraction.refilling import OtherReadings
from workers.jobs import etags, examples, finding, history, names, outbox
from workers.jobs.revising import Revision
from workers.jobs.views import UNFINISHED, is_approved
from workers.store.database import now
from workers.store.files import read_if_there
from workers.store.store import Store
from workers.store.tables import ExampleRow, JobRow

READING_SECONDS = 300  # a replaced approval is kept this long, for a download that has just begun


def to_revise(store: Store, owner: str, job_id: str, if_match: str | None, run: int | None = None) -> JobRow:
    """`run` is the one that the caller began with."""
    with store.database.read() as session:
        job = finding.job(session, owner, job_id)
    etags.check_match(job, if_match)
    if job.state in UNFINISHED:
        raise Conflict("job_not_finished", f"The job is {job.state}. Wait for it to end.")
    if run not in (None, job.run):
        raise Conflict("job_retried", "The job was retried meanwhile. Look at its new result first.")
    if not job.result_key:
        raise Conflict("no_result", f"The job is {job.state}, and has no finished result to review. Retry it first.")
    return job


def other_readings(store: Store, job: JobRow) -> OtherReadings:
    if not job.options.get("schema"):
        return OtherReadings()
    keys = names.attachment(job.id), names.model_reading(job.id, job.run), names.examples(job.id, job.run)
    attachment, by_model, ids = (read_if_there(store.files, key) for key in keys)
    with store.database.read() as session:
        return OtherReadings(attachment, by_model, examples.load(session, ids.decode().split()) if ids else ())


def tables_added(store: Store, job: JobRow) -> int:
    with store.database.read() as session:
        return history.tables_added(session, job)


def commit(store: Store, seen: JobRow, revision: Revision, by: str | None = None) -> JobRow | None:
    """Stores the revision and returns the revised job, or None if the job's result is no longer that of `seen`.

    `by` is the reviewer's name, without which the history has the job's owner.
    """
    key, job = names.revision(seen.id, seen.run), None
    content = to_zip(revision.changes)
    store.files.check_room(len(content))
    store.files.put(key, io.BytesIO(content))
    with suppress(NotFound), store.database.write() as session:
        if (found := finding.job(session, seen.owner, seen.id, lock=True)).result_key == seen.result_key:
            job = _revised(session, found, key, revision, store.settings)
            content_key = None if revision.payload else key
            history.record(session, job, revision.action, by, content_key, revision.told, revision.reverted_to)
    if not job:
        store.files.erase(key)
    return job


def _revised(session: Session, job: JobRow, key: str, revision: Revision, settings: ServiceSettings) -> JobRow:
    was_approved = is_approved(job)
    if job.original_key and job.result_key and job.result_key not in history.stored_keys(session, job):
        queue.add_erasures(session, [job.result_key], READING_SECONDS)
    job.original_key, job.result_key = job.original_key or job.result_key, key
    job.result_status, job.needs_review = revision.status, revision.review.needed
    job.state = "failed" if revision.status == "failed" else "done"  # a page that failed may have been typed
    job.error = revision.error.model_dump() if revision.error else None
    job.review = revision.review.model_dump(mode="json") | {"data_status": revision.data_status}
    examples.forget(session, ExampleRow.job_id == job.id)
    for example in revision.examples:
        examples.add(session, job, example)
    if job.retained_since is not None:  # otherwise its batch has yet to end
        job.retained_since = now(session)
    if revision.payload:
        outbox.job_approved(session, settings, job, revision.payload)
    else:
        job.is_corrected, job.revision = True, job.revision + 1
        if was_approved:
            outbox.job_reopened(session, settings, job)
    return job
