"""Waiting for jobs to move. One query serves every waiting request, so idle ones cost next to nothing."""

import asyncio
import math
from collections.abc import Collection
from contextlib import suppress
from typing import Annotated, NamedTuple

from fastapi import Depends, Request
from starlette.concurrency import run_in_threadpool

from layout.errors import Unavailable
from service.api.context import Parts
from workers.jobs import events

POLL_SECONDS = 0.2


class _Wish(NamedTuple):
    job_id: str
    after: float  # an event's id


class Watch:
    def __init__(self, parts: Parts) -> None:
        self._parts = parts
        self._waiting: dict[asyncio.Event, _Wish] = {}
        self._polling: asyncio.Task[None] | None = None

    async def wait(self, job_id: str, after: float = math.inf) -> None:
        """Until the job has ended, is gone or has an event past `after`, or until the service stops."""
        woken = asyncio.Event()
        self._waiting[woken] = _Wish(job_id, after)
        if not self._polling or self._polling.done():
            self._polling = asyncio.create_task(self._poll())
        try:
            await woken.wait()
        finally:
            del self._waiting[woken]

    async def _poll(self) -> None:
        try:
            while self._waiting and not self._parts.closing.is_set():
                await asyncio.sleep(POLL_SECONDS)
                waiting = self._waiting.copy()
                with suppress(Unavailable):
                    latest = await run_in_threadpool(self._latest, {wish.job_id for wish in waiting.values()})
                    for woken, wish in waiting.items():
                        if wish.job_id not in latest or latest[wish.job_id] > wish.after:
                            woken.set()
        finally:
            for woken in self._waiting:
                woken.set()

    def _latest(self, job_ids: Collection[str]) -> dict[str, int]:
        with self._parts.store.database.read() as session:
            return events.latest_of_unfinished(session, job_ids)


async def _watch(request: Request) -> Watch:
    watch: Watch = request.app.state.watch
    return watch


Watching = Annotated[Watch, Depends(_watch)]
