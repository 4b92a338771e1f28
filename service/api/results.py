"""Routes that give what a job has read."""

from typing import Annotated

from anyio.to_thread import run_sync
from fastapi import APIRouter, Path, Query, Response

from layout.errors import Conflict, RefusedFile
from layout.exports.options import DEFAULT_EXPORT_OPTIONS, ExportOptions
from layout.result import Result, Table
from service.api.context import Owner, Service
from service.api.downloads import DOCUMENTED, ChunkChars, Format, Furniture, download, one_format, streamed
from service.api.exporting import export_file, json_file, load_result
from service.api.problems import documented
from service.stems import safe_path
from workers.jobs import finding, pictures
from workers.jobs.etags import etag

router = APIRouter(prefix="/v1/jobs/{job_id}", tags=["results"], responses=documented(404, 409))

MOST = 2**31 - 1
Unfinished = Annotated[bool, Query(description="While it runs: the pages so far, with the rest as failed.")]
Original = Annotated[bool, Query(description="As it was before any correction or approval.")]


@router.get("/result", response_model=Result, responses=DOCUMENTED)
async def get_result(
    service: Service,
    owner: Owner,
    job_id: str,
    format: Format = "json",
    unfinished: Unfinished = False,
    original: Original = False,
    furniture: Furniture = True,
    chunk_chars: ChunkChars = DEFAULT_EXPORT_OPTIONS.chunk_chars,
) -> Response:
    name, job = one_format(format), await run_sync(finding.job_now, service.store.database, owner, job_id)
    blocks = await load_result(service.store, job, unfinished, original)
    if name == "json":
        response = streamed(await json_file(service.store, blocks), name)
    else:
        export = await export_file(service.store, blocks, name, ExportOptions(furniture, chunk_chars))
        response = download(*export, name, safe_path(job.name).stem)
    response.headers["ETag"] = etag(job, original)
    return response


@router.get("/tables/{table_id}", response_model=Table, responses=DOCUMENTED)
async def get_table(service: Service, owner: Owner, job_id: str, table_id: str, format: Format = "json") -> Response:
    name, job = one_format(format), await run_sync(finding.job_now, service.store.database, owner, job_id)
    blocks = await load_result(service.store, job)
    if name == "json":
        response = streamed(await json_file(service.store, blocks, table_id), name)
    else:
        export = await export_file(service.store, blocks, name, DEFAULT_EXPORT_OPTIONS, table_id)
        response = download(*export, name, f"{safe_path(job.name).stem}.{table_id}")
    response.headers["ETag"] = etag(job)
    return response


@router.get("/pages/{number}/image", response_class=Response, responses={200: {"content": {"image/png": {}}}})
async def get_image(
    service: Service,
    owner: Owner,
    job_id: str,
    number: Annotated[int, Path(ge=0, le=MOST)],
    attempt: Annotated[int | None, Query(ge=0, le=MOST, description="An index into the page's `attempts`.")] = None,
) -> Response:
    """The page as a viewer shows it, or the image that one attempt sent to the model."""
    job = await run_sync(finding.job_now, service.store.database, owner, job_id)
    try:
        png = await run_sync(
            pictures.picture, service.store, service.painters, job, number, attempt, limiter=service.painting
        )
    except RefusedFile:
        raise Conflict("no_image", "The page was not read, and the file's password is no longer kept.") from None
    return Response(png, media_type="image/png")
