"""Makes a new revision of a job's result for a request, on top of whichever is the newest."""

import logging
from collections.abc import Awaitable, Callable
from dataclasses import dataclass
from datetime import UTC, datetime
from typing import Annotated

from anyio import Lock
from anyio.to_thread import run_sync
from fastapi import Depends, Request, Response

from layout.semantics.corrections import Correction
from layout.storage.stored import PackedResult
from service.api.bodies import IfMatch
from service.api.context import Owner, Service
from service.api.exporting import load_versions, run_by_size, size_of
from service.api.review_requests import Reviewer
from workers.jobs import finding, revisions
from workers.jobs.etags import etag
from workers.jobs.revising import NewValues, Revision, Versions, approve, correct
from workers.jobs.views import is_approved
from workers.store.tables import JobRow

log = logging.getLogger(__name__)


@dataclass
class Reviser:
    """Its fields are those of the request. It gives the response the job's new `ETag`."""

    request: Request
    response: Response
    service: Service
    owner: Owner
    job_id: str
    reviewer: Reviewer
    if_match: IfMatch = None

    async def job(self, run: int | None = None) -> JobRow:
        return await run_sync(revisions.to_revise, self.service.store, self.owner, self.job_id, self.if_match, run)

    async def correct(self, correction: Correction | NewValues) -> tuple[PackedResult, Revision]:
        """Returns the corrected result, and its revision."""
        store, first = self.service.store, await self.job()
        others = await run_sync(revisions.other_readings, store, first)

        async def make(job: JobRow, versions: Versions) -> Revision:
            added = await run_sync(revisions.tables_added, store, job)
            return await run_by_size(
                size_of(versions.current), correct, versions, correction, job.options, others, added
            )

        return (await self.revise(make, first.run))[1:]

    async def approve(self) -> JobRow:
        """Returns the job once it is approved. One that is approved already stays as it is."""
        store, job = self.service.store, await self.job()
        while not is_approved(job):
            room, schema = store.settings.webhook_bytes if job.webhook_url else 0, job.options.get("schema")
            versions = await load_versions(store, job)
            revision = await run_by_size(size_of(versions.current), approve, versions, datetime.now(UTC), room, schema)
            if approved := await run_sync(revisions.commit, store, job, revision, self.reviewer):
                log.info("job approved", extra={"job_id": job.id})
            job = approved or await self.job(job.run)
        self.response.headers["ETag"] = etag(job)
        return job

    async def revise(
        self, make: Callable[[JobRow, Versions], Awaitable[Revision]], run: int
    ) -> tuple[JobRow, PackedResult, Revision]:
        """Stores what `make` gives. With no `If-Match`, it is made again on top of another's change meanwhile."""
        store = self.service.store
        async with self.request.app.state.correcting.setdefault(self.job_id, Lock()):  # to spare work that is redone
            while True:
                versions = await load_versions(store, job := await self.job(run))
                revision = await make(job, versions)
                if revised := await run_sync(revisions.commit, store, job, revision, self.reviewer):
                    log.info("job corrected", extra={"job_id": job.id})
                    self.response.headers["ETag"] = etag(revised)
                    return revised, versions.original | revision.changes, revision


async def _with_job(reviser: Annotated[Reviser, Depends()]) -> Reviser:
    """Refuses a request about a job that is not the caller's, before its body is read."""
    await run_sync(finding.job_now, reviser.service.store.database, reviser.owner, reviser.job_id)
    return reviser


Revising = Annotated[Reviser, Depends(_with_job)]
