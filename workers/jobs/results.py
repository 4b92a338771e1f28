"""A job's result: the stored one, or one put together from the pages as they stand."""

from typing import Literal

from sqlalchemy import select
from sqlalchemy.orm import undefer

from layout.errors import Conflict
from layout.result import EngineInfo, File, PageResult, Problem
from layout.storage.packed import pack
from layout.structure.report.page import failed_page
from layout.version import __version__
from workers.jobs import finding
from workers.jobs.exports import PackedPages
from workers.jobs.views import UNFINISHED
from workers.render.source import unit_of
from workers.store.store import Store
from workers.store.tables import JobRow, PageRow

NOT_YET = Problem(code="not_read_yet", detail="The page has not been read yet.")
CANCELLED = Problem(code="cancelled", detail="The job was cancelled before this page was read.")
NOT_FILLED = Problem(code="cancelled", detail="The job was cancelled before its schema was filled.")


def check_has_result(job: JobRow, unfinished: bool) -> None:
    if job.result_key:
        return
    if job.state in UNFINISHED and not unfinished:
        raise Conflict("job_not_finished", f"The job is {job.state}. Wait, or add unfinished=true for what is read.")
    if not job.kind:
        why = f"it was refused. {job.error['detail']}" if job.error else "its file has not been opened."
        raise Conflict("no_result", f"The job has no result: {why}")


def packed_pages(store: Store, job: JobRow) -> PackedPages:
    """Returns the pages as they stand. One that has not been read is there as failed, so that no result hides a gap."""
    gap = NOT_YET if job.state in UNFINISHED and job.pages_done < job.pages_total else CANCELLED
    query = select(PageRow).where(PageRow.job_id == job.id).options(undefer(PageRow.result)).order_by(PageRow.number)
    with store.database.read() as session:
        rows = list(session.scalars(query))
        finding.job(session, job.owner, job.id)  # or a job that is deleted meanwhile would seem to have no pages
    pages = [page.result or pack(failure(job, page, gap)) for page in rows]
    file = File(name=job.name, sha256=job.sha256, page_count=job.page_count)
    return PackedPages(file, _engine(store, job), pages, job.options["stitch"], job.options.get("locale"))


def why_unfilled(job: JobRow) -> Problem | None:
    """Returns why a job that has ended with no stored result did not fill its schema, if it has one."""
    if job.state in UNFINISHED or not job.options.get("schema"):
        return None
    return Problem(**job.error) if job.error else NOT_FILLED


def failure(job: JobRow, page: PageRow, error: Problem) -> PageResult:
    return failed_page(page.number, (page.width, page.height), unit_of(job.kind), error)


def _engine(store: Store, job: JobRow) -> EngineInfo:
    if job.engine:
        engine = EngineInfo.model_validate(job.engine)
        for name in ("schema", "locale", "min_confidence"):  # a retry may change these, and read no page
            engine.options.pop(name, None)
            if name in job.options:
                engine.options[name] = job.options[name]
        return engine
    settings = store.settings  # no page has reached a model, so this is what one would have reached
    kind: Literal["embedded", "server"] = "embedded" if settings.is_embedded and not settings.broker_url else "server"
    is_native = job.options["mode"] == "native"
    return EngineInfo(kind="native" if is_native else kind, model=None, version=__version__, options=job.options)
