"""The task that reads one page of a job, and stores it."""

import io
import logging
from collections import Counter
from contextlib import suppress
from dataclasses import dataclass, field, replace

from sqlalchemy.orm import Session, undefer

from layout.errors import Cancelled, RefusedFile, RenderFailed, Unavailable
from layout.result import Attempt, EngineInfo, PageResult, Problem
from layout.storage.packed import pack, unpack
from workers import queue
from workers.engines.base import Request
from workers.engines.native import NoModel
from workers.engines.outages import hide_addresses
from workers.jobs import events, finding, lifecycle, names, passwords, pictures, results
from workers.jobs.stored_files import local_source
from workers.pipeline.pages import read_file_page
from workers.problems import SERVER_TROUBLE, TURNED_AWAY, problem_of
from workers.queue.leases import Lease
from workers.recovery import reread
from workers.recovery.reader import Reader, engine_info, reader_for
from workers.render.processes import Renderers
from workers.render.source import SourceFile
from workers.store.counters import count
from workers.store.tables import JobRow, PageRow
from workers.tasks.model import Model

log = logging.getLogger(__name__)

MOST_FAILURES = 3  # readings that a server fails while it answers others: then the page is at fault, not the server


def read(lease: Lease, model: Model, renderers: Renderers) -> None:
    engine = NoModel() if lease.task.kind == "native" else model.engine_for_page()
    if not engine:
        return lease.postpone(0)
    store, (job, page, earlier) = lease.store, _load(lease)
    options = passwords.options_of(store.files, job)
    reader = reread.differently(reader_for(engine, store.settings, options, lease.stop), earlier)
    witness = _Witness(lease, page.number, len(earlier.page.attempts) if earlier else 0, bool(options.password))
    outages, renderers = model.outages, renderers.for_owner(job.owner)
    with local_source(store, job, options.password) as stored:  # held while the model reads, for the file's next page
        source = replace(stored, ocr_languages=options.language_codes)
        reader = replace(reader, on_attempt=witness.attempted, slots=model.slots)
        try:
            if options.password:
                witness.images[None] = pictures.page_png(renderers, source, page.number)
            result = _read(renderers, source, job, page, reader)
        except (RenderFailed, RefusedFile) as error:
            return give_up(lease, problem_of(error))
    attempts = result.page.attempts
    if attempts and _is_postponed(lease, model, attempts, (job.sha256, page.number), outages):
        return None
    hide_addresses([result.page.error, result.page.fallback, *(one.error for one in attempts)], store.settings)
    lease.persist(witness.store_images)
    return _store(lease, result, earlier, engine_info(reader, options))


def _is_postponed(lease: Lease, model: Model, attempts: list[Attempt], page: tuple[str, int], outages: int) -> bool:
    """Tells `model` how the page went, and puts the page off if the server may be at fault.

    `page` names its file and not its job, so that the same page sent again is no second page.
    """
    if _met_trouble(last := attempts[-1]):
        if last.error and last.error.code in TURNED_AWAY:
            model.turned_away(page, last.error.code)
        if model.problem or not model.check(reading=True) or model.outages > outages:
            lease.postpone(0)
            return True
        is_unanswered = last.error or not any(attempt.output_tokens for attempt in attempts)
        if is_unanswered and lease.task.failures + 1 < MOST_FAILURES:
            lease.postpone(0, failures=1)
            return True
    else:
        model.read_one()
    return False


def give_up(lease: Lease, error: Problem) -> None:
    job, page, earlier = _load(lease)
    _store(lease, results.failure(job, page, error), earlier, None)


def _load(lease: Lease) -> tuple[JobRow, PageRow, PageResult | None]:
    task = lease.task
    with lease.store.database.read() as session:
        job = finding.job(session, task.owner, task.job_id)
        page = session.get(PageRow, (job.id, int(task.target)), options=[undefer(PageRow.result)])
    if not page:
        raise queue.taken_away()
    if job.state == "queued":
        lease.commit(lambda session: lifecycle.start(session, finding.job(session, task.owner, job.id, lock=True)))
    return job, page, next(unpack(PageResult, page.result)) if page.result else None


def _met_trouble(attempt: Attempt) -> bool:
    """Whether the server may be to blame. One that is frozen shows only as a page out of time."""
    return attempt.outcome == "timeout" or bool(attempt.error and attempt.error.code in SERVER_TROUBLE)


def _read(renderers: Renderers, source: SourceFile, job: JobRow, page: PageRow, reader: Reader) -> PageResult:
    try:
        return read_file_page(renderers, source, page.number, reader)
    except (Cancelled, RenderFailed, RefusedFile):
        raise
    except Exception as error:  # it would fail the same way again, at the price of the model's time
        log.exception("the page failed", extra={"page": page.number})
        return results.failure(job, page, problem_of(error))


def _store(lease: Lease, new: PageResult, earlier: PageResult | None, engine: EngineInfo | None) -> None:
    task, kept = lease.task, reread.better(new, earlier)
    encoded, status = pack(kept), kept.page.status

    def change(session: Session) -> None:
        job = finding.job(session, task.owner, task.job_id, lock=True)
        queue.complete(session, task)
        page = session.get_one(PageRow, (job.id, kept.page.number))
        page.result, page.status = encoded, status
        job.engine = engine.model_dump() if engine else job.engine
        lifecycle.page_done(session, job, page.number, status)
        count(session, _amounts(new))

    lease.commit(change)
    told = {"page": kept.page.number, "status": status, "attempts": len(new.page.attempts)}
    log.info("page read", extra=told | {"code": new.page.error and new.page.error.code})


def _amounts(result: PageResult) -> Counter[tuple[str, str]]:
    attempts = result.page.attempts
    amounts: Counter[tuple[str, str]] = Counter([("pages", result.page.status)])
    amounts.update(("requests", attempt.outcome) for attempt in attempts)
    amounts.update(("loops", attempt.loop.trigger) for attempt in attempts if attempt.loop)
    amounts.update(("retries", strategy) for _, strategy in {(a.round, a.strategy) for a in attempts if a.round})
    amounts["output_tokens", ""] = sum(attempt.output_tokens for attempt in attempts)
    amounts["wasted_tokens", ""] = sum(attempt.loop.wasted_tokens for attempt in attempts if attempt.loop)
    return amounts


@dataclass
class _Witness:
    """Tells of loops and retries as they happen, and keeps the images that cannot be rendered again."""

    lease: Lease
    page: int
    index: int  # of the next attempt, among all that the page has had
    keeps_all: bool
    round: int = 0
    images: dict[int | None, bytes] = field(default_factory=dict)

    def attempted(self, attempt: Attempt, request: Request) -> None:
        if attempt.strategy != "page" or self.index or self.keeps_all:
            self.images[self.index] = request.png
        if attempt.loop or attempt.round > self.round:
            with suppress(Unavailable), self.lease.store.database.write() as session:  # progress is not worth a wait
                self._tell(session, attempt)
        self.index, self.round = self.index + 1, attempt.round

    def store_images(self) -> None:
        for index, png in self.images.items():
            if self.lease.stop.is_set():
                raise queue.taken_away()
            self.lease.store.files.put(names.image(str(self.lease.task.job_id), self.page, index), io.BytesIO(png))

    def _tell(self, session: Session, attempt: Attempt) -> None:
        job = finding.job(session, self.lease.task.owner, self.lease.task.job_id, lock=True)
        about = {"page": self.page, "attempt": self.index, "round": attempt.round, "strategy": attempt.strategy}
        if attempt.round > self.round:
            events.tell(session, job, "retry", **about)
        if attempt.loop:
            events.tell(session, job, "loop", **about, **attempt.loop.model_dump())
