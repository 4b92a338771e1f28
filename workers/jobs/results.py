"""A job's result: the stored one, or one put together from the pages as they stand."""

import io
from importlib.metadata import version
from typing import IO, Literal

from pydantic_core import to_json
from sqlalchemy import select
from sqlalchemy.orm import undefer

from layout.assemble import assemble
from layout.report import failed_page
from layout.result import EngineInfo, File, PageResult, Problem, Result
from workers.errors import Conflict, NotFound
from workers.jobs.views import UNFINISHED
from workers.store.store import Store
from workers.store.tables import Job, Page

NOT_YET = Problem(code="not_read_yet", detail="The page has not been read yet.")
CANCELLED = Problem(code="cancelled", detail="The job was cancelled before this page was read.")


def encoded(result: Result) -> bytes:
    """As JSON with each table on a line of its own after the first, so that one can be had without parsing all."""
    rest = result.model_dump_json(exclude={"pages", "tables"})[:-1]
    pages = ",".join(page.model_dump_json() for page in result.pages)
    tables = ",".join(f"\n{table.model_dump_json()}" for table in result.tables)
    return f'{rest},"pages":[{pages}],"tables":[{tables}\n]}}'.encode()


def table_json(store: Store, job: Job, table_id: str) -> bytes:
    start = b'{"id":%s,' % to_json(table_id)
    with open_result(store, job, unfinished=False) as lines:
        for line in lines:
            if line.startswith(start):
                return line.rstrip(b",\n")
    raise NotFound("table_not_found", "The job has no such table. They are counted from t1.")


def result_json(store: Store, job: Job, unfinished: bool) -> bytes:
    with open_result(store, job, unfinished) as file:
        return file.read()


def open_result(store: Store, job: Job, unfinished: bool) -> IO[bytes]:
    if job.result_key:
        return store.files.open(job.result_key)
    if job.state in UNFINISHED and not unfinished:
        raise Conflict("job_not_finished", f"The job is {job.state}. Wait, or add unfinished=true for what is read.")
    if not job.kind:
        why = f"it was refused. {job.error['detail']}" if job.error else "its file has not been opened."
        raise Conflict("no_result", f"The job has no result: {why}")
    return io.BytesIO(encoded(from_pages(store, job)))


def from_pages(store: Store, job: Job) -> Result:
    """A page that has not been read is in it as failed, so that no result hides a gap."""
    with store.database.read() as session:
        pages = list(session.scalars(select(Page).where(Page.job_id == job.id).options(undefer(Page.result))))
    gap = NOT_YET if job.state in UNFINISHED and job.pages_done < job.pages_total else CANCELLED
    parts = (PageResult.model_validate_json(page.result) if page.result else failure(job, page, gap) for page in pages)
    file = File(name=job.name, sha256=job.sha256, page_count=job.page_count)
    return assemble(file, _engine(store, job), parts, job.options["stitch"], job.options.get("locale"))


def failure(job: Job, page: Page, error: Problem) -> PageResult:
    return failed_page(page.number, (page.width, page.height), "pt" if job.kind == "pdf" else "px", error)


def _engine(store: Store, job: Job) -> EngineInfo:
    if job.engine:
        engine = EngineInfo.model_validate(job.engine)
        for name in job.options.keys() & {"schema", "locale"}:  # a retry may bring a new one, and read no page
            engine.options[name] = job.options[name]
        return engine
    settings = store.settings  # no page has reached a model, so this is what one would have reached
    kind: Literal["embedded", "server"] = "embedded" if settings.is_embedded and not settings.broker_url else "server"
    is_native = job.options["mode"] == "native"
    return EngineInfo(
        kind="native" if is_native else kind, model=None, version=version("whiteout"), options=job.options
    )
