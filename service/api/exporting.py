"""A job's result as a file to send. A big one is made by a child process, so that no other request waits for it."""

import tempfile
from collections.abc import Callable, Iterator
from contextlib import ExitStack
from functools import partial
from typing import IO, TypeVar, TypeVarTuple

from anyio import CapacityLimiter
from anyio.to_thread import run_sync

from layout.errors import Unavailable
from layout.exports.options import ExportOptions
from layout.semantics.correction_input import no_such_table
from layout.storage.stored import PackedResult, from_zip, json_pieces, table_path, with_originals
from workers.child import ChildError, run_in_child
from workers.jobs import duplicates, history, results
from workers.jobs.exports import ExportStatus, assemble_unfinished, write_export
from workers.jobs.revising import Versions
from workers.jobs.upgrade import OLD_SUFFIX, upgrade
from workers.store.files import disk_errors, read
from workers.store.store import Store
from workers.store.tables import JobRow

Args = TypeVarTuple("Args")
T = TypeVar("T")

BIG = 1 << 17  # packed bytes, or about 1 MB of JSON: under this, an export takes less time than starting a process
JSON_PER_PACKED_BYTE = 8
MOST_SECONDS = 1800
PIECE = 1 << 18  # bytes
MAX_SPOOLED_BYTES = 8 << 20  # of JSON that is sent from memory, and so even when the disk is full
_CHILDREN = CapacityLimiter(2)  # a request that waits for one holds no thread


async def load_result(
    store: Store, job: JobRow, unfinished: bool = False, original: bool = False, revision: int | None = None
) -> PackedResult:
    """Returns the stored result, or one put together from the pages as they stand. `original` is before any review."""
    blocks = await _load_unmarked(store, job, unfinished, original or revision is not None)
    blocks |= {} if revision is None else await load_changes(store, job, revision)
    return await run_sync(_with_marks, store, job, blocks)


async def _load_unmarked(store: Store, job: JobRow, unfinished: bool, original: bool) -> PackedResult:
    results.check_has_result(job, unfinished)
    if original and job.original_key:
        return await _load(store, job.original_key)
    if job.result_key:
        return (await load_versions(store, job)).current
    pages, unfilled = await run_sync(results.packed_pages, store, job), results.why_unfilled(job)
    previous = await _load(store, job.previous_key) if unfilled and job.previous_key else None
    return await run_by_size(sum(map(len, pages.pages)), assemble_unfinished, pages, unfilled, previous)


async def load_versions(store: Store, job: JobRow) -> Versions:
    assert job.result_key
    latest = await _load(store, job.result_key)
    return Versions(await _load(store, job.original_key), latest) if job.original_key else Versions(latest, {})


async def load_changes(store: Store, job: JobRow, revision: int) -> PackedResult:
    """Returns the blocks in which one of the job's revisions differs from the original."""

    def content_key() -> str:
        with store.database.read() as session:
            return history.content_key(session, job, revision)

    key = await run_sync(content_key)
    return {} if key == (job.original_key or job.result_key) else await _load(store, key)


async def json_file(store: Store, blocks: PackedResult, table_id: str | None = None) -> IO[bytes]:
    """Returns the JSON of the result or of one table. It is only decompressed, so it never waits for a child."""

    def write() -> IO[bytes]:
        if (path := table_path(blocks, table_id) if table_id else "") is None:
            raise no_such_table()
        folder = str(store.scratch.folder)
        with disk_errors(), ExitStack() as on_failure:
            file: IO[bytes] = on_failure.enter_context(tempfile.SpooledTemporaryFile(MAX_SPOOLED_BYTES, dir=folder))
            for piece in json_pieces(blocks, path):  # `writelines` would hold all of it in memory first
                file.write(piece)
            file.seek(0)
            on_failure.pop_all()
            return file

    return await run_sync(write)


async def export_file(
    store: Store, blocks: PackedResult, name: str, choices: ExportOptions, table_id: str | None = None
) -> tuple[IO[bytes], ExportStatus]:
    """Returns the result or one table in the format `name`. The file is open, and outlasts its folder."""
    with disk_errors(), store.scratch.temporary() as folder:
        status = await run_by_size(size_of(blocks), write_export, blocks, name, table_id, folder / "export", choices)
        return (folder / "export").open("rb"), status


def pieces(file: IO[bytes]) -> Iterator[bytes]:
    with file:
        while piece := file.read(PIECE):
            yield piece


def size_of(blocks: PackedResult) -> int:
    return sum(map(len, blocks.values()))


async def run_by_size(size: int, function: Callable[[*Args], T], *args: *Args) -> T:
    """Runs the function on a thread, or in a child process if it has `BIG` bytes or more to work on."""
    if size < BIG:
        return await run_sync(lambda: _on_disk(function, *args))
    return await run_sync(lambda: _in_child(function, *args), limiter=_CHILDREN)


async def _load(store: Store, key: str) -> PackedResult:
    if not key.endswith(OLD_SUFFIX):
        return await run_sync(lambda: from_zip(read(store.files, key)))
    with disk_errors(), ExitStack() as stack:
        path = await run_sync(stack.enter_context, store.scratch.local(key))
        return await run_by_size(path.stat().st_size // JSON_PER_PACKED_BYTE, upgrade, path)


def _with_marks(store: Store, job: JobRow, blocks: PackedResult) -> PackedResult:
    with store.database.read() as session:
        originals = duplicates.originals(session, job)
    return with_originals(blocks, originals)


def _in_child(function: Callable[[*Args], T], *args: *Args) -> T:
    """Runs the function in a child of its own, which gives all its memory back."""
    try:
        return run_in_child(partial(_on_disk, function, *args), seconds=MOST_SECONDS)
    except ChildError as error:
        raise Unavailable("export_failed", f"The export could not be made: {error}.") from error


def _on_disk(function: Callable[[*Args], T], *args: *Args) -> T:
    with disk_errors():
        return function(*args)
