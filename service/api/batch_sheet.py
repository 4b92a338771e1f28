"""A batch's results as one workbook."""

import pickle
from pathlib import Path
from typing import IO

from anyio.to_thread import run_sync

from layout.errors import Conflict, NotFound
from layout.exports.batch_workbook import Summary, missing
from layout.exports.files import pile_file, summary_of_file
from service.api.exporting import made, source_of
from workers.jobs import finding
from workers.store.files import disk_errors
from workers.store.store import Store


async def batch_sheet(store: Store, owner: str, batch_id: str) -> IO[bytes]:
    """The file is open, and outlasts its folder. Each document's part waits on disk, so the API holds only one."""
    with disk_errors(), store.scratch.temporary() as folder:
        summaries, target = folder / "summaries", folder / "sheet"
        summaries.touch()
        for job_id, name in await run_sync(_files, store, batch_id):
            await run_sync(_append, summaries, await _summary(store, owner, job_id, name))
        await made(summaries, pile_file, summaries, target)
        return target.open("rb")


async def _summary(store: Store, owner: str, job_id: str | None, name: str) -> Summary:
    try:
        async with source_of(
            store, await run_sync(finding.job_now, store.database, owner, job_id), unfinished=True
        ) as source:
            return await made(source.path, summary_of_file, source.path, name)
    except (Conflict, NotFound) as error:
        return missing(name, error.detail)


def _append(path: Path, summary: Summary) -> None:
    with path.open("ab") as file:
        pickle.dump(summary, file)


def _files(store: Store, batch_id: str) -> list[tuple[str | None, str]]:
    with store.database.read() as session:
        return finding.files_of(session, batch_id)
