"""Routes for many files at once."""

import logging
import zipfile
from collections.abc import Iterator

from fastapi import APIRouter, Request, Response
from fastapi.responses import StreamingResponse
from starlette.concurrency import run_in_threadpool

from layout.exports.formats import EXPORTS
from layout.result import Result
from service.api import bodies
from service.api.context import Owner, Service
from service.api.downloads import Formats, formats
from service.api.problems import documented
from service.api.results import Unfinished
from service.stems import safe_path, unique_stems
from workers.errors import Conflict, NotFound
from workers.jobs import finding, intake, results, stopping, views
from workers.jobs.views import UNFINISHED, Batch
from workers.store.store import Store

log = logging.getLogger(__name__)
router = APIRouter(prefix="/v1/batches", tags=["batches"])


@router.post("", status_code=202, responses=documented(409, 413, 429), openapi_extra=bodies.documented("files", True))
async def create_batch(
    request: Request, response: Response, service: Service, owner: Owner, idempotency_key: bodies.IdempotencyKey = None
) -> Batch:
    """Upload files, or zips of them. Each becomes a job, and one that is refused is a failed job."""
    async with bodies.order_of(request, service.store, owner, idempotency_key, "files") as (order, uploads):
        row = await service.upload(intake.submit_batch, service.store, order, uploads)
    batch = await run_in_threadpool(get_batch, service, owner, row.id)
    log.info("batch accepted", extra={"batch_id": row.id, "owner": owner, "jobs": sum(batch.counts.values())})
    response.headers["Location"] = f"/v1/batches/{row.id}"
    return batch


@router.get("/{batch_id}", responses=documented(404))
def get_batch(service: Service, owner: Owner, batch_id: str) -> Batch:
    """Its jobs are at `/v1/jobs?batch_id=`."""
    with service.store.database.read() as session:
        return views.of_batch(session, finding.batch(session, owner, batch_id))


@router.get(
    "/{batch_id}/result",
    response_class=StreamingResponse,
    responses={200: {"content": {"application/zip": {}}}, **documented(404, 409)},
)
def get_batch_result(
    service: Service, owner: Owner, batch_id: str, format: Formats = "json", unfinished: Unfinished = False
) -> StreamingResponse:
    """A zip with `STEM.FORMAT` for each file, and `STEM.error.txt` for one that has no result."""
    names, batch = formats(format), get_batch(service, owner, batch_id)
    if batch.state in UNFINISHED and not unfinished:
        raise Conflict("batch_not_finished", f"The batch is {batch.state}. Wait, or add unfinished=true.")
    headers = {"Content-Disposition": f'attachment; filename="{batch.id}.zip"'}
    return StreamingResponse(_zipped(_entries(service.store, owner, batch.id, names)), 200, headers, "application/zip")


@router.post("/{batch_id}/cancel", responses=documented(404, 409))
def cancel_batch(service: Service, owner: Owner, batch_id: str) -> Batch:
    """Cancel those of its jobs that have not ended."""
    stopping.cancel_batch(service.store, owner, batch_id)
    return get_batch(service, owner, batch_id)


@router.delete("/{batch_id}", status_code=204, responses=documented(404))
def delete_batch(service: Service, owner: Owner, batch_id: str) -> None:
    """Erase it with all of its jobs."""
    stopping.delete_batch(service.store, owner, batch_id)


def _entries(store: Store, owner: str, batch_id: str, names: list[str]) -> Iterator[tuple[str, bytes]]:
    jobs = [(job.id, safe_path(job.name)) for some in finding.members(store.database, batch_id) for job in some]
    for (job_id, _), stem in zip(jobs, unique_stems([name for _, name in jobs]), strict=True):
        try:
            with store.database.read() as session:
                job = finding.job(session, owner, job_id)
            encoded = results.result_json(store, job, unfinished=True)
        except (Conflict, NotFound) as error:
            yield f"{stem.as_posix()}.error.txt", f"{error}\n".encode()
            continue
        for name in names:
            content = encoded if name == "json" else EXPORTS[name].write(Result.model_validate_json(encoded))
            yield f"{stem.as_posix()}.{name}", content


class _Sink:
    """What a zip has written so far."""

    def __init__(self) -> None:
        self._parts: list[bytes] = []

    def write(self, data: bytes, /) -> int:
        self._parts.append(data)
        return len(data)

    def flush(self) -> None:
        """Taking is the only flush."""

    def close(self) -> None:
        self._parts.clear()

    def take(self) -> bytes:
        taken, self._parts = b"".join(self._parts), []
        return taken


def _zipped(entries: Iterator[tuple[str, bytes]]) -> Iterator[bytes]:
    sink = _Sink()
    with zipfile.ZipFile(sink, "w", zipfile.ZIP_DEFLATED) as archive:
        for name, content in entries:
            archive.writestr(name, content)
            yield sink.take()
    yield sink.take()
