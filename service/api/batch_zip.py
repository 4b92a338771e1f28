"""A batch's results as one zip, written as it is sent."""

import zipfile
from collections.abc import Iterator

from layout.exports.formats import EXPORTS
from layout.result import Result
from service.stems import safe_path, unique_stems
from workers.errors import Conflict, NotFound
from workers.jobs import finding, results
from workers.store.store import Store


def batch_zip(store: Store, owner: str, batch_id: str, formats: list[str]) -> Iterator[bytes]:
    return _zipped(_entries(store, owner, batch_id, formats))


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
