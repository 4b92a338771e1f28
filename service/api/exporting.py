"""A job's result as a file to send. A big one is made by a child process, so that no other request waits for it."""

from collections.abc import AsyncIterator, Callable, Iterator
from contextlib import ExitStack, asynccontextmanager, closing
from dataclasses import dataclass
from pathlib import Path
from typing import IO, TypeVar, TypeVarTuple

from anyio import CancelScope, CapacityLimiter
from anyio.to_thread import run_sync

from layout.errors import NotFound, RenderFailed, Unavailable
from layout.exports.choices import Choices
from layout.exports.files import Verdict, assemble_unfinished, copy_table, export_file
from workers.jobs import results
from workers.render.processes import Renderers
from workers.store.files import disk_errors
from workers.store.store import Store
from workers.store.tables import Job

Args = TypeVarTuple("Args")
T = TypeVar("T")

BIG = 1 << 20  # bytes of JSON: under this, an export takes less time than starting a process
MOST_SECONDS = 1800
PIECE = 1 << 18  # bytes
_CHILDREN = CapacityLimiter(2)  # a request that waits for one holds no thread


@dataclass(frozen=True)
class Source:
    """A result on this machine's disk. The files that it gives are open, and outlast it."""

    path: Path
    folder: Path

    async def json(self, table_id: str | None = None) -> IO[bytes]:
        target = self.folder / "table"
        if table_id and not await run_sync(_on_disk, copy_table, self.path, table_id, target):
            raise _no_table()
        return await run_sync(_open, target if table_id else self.path)

    async def export(self, name: str, choices: Choices, table_id: str | None = None) -> tuple[IO[bytes], Verdict]:
        target = self.folder / f"export.{name}"
        if not (verdict := await made(self.path, export_file, self.path, name, table_id, target, choices)):
            raise _no_table()
        return await run_sync(_open, target), verdict


@asynccontextmanager
async def source_of(store: Store, job: Job, unfinished: bool, original: bool = False) -> AsyncIterator[Source]:
    """The stored result, or one put together from the pages as they stand. `original` is before any review."""
    results.check_has_result(job, unfinished)
    stack = ExitStack()
    try:
        folder = await run_sync(stack.enter_context, store.scratch.temporary())
        if key := (original and job.original_key) or job.result_key:
            path = await run_sync(stack.enter_context, store.scratch.local(key))
        else:
            pages, path = folder / "pages", folder / "result"
            await run_sync(_on_disk, _save_pages, store, job, pages)
            unfilled, previous = results.why_unfilled(job), None
            if unfilled and job.previous_key:
                previous = await run_sync(stack.enter_context, store.scratch.local(job.previous_key))
            await made(pages, assemble_unfinished, results.draft(store, job), pages, unfilled, previous, path)
        yield Source(path, folder)
    finally:
        with CancelScope(shield=True):
            await run_sync(stack.close)


def pieces(file: IO[bytes]) -> Iterator[bytes]:
    with file:
        while piece := file.read(PIECE):
            yield piece


async def made(source: Path, function: Callable[[*Args], T], *args: *Args) -> T:
    """On a thread, or in a child if `source` is big."""
    if (await run_sync(lambda: _on_disk(source.stat))).st_size < BIG:
        return await run_sync(lambda: _on_disk(function, *args))
    return await run_sync(lambda: _in_child(function, *args), limiter=_CHILDREN)


def _in_child(function: Callable[[*Args], T], *args: *Args) -> T:
    """One of its own, which gives all its memory back."""
    try:
        with closing(Renderers(1, MOST_SECONDS)) as child:
            return child.run(function, *args)
    except RenderFailed as error:
        causes = {"render_timeout": "it took too long", "render_crashed": "its process died, perhaps for memory"}
        cause = causes.get(error.code) or error.detail.partition("(")[2].removesuffix(").")
        raise Unavailable("export_failed", f"The export could not be made: {cause}.") from None


def _on_disk(function: Callable[[*Args], T], *args: *Args) -> T:
    with disk_errors():
        return function(*args)


def _open(path: Path) -> IO[bytes]:
    with disk_errors():
        return path.open("rb")


def _save_pages(store: Store, job: Job, path: Path) -> None:
    with path.open("wb") as file:
        file.writelines(page + b"\n" for page in results.pages_json(store, job))


def _no_table() -> NotFound:
    return NotFound("table_not_found", "The job has no such table. They are counted from t1.")
