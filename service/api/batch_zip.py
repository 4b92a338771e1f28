"""A batch's results as one zip, written as it is sent."""

import io
import time
import zipfile
from collections.abc import AsyncIterator, Generator
from contextlib import closing
from pathlib import Path
from typing import IO

from anyio.to_thread import run_sync
from starlette.concurrency import iterate_in_threadpool

from layout.errors import Conflict, NotFound, Unavailable
from layout.exports.formats import EXPORTS
from layout.exports.options import DEFAULT_EXPORT_OPTIONS, ExportOptions
from service.api.exporting import export_file, json_file, load_result, pieces
from service.stems import safe_path, unique_stems
from workers.jobs import finding
from workers.store.store import Store


async def batch_zip(
    store: Store, owner: str, batch_id: str, formats: list[str], choices: ExportOptions = DEFAULT_EXPORT_OPTIONS
) -> AsyncIterator[bytes]:
    sink = _Sink()
    with zipfile.ZipFile(sink, "w") as archive:
        for job_id, stem in await run_sync(_stems, store, batch_id):
            for suffix, content in (await _files(store, owner, job_id, formats, choices)).items():
                with closing(_add(archive, f"{stem.as_posix()}.{suffix}", content)) as steps:
                    async for _ in iterate_in_threadpool(steps):
                        yield sink.take()
    yield sink.take()


def _stems(store: Store, batch_id: str) -> list[tuple[str | None, Path]]:
    with store.database.read() as session:
        files = finding.files_of(session, batch_id)
    stems = unique_stems([safe_path(name) for _, name in files])
    return [(job_id, stem) for (job_id, _), stem in zip(files, stems, strict=True)]


async def _files(
    store: Store, owner: str, job_id: str | None, formats: list[str], choices: ExportOptions
) -> dict[str, IO[bytes]]:
    """By suffix. What cannot be had is named, with the reason."""
    files: dict[str, IO[bytes]] = {}
    try:
        job = await run_sync(finding.job_now, store.database, owner, job_id)
        blocks = await load_result(store, job, unfinished=True)
        for name in formats:
            if name == "json":
                files["json"] = await json_file(store, blocks)
            else:
                files[EXPORTS[name].suffix], _ = await export_file(store, blocks, name, choices)
    except (Conflict, NotFound, Unavailable) as error:
        if isinstance(error, Unavailable) and error.code != "export_failed":
            raise  # an outage breaks the download off, so that it is tried again
        files["error.txt"] = io.BytesIO(f"{error}\n".encode())
    return files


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
