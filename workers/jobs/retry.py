"""Reading again what a job left unread. Its whole pages stay as they are, and its schema is filled afresh."""

import hashlib
from dataclasses import replace
from typing import Any

from sqlalchemy import select
from sqlalchemy.orm import Session

from workers.errors import Conflict
from workers.jobs import finding, lifecycle, names, passwords
from workers.jobs.intake import check_room
from workers.jobs.views import UNFINISHED
from workers.opening import open_file
from workers.options import Options
from workers.render.processes import Renderers
from workers.store.store import Store
from workers.store.tables import Job, Page

WHOLE = ("clean", "recovered")


def retry(
    store: Store, renderers: Renderers, owner: str, job_id: str, options: dict[str, Any], columns: dict[str, Any]
) -> Job:
    """`options` and `columns` are those to change. New `pages` choose among the pages that need it."""
    with store.database.read() as session:
        job = finding.job(session, owner, job_id)
        _unread(session, job, options)
    if job.sha256 == hashlib.sha256().hexdigest():
        raise Conflict("nothing_to_retry", "The file was empty, or could not be taken out of its zip. Send it again.")
    wanted = replace(Options(**job.options), **options)
    check_room(store, owner, 1, 0)
    opened = None
    if job.sha256 != lifecycle.NOT_FETCHED:
        with store.scratch.local(names.source(job_id)) as path:
            opened = open_file(path, wanted, store.settings, renderers)
    password = passwords.keep(store.files, job_id, wanted.password)
    with store.database.write() as session:
        job = finding.job_to_change(session, owner, job_id)
        unread = _unread(session, job, options)
        if not opened and job.sha256 != lifecycle.NOT_FETCHED:
            raise Conflict("nothing_to_retry", "Another retry has just fetched the file.")
        chosen = sorted(set(unread).intersection(opened.numbers)) if opened else []
        if unread and not chosen:
            raise Conflict("nothing_to_retry", "None of those `pages` is partial, failed or unread.")
        lifecycle.reopen(session, job)
        job.options = wanted.shown | ({"pages": job.options["pages"]} if job.kind else {})
        job.password_id, job.password_pad = password.id, password.pad
        for name, value in columns.items():
            setattr(job, name, value)
        if not opened:
            lifecycle.queue_fetch(session, job)
        elif not job.kind:
            lifecycle.add_pages(session, job, opened)
        elif chosen:
            lifecycle.queue_pages(session, job, chosen)
        else:  # only its schema or its locale is new, or it ended between its last page and its result
            lifecycle.queue_result(session, job)
    return job


def _unread(session: Session, job: Job, options: dict[str, Any]) -> list[int]:
    if job.state in UNFINISHED:
        raise Conflict("job_not_finished", f"The job is {job.state}. Wait for it to end, or cancel it.")
    pages = session.execute(select(Page.number, Page.status).where(Page.job_id == job.id))
    numbers = [number for number, status in pages if status not in WHOLE]
    may_fill = options.get("schema") or (job.options.get("schema") and job.needs_review)
    if job.result_key and not numbers and not may_fill and not options.get("locale"):
        raise Conflict("nothing_to_retry", "Every page of the job is whole.")
    return numbers
