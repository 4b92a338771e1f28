"""The tasks before and after a job's pages: opening its file, assembling its result, erasing what is stored."""

import io
import logging

from sqlalchemy.orm import Session

from layout.errors import RefusedFile
from layout.result import Problem, Result
from layout.storage.stored import pack_result, to_zip
from workers import queue
from workers.extraction.builtin import Sources, with_builtin
from workers.jobs import finding, lifecycle, names, passwords, results
from workers.jobs.stored_files import open_stored
from workers.problems import problem_of
from workers.queue.leases import Lease
from workers.render.processes import Renderers
from workers.store.tables import JobRow
from workers.tasks.sources import JobSources

log = logging.getLogger(__name__)


def open_job(lease: Lease, renderers: Renderers) -> None:
    if lease.task.target:  # why it could not be taken out of its zip, or opened for a retry
        return give_up(lease, Problem.model_validate_json(lease.task.target))
    store, job = lease.store, job_of(lease)
    try:
        opened = open_stored(store, renderers, job, passwords.options_of(store.files, job))
    except RefusedFile as error:
        return give_up(lease, problem_of(error))
    return lease.commit(lambda session: lifecycle.add_pages(session, _completed(session, lease), opened))


def finish_job(lease: Lease, renderers: Renderers) -> None:
    job = job_of(lease)
    if job.options.get("schema") and lease.store.settings.has_model_for_builtin(job.options["mode"]):
        # A wait for the model here would keep new files from being opened.
        return lease.commit(lambda session: lifecycle.queue_model_reading(session, _completed(session, lease)))
    return store_with_builtin(lease, job, renderers)


def store_with_builtin(lease: Lease, job: JobRow, renderers: Renderers) -> None:
    """Assembles the job's result, fills its built-in schema if it has one, and stores it."""
    schema = job.options.get("schema")
    result = results.packed_pages(lease.store, job).assembled(schema)
    if isinstance(schema, str):
        own = JobSources(lease, job, renderers)
        sources = Sources(own.attachment, own.model_reading, own.examples)
        result = with_builtin(result, schema, sources, job.options.get("min_confidence"))
    store_result(lease, job, result)


def store_result(lease: Lease, job: JobRow, result: Result) -> None:
    store = lease.store
    store.files.put(names.result(job.id, job.run), io.BytesIO(to_zip(pack_result(result))))
    lease.commit(lambda session: lifecycle.finish(session, store.settings, _completed(session, lease), result))
    filled = {"extraction": result.extraction.status} if result.extraction else {}
    log.info("job finished", extra={"status": result.status, "pages": len(result.pages), **filled})


def give_up(lease: Lease, error: Problem) -> None:
    lease.commit(lambda session: lifecycle.fail(session, lease.store.settings, _completed(session, lease), error))
    log.info("job failed", extra={"code": error.code})


def erase(lease: Lease) -> None:
    lease.store.files.erase(lease.task.target)
    lease.commit(lambda session: queue.complete(session, lease.task))
    if lease.task.target.endswith("/"):  # a deleted job's folder
        lease.store.database.erase_log()


def job_of(lease: Lease) -> JobRow:
    with lease.store.database.read() as session:
        return finding.job(session, lease.task.owner, lease.task.job_id)


def _completed(session: Session, lease: Lease) -> JobRow:
    job = finding.job_to_change(session, lease.task.owner, lease.task.job_id)
    queue.complete(session, lease.task)
    return job
