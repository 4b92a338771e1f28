"""Reading again what a job left unread. Its complete pages stay as they are, and its schema is filled afresh."""

import hashlib
from contextlib import suppress
from dataclasses import replace
from typing import Any, NamedTuple

from pydantic_core import from_json
from sqlalchemy import select
from sqlalchemy.orm import Session

from layout.errors import Conflict, NotFound, RefusedFile
from layout.result import Problem
from layout.storage.packed import json_lines
from workers.config.options import Options
from workers.jobs import etags, finding, lifecycle, outbox, passwords
from workers.jobs.intake import check_room
from workers.jobs.stored_files import open_stored
from workers.jobs.views import UNFINISHED, is_approved
from workers.pipeline.opening import OpenedFile
from workers.problems import problem_of
from workers.render.processes import Renderers
from workers.store.store import Store
from workers.store.tables import JobRow, PageRow

REOPENED_AT_ONCE = 100
COMPLETE = ("clean", "recovered")
DISCARDING = "A retry would discard the reviewer's work. To allow that, add ?discard_corrections=true."
EMPTY = "The file was empty, or could not be taken out of its zip. Send it again."


class _Plan(NamedTuple):
    """What was found out about a job before any transaction, since opening its file may be slow."""

    job_id: str
    wanted: Options
    opened: OpenedFile | None  # none if it has yet to be fetched
    password: passwords.Kept
    discard: bool  # its corrections and its approval
    if_match: str | None
    refusal: Problem | None  # with which it is to fail, since its file cannot be opened
    by: str | None = None  # the reviewer's name, for the job's history


def retry(
    store: Store,
    renderers: Renderers,
    owner: str,
    job_id: str,
    options: dict[str, Any],
    columns: dict[str, Any],
    discard: bool = False,
    if_match: str | None = None,
    by: str | None = None,
) -> JobRow:
    """`options` and `columns` are those to change. New `pages` choose among the pages that need it.

    A job that has corrections or an approval is refused, unless they are to be discarded.
    """
    plan = _plan(store, renderers, owner, job_id, options, discard, if_match)._replace(by=by)
    with store.database.write() as session:
        return _reopen(session, store, owner, plan, options, columns)


def retry_batch(
    store: Store,
    renderers: Renderers,
    owner: str,
    batch_id: str,
    options: dict[str, Any],
    columns: dict[str, Any],
    discard: bool = False,
) -> None:
    """Retries those of its jobs that can gain. Unless `discard`, corrected and approved ones are passed by."""
    with store.database.read() as session:
        finding.batch(session, owner, batch_id)
    plans, refusals = [], set[str]()
    for job in (job for some in finding.members(store.database, batch_id) for job in some):
        try:
            plans.append(_plan(store, renderers, owner, job.id, options, discard, in_batch=True))
        except (Conflict, NotFound, RefusedFile) as refusal:
            refusals.add(refusal.code)
    check_room(store, owner, len(plans), 0)
    if _reopen_all(store, owner, batch_id, plans, options, columns):
        return
    if "has_corrections" in refusals:
        raise Conflict("has_corrections", f"The only jobs that can gain have corrections or an approval. {DISCARDING}")
    if refusals & {"password_needed", "password_wrong"}:
        raise Conflict("nothing_to_retry", "The only files that a retry could help are locked. Give their password.")
    raise Conflict("nothing_to_retry", "No job of the batch that has ended can gain by a retry.")


def _reopen_all(
    store: Store, owner: str, batch_id: str, plans: list[_Plan], options: dict[str, Any], columns: dict[str, Any]
) -> int:
    """Some at a time: few enough for other writers to get their turn, and too many for the batch to end meanwhile."""
    reopened = 0
    for start in range(0, len(plans), REOPENED_AT_ONCE):
        with store.database.write() as session:
            batch = finding.batch(session, owner, batch_id, lock=True)
            for plan in plans[start : start + REOPENED_AT_ONCE]:
                with suppress(Conflict, NotFound):
                    _reopen(session, store, owner, plan, options, columns)
                    reopened += 1
            for name, value in columns.items() if reopened else ():
                setattr(batch, name, value)
        store.database.let_others_write()
    return reopened


def _plan(
    store: Store,
    renderers: Renderers,
    owner: str,
    job_id: str,
    options: dict[str, Any],
    discard: bool,
    if_match: str | None = None,
    in_batch: bool = False,
) -> _Plan:
    with store.database.read() as session:
        job = finding.job(session, owner, job_id)
        etags.check_match(job, if_match)
        _unread(session, job, options, discard)
    is_empty = job.sha256 == hashlib.sha256().hexdigest()
    if is_empty and job.state != "cancelled":
        raise Conflict("nothing_to_retry", EMPTY)
    wanted = replace(Options(**job.options), **options)
    check_room(store, owner, 1, 0)
    opened, refusal = None, Problem(code="file_empty", detail=EMPTY) if is_empty else None
    if job.sha256 != lifecycle.NOT_FETCHED and not is_empty:
        try:
            opened = open_stored(store, renderers, job, wanted)
        except RefusedFile as error:
            if not _must_show(job, error.code, options, in_batch):
                raise
            refusal = problem_of(error)
    password = passwords.keep(store.files, job_id, wanted.password if not refusal else None)
    return _Plan(job_id, wanted, opened, password, discard, if_match, refusal)


def _must_show(job: JobRow, code: str, options: dict[str, Any], in_batch: bool) -> bool:
    """Returns whether a job whose file is refused is to fail with that cause, and so to keep the retry's options.

    The answer to a batch's retry cannot give each file's cause. A job that has a result never loses it this way.
    """
    if not in_batch:
        return job.state == "cancelled" and not job.kind
    is_news = code != (job.error or {}).get("code") or code == "password_wrong"
    return not job.result_key and (is_news or (code == "password_needed" and "schema" in options))


def _reopen(
    session: Session, store: Store, owner: str, plan: _Plan, options: dict[str, Any], columns: dict[str, Any]
) -> JobRow:
    """It changes nothing if it raises."""
    job, opened = finding.job_to_change(session, owner, plan.job_id), plan.opened
    etags.check_match(job, plan.if_match)
    unread, was_approved = _unread(session, job, options, plan.discard), is_approved(job)
    if not (opened or plan.refusal) and job.sha256 != lifecycle.NOT_FETCHED:
        raise Conflict("nothing_to_retry", "Another retry has just fetched the file.")
    chosen = sorted(set(unread).intersection(opened.numbers)) if opened else []
    if unread and not (chosen or plan.refusal):
        raise Conflict("nothing_to_retry", "None of those `pages` is partial, failed or unread.")
    lifecycle.reopen(session, job, plan.by)
    if was_approved:  # before a new `webhook_url` takes the place of the one that was told of the approval
        outbox.job_reopened(session, store.settings, job)
    job.options = plan.wanted.shown | ({"pages": job.options["pages"]} if job.kind else {})
    job.password_id, job.password_pad = plan.password.id, plan.password.pad
    for name, value in columns.items():
        setattr(job, name, value)
    if plan.refusal:
        lifecycle.queue_refusal(session, job, plan.refusal)
    elif not opened:
        lifecycle.queue_fetch(session, job)
    elif not job.kind:
        lifecycle.add_pages(session, job, opened)
    elif chosen:
        lifecycle.queue_pages(session, job, chosen)
    else:  # only its schema, threshold or locale is new, or it ended between its last page and its result
        lifecycle.queue_result(session, job)
    return job


def _unread(session: Session, job: JobRow, options: dict[str, Any], discard: bool) -> list[int]:
    if job.state in UNFINISHED:
        raise Conflict("job_not_finished", f"The job is {job.state}. Wait for it to end, or cancel it.")
    pages = session.execute(select(PageRow.number, PageRow.status).where(PageRow.job_id == job.id))
    numbers = [number for number, status in pages if status not in COMPLETE]
    statuses = COMPLETE if job.review and job.review.get("doubts") else ("recovered",)
    complete = select(PageRow.number, PageRow.result).where(PageRow.job_id == job.id, PageRow.status.in_(statuses))
    numbers += [number for number, result in session.execute(complete) if result and _lacked_a_model(result)]
    has_own_schema = isinstance(job.options.get("schema"), dict)  # a built-in one would give the same again
    may_fill = (
        options.get("schema") or options.get("min_confidence") is not None or (has_own_schema and job.needs_review)
    )
    if job.result_key and not numbers and not may_fill and not options.get("locale"):
        raise Conflict("nothing_to_retry", "Every page of the job is complete.")
    if (job.is_corrected or is_approved(job)) and not discard:
        reviewed = "has corrections" if job.is_corrected else "is approved"
        raise Conflict("has_corrections", f"The job {reviewed}. {DISCARDING}")
    return numbers


def _lacked_a_model(stored: bytes) -> bool:
    """Returns whether a complete page was read without the vision model that was asked, or without the layout model."""
    result = from_json(*json_lines(stored))
    return bool(result["page"].get("fallback")) or any(doubt["kind"] == "layout" for doubt in result.get("doubts", ()))
