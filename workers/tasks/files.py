"""The tasks before and after a job's pages: opening its file, assembling its result, erasing what is stored."""

import io
import logging
from functools import partial

from sqlalchemy.orm import Session

from layout.errors import RefusedFile
from layout.extraction.examples.lessons import shortlist
from layout.extraction.examples.model import Example
from layout.result import Extraction, Problem, Result
from layout.storage.stored import pack_result, to_zip
from workers import queue
from workers.extraction.builtin import with_builtin
from workers.extraction.model_reading import read_by_model
from workers.jobs import examples, finding, lifecycle, names, passwords, results
from workers.jobs.sources import local_source, open_stored
from workers.problems import problem_of
from workers.queue.leases import Lease
from workers.render import jobs
from workers.render.processes import Renderers
from workers.render.source import unit_of
from workers.store.files import read_if_there
from workers.store.tables import JobRow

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
    result = results.packed_pages(lease.store, job).assembled()
    if isinstance(schema := job.options.get("schema"), str):
        attachment = partial(_attachment, lease, job, renderers.for_owner(job.owner))
        by_model = _model_reading(lease, job, result)
        result = with_builtin(
            result, schema, attachment, job.options.get("min_confidence"), by_model, examples_for(lease, job, result)
        )
    store_result(lease, job, result)


def examples_for(lease: Lease, job: JobRow, result: Result) -> list[Example]:
    """Returns the owner's examples that may have a result's layout. Their ids are kept for its corrections."""
    store = lease.store
    with store.database.read() as session:
        signatures = examples.signatures(session, job)
    every = list(signatures)
    if not (ids := [every[n] for n in shortlist(result, list(signatures.values()))]):
        return []
    store.files.put(names.examples(job.id, job.run), io.BytesIO(" ".join(ids).encode()))
    with store.database.read() as session:
        return examples.load(session, ids)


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


def _attachment(lease: Lease, job: JobRow, renderers: Renderers) -> bytes | None:
    """It is kept, since a correction fills the schema again when the password is long forgotten."""
    if unit_of(job.kind) != "pt":
        return None
    store = lease.store
    password = passwords.options_of(store.files, job).password
    with local_source(store, job, password) as source:
        xml = renderers.run(jobs.attached_invoice, source, stop=lease.stop)
    if xml:
        store.files.put(names.attachment(job.id), io.BytesIO(xml))
    return xml


def _model_reading(lease: Lease, job: JobRow, result: Result) -> Extraction | None:
    """Returns a model's values, if one is to be asked. They are kept, so that a correction needs no new request."""
    store, key = lease.store, names.model_reading(job.id, job.run)
    if not store.settings.has_model_for_builtin(job.options["mode"]):
        return None
    if stored := read_if_there(store.files, key):  # by an earlier try of this task
        return Extraction.model_validate_json(stored)
    if reading := read_by_model(result, job.options["schema"], store.settings, lease.stop):
        store.files.put(key, io.BytesIO(reading.model_dump_json().encode()))
    return reading


def _completed(session: Session, lease: Lease) -> JobRow:
    job = finding.job_to_change(session, lease.task.owner, lease.task.job_id)
    queue.complete(session, lease.task)
    return job
