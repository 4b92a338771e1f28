"""A job's progress as server-sent events."""

import asyncio
import time
from collections.abc import AsyncIterator
from typing import Annotated

from fastapi import APIRouter, Header
from fastapi.responses import StreamingResponse
from pydantic_core import to_json
from starlette.concurrency import run_in_threadpool

from service.api.context import Owner, Parts, Service
from service.api.problems import documented
from workers.errors import NotFound, Unavailable
from workers.jobs import events, finding, views
from workers.store.tables import Event

router = APIRouter(prefix="/v1/jobs/{job_id}", tags=["jobs"], responses=documented(404))

POLL_SECONDS = 0.25
PING_SECONDS = 15  # proxies close a connection that stays silent
EXAMPLE = 'id: 7\nevent: page\ndata: {"type":"page","page":1,"status":"recovered","pages_done":1,"pages_total":2}\n\n'


@router.get(
    "/events",
    response_class=StreamingResponse,
    responses={200: {"content": {"text/event-stream": {"example": EXAMPLE}}}},
)
def get_events(
    service: Service, owner: Owner, job_id: str, last_event_id: Annotated[int, Header(ge=0, lt=2**63)] = 0
) -> StreamingResponse:
    """`running`, `loop`, `retry` and `page`, from the start or after `Last-Event-ID`. Then `end`, with the job."""
    _news(service, owner, job_id, last_event_id)
    headers = {"Cache-Control": "no-cache", "X-Accel-Buffering": "no"}
    return StreamingResponse(_stream(service, owner, job_id, last_event_id), 200, headers, "text/event-stream")


async def _stream(service: Parts, owner: str, job_id: str, last_id: int) -> AsyncIterator[bytes]:
    pinged_at = float("-inf")
    while not service.closing.is_set():
        try:
            job, news = await run_in_threadpool(_news, service, owner, job_id, last_id)
        except NotFound:
            return
        except Unavailable:
            job, news = None, []
        for event in news:
            last_id = event.id
            yield b"id: %d\n" % event.id + _frame(event.type, {"type": event.type, **event.data})
        if news:
            continue
        if job and job.state not in views.UNFINISHED:
            yield _frame("end", {"type": "end", **job.model_dump()})
            return
        if time.monotonic() - pinged_at > PING_SECONDS:
            pinged_at = time.monotonic()
            yield b": waiting\n\n"
        await asyncio.sleep(POLL_SECONDS)


def _news(service: Parts, owner: str, job_id: str, last_id: int) -> tuple[views.Job, list[Event]]:
    """The job is read first: if it has ended, all of its events are there to be read."""
    with service.store.database.read() as session:
        return views.of_job(finding.job(session, owner, job_id)), events.after(session, job_id, last_id)


def _frame(type: str, data: object) -> bytes:
    return b"event: %s\ndata: %s\n\n" % (type.encode(), to_json(data, ensure_ascii=True))
