"""Routes that give what a job has read."""

from functools import partial
from typing import Annotated, Any
from urllib.parse import quote

from anyio.to_thread import run_sync
from fastapi import APIRouter, Path, Query, Request, Response

from layout.errors import BadOption
from layout.exports.options import DEFAULT_EXPORT_OPTIONS, ExportOptions
from layout.exports.pictures import Picture
from layout.result import Result, Table
from service.api.bodies import base_url
from service.api.context import Owner, Service
from service.api.downloads import DOCUMENTED, ChunkChars, Format, Furniture, download, one_format, streamed
from service.api.exporting import export_file, json_file, load_result
from service.api.problems import documented
from service.stems import safe_path
from workers.jobs import finding, pictures
from workers.jobs.etags import etag

router = APIRouter(prefix="/v1/jobs/{job_id}", tags=["results"], responses=documented(404, 409))

MOST = 2**31 - 1
PNG: dict[int | str, dict[str, Any]] = {200: {"content": {"image/png": {}}}}
Unfinished = Annotated[bool, Query(description="While it runs: the pages so far, with the rest as failed.")]
Original = Annotated[bool, Query(description="As it was before any correction or approval.")]
Earlier = Annotated[int | None, Query(ge=0, le=MOST, description="As it was at this revision of the job's history.")]


@router.get("/result", response_model=Result, responses=DOCUMENTED)
async def get_result(
    request: Request,
    service: Service,
    owner: Owner,
    job_id: str,
    format: Format = "json",
    unfinished: Unfinished = False,
    original: Original = False,
    revision: Earlier = None,
    furniture: Furniture = True,
    chunk_chars: ChunkChars = DEFAULT_EXPORT_OPTIONS.chunk_chars,
) -> Response:
    name, job = one_format(format), await run_sync(finding.job_now, service.store.database, owner, job_id)
    if original and revision is not None:
        raise BadOption("bad_option", "Ask for `original` or for a `revision`, and not for both.")
    revision = None if revision == job.revision else revision
    blocks = await load_result(service.store, job, unfinished, original, revision)
    if name == "json":
        response = streamed(await json_file(service.store, blocks), name)
    else:
        link = partial(_picture_link, f"{base_url(request, service.store)}/v1/jobs/{job.id}")
        export = await export_file(service.store, blocks, name, ExportOptions(furniture, chunk_chars, link))
        response = download(*export, name, safe_path(job.name).stem)
    response.headers["ETag"] = etag(job, original) if revision is None else f'"{revision}"'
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


@router.get("/pages/{number}/image", response_class=Response, responses=PNG)
async def get_image(
    service: Service,
    owner: Owner,
    job_id: str,
    number: Annotated[int, Path(ge=0, le=MOST)],
    attempt: Annotated[int | None, Query(ge=0, le=MOST, description="An index into the page's `attempts`.")] = None,
) -> Response:
    """The page as a viewer shows it, or the image that one attempt sent to the model."""
    job = await run_sync(finding.job_now, service.store.database, owner, job_id)
    return Response(await service.paint(pictures.page_image, job, number, attempt), media_type="image/png")


@router.get("/pages/{number}/pictures/{picture}", response_class=Response, responses=PNG)
async def get_picture(
    service: Service,
    owner: Owner,
    job_id: str,
    number: Annotated[int, Path(ge=0, le=MOST)],
    picture: Annotated[int, Path(ge=0, le=MOST, description="Its number on the page, from 1.")],
) -> Response:
    """One of a page's pictures. The result's Markdown refers to them here."""
    job = await run_sync(finding.job_now, service.store.database, owner, job_id)
    found = await run_sync(pictures.find_picture, service.store, job, number, picture)
    return Response((await service.paint(pictures.picture_pngs, job, [found]))[found], media_type="image/png")


def _picture_link(job_url: str, picture: Picture) -> str:
    return quote(f"{job_url}/pages/{picture.page}/pictures/{picture.number}", safe=":/%[]")
