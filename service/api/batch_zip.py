"""A batch's results as one zip, written as it is sent."""

import io
import time
import zipfile
from collections.abc import AsyncIterator, Generator
from contextlib import closing
from functools import partial
from itertools import groupby
from pathlib import Path
from typing import IO

from anyio.to_thread import run_sync
from starlette.concurrency import iterate_in_threadpool

from layout.errors import Conflict, NotFound, RenderFailed, Unavailable
from layout.exports.formats import EXPORTS
from layout.exports.options import DEFAULT_EXPORT_OPTIONS, ExportOptions
from layout.exports.pictures import Picture, file_link
from service.api.context import Parts
from service.api.exporting import export_file, json_file, load_result, pieces
from service.stems import safe_path, unique_stems
from workers.jobs import finding
from workers.jobs.pictures import picture_pngs
from workers.store.store import Store


async def batch_zip(
    service: Parts, owner: str, batch_id: str, formats: list[str], choices: ExportOptions = DEFAULT_EXPORT_OPTIONS
) -> AsyncIterator[bytes]:
    sink = _Sink()
    with zipfile.ZipFile(sink, "w") as archive:
        for job_id, stem in await run_sync(_stems, service.store, batch_id):
            own = choices._replace(picture_link=partial(file_link, stem.name))
            async for suffix, content in _files(service, owner, job_id, formats, own):
                with closing(_add(archive, stem.as_posix() + suffix, content)) as steps:
                    async for _ in iterate_in_threadpool(steps):
                        yield sink.take()
    yield sink.take()


def _stems(store: Store, batch_id: str) -> list[tuple[str | None, Path]]:
    with store.database.read() as session:
        files = finding.files_of(session, batch_id)
    stems = unique_stems([safe_path(name) for _, name in files])
    return [(job_id, stem) for (job_id, _), stem in zip(files, stems, strict=True)]


async def _files(
    service: Parts, owner: str, job_id: str | None, formats: list[str], choices: ExportOptions
) -> AsyncIterator[tuple[str, IO[bytes]]]:
    """Yields a job's files, each after its suffix. If one cannot be had, the last gives the reason."""
    store, pictures, reasons = service.store, list[Picture](), list[str]()
    try:
        job = await run_sync(finding.job_now, store.database, owner, job_id)
        blocks = await load_result(store, job, unfinished=True)
        for name in formats:
            if name == "json":
                content = await json_file(store, blocks)
            else:
                try:
                    content, status = await export_file(store, blocks, name, choices)
                except Conflict as error:  # the result has nothing for this format, and may have for the next
                    reasons.append(error.detail)
                    continue
                pictures += status.pictures
            yield f".{EXPORTS[name].suffix}", content
        for _, on_page in groupby(pictures, lambda picture: picture.page):
            for picture, png in (await service.paint(picture_pngs, job, list(on_page))).items():
                yield picture.suffix, io.BytesIO(png)
    except (Conflict, NotFound, RenderFailed, Unavailable) as error:
        if isinstance(error, Unavailable) and error.code != "export_failed":
            raise  # an outage breaks the download off, so that it is tried again
        reasons.append(error.detail)
    if reasons:
        yield ".error.txt", io.BytesIO("".join(f"{reason}\n" for reason in reasons).encode())


def _add(archive: zipfile.ZipFile, name: str, content: IO[bytes]) -> Generator[None]:
    """Pauses after each piece."""
    entry = zipfile.ZipInfo(name, time.localtime()[:6])
    entry.compress_type, entry.file_size = zipfile.ZIP_DEFLATED, content.seek(0, io.SEEK_END)  # for Zip64
    content.seek(0)
    with archive.open(entry, "w") as member:
        for piece in pieces(content):
            member.write(piece)
            yield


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
