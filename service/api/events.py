"""A job's progress as server-sent events."""

from collections.abc import AsyncIterator
from typing import Annotated

from fastapi import APIRouter, Depends, Header
from fastapi.sse import EventSourceResponse, ServerSentEvent
from pydantic_core import to_json
from starlette.concurrency import run_in_threadpool

from layout.errors import NotFound, Unavailable
from service.api.context import Owner, Parts, Service
from service.api.problems import documented
from service.api.watch import Watching
from workers.jobs import events, finding, views
from workers.store.tables import Event

router = APIRouter(prefix="/v1/jobs/{job_id}", tags=["jobs"], responses=documented(404))


def _must_exist(service: Service, owner: Owner, job_id: str) -> None:
    """Before the stream begins, while a 404 can still be given."""
    with service.store.database.read() as session:
        finding.job(session, owner, job_id)


@router.get("/events", response_class=EventSourceResponse, dependencies=[Depends(_must_exist)])
async def get_events(
    service: Service,
    watch: Watching,
    owner: Owner,
    job_id: str,
    last_event_id: Annotated[int, Header(ge=0, lt=2**63)] = 0,
) -> AsyncIterator[ServerSentEvent]:
    """`running`, `loop`, `retry` and `page`, from the start or after `Last-Event-ID`. Then `end`, with the job."""
    while not service.closing.is_set():
        try:
            job, news = await run_in_threadpool(_news, service, owner, job_id, last_event_id)
        except NotFound:
            return
        except Unavailable:
            job, news = None, []
        for event in news:
            last_event_id = event.id
            yield _frame(event.type, event.data, str(event.id))
        if not news and job and job.state not in views.UNFINISHED:
            yield _frame("end", job.model_dump())
            return
        if not news:
            await watch.wait(job_id, last_event_id)


def _news(service: Parts, owner: str, job_id: str, last_id: int) -> tuple[views.Job, list[Event]]:
    """The job is read first: if it has ended, all of its events are there to be read."""
    with service.store.database.read() as session:
        job = finding.job(session, owner, job_id)
        return views.of_job(job, service.store.settings), events.after(session, job_id, last_id)


def _frame(type: str, data: dict[str, object], id: str | None = None) -> ServerSentEvent:
    return ServerSentEvent(event=type, id=id, raw_data=to_json({"type": type, **data}, ensure_ascii=True).decode())
