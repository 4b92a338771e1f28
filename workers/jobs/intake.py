"""Taking files in. Once a caller has an id, the file is in storage and its work is in the queue."""

import hashlib
import io
import json
from collections.abc import Iterator, Sequence
from contextlib import contextmanager, suppress
from dataclasses import dataclass
from pathlib import Path
from typing import Any, TypeVar

from pydantic import JsonValue
from sqlalchemy import func, select
from sqlalchemy.exc import IntegrityError
from sqlalchemy.orm import Session

from layout.errors import Conflict, QueueFull, RefusedFile, TooLarge, Unavailable
from workers import queue
from workers.config.options import Options
from workers.fetching.address import Address
from workers.jobs import lifecycle, names, passwords
from workers.jobs.archives import Member, Upload, unpack
from workers.jobs.stored_files import store_copy
from workers.jobs.views import UNFINISHED
from workers.jobs.zip_names import LONGEST_NAME
from workers.pipeline.opening import open_file
from workers.problems import problem_of
from workers.render.processes import Renderers
from workers.store.database import now
from workers.store.store import Store
from workers.store.tables import BatchRow, JobRow, Task, storable

ORPHAN_SECONDS = 86_400  # after which the files of a request that died half-way are erased
EXPANSION = 8  # times the upload limit, which a batch's zips may unpack to

Row = TypeVar("Row", JobRow, BatchRow)


@dataclass(frozen=True)
class Order:
    """All of a request but its files."""

    owner: str
    options: Options
    base_url: str
    webhook_url: str | None = None
    metadata: JsonValue = None
    idempotency_key: str | None = None

    def columns(self) -> dict[str, Any]:
        return {"owner": self.owner, "base_url": self.base_url, "webhook_url": self.webhook_url, "echo": self.metadata}

    def keyed(self, uploads: Sequence[Upload | Address]) -> dict[str, str | None]:
        """The key, and what it stands for. The password is left out: a digest of it would let it be guessed."""
        if not self.idempotency_key:
            return {}
        fields = self.options.shown, self.webhook_url, self.metadata
        told = json.dumps([fields, [_digest(upload) for upload in uploads]], sort_keys=True)
        return {"idempotency_key": self.idempotency_key, "fingerprint": hashlib.sha256(told.encode()).hexdigest()}


def submit_job(store: Store, renderers: Renderers, order: Order, upload: Upload | Address) -> JobRow:
    """An upload is opened here and now, so that a refusal is this call's answer. An address is left to a worker."""
    key, job_id, opened = order.keyed([upload]), names.new_id("job"), None
    if earlier := _earlier(store, JobRow, order.owner, key):
        return earlier
    check_room(store, order.owner, 1, _size(upload))
    if isinstance(upload, Address):
        with _erased_on_failure(store, [job_id]):
            job = _to_fetch(store, order, job_id, upload)
    else:
        with store.scratch.temporary() as folder:
            upload.save(folder / "file")
            opened = open_file(folder / "file", order.options, store.settings, renderers, folder)
            with _erased_on_failure(store, [job_id]):
                job = _stored(store, order, job_id, upload.name, folder / "file")
                store_copy(store, job_id, opened.source)
    try:
        with store.database.write() as session:
            job.idempotency_key, job.fingerprint = key.get("idempotency_key"), key.get("fingerprint")
            _accept(session, store, order.owner, [job])
            if opened:
                lifecycle.add_pages(session, job, opened)
            else:
                lifecycle.queue_fetch(session, job)
    except (IntegrityError, QueueFull) as error:
        return _beaten(store, JobRow, order.owner, key, [job_id], error)
    return job


def submit_batch(store: Store, order: Order, uploads: Sequence[Upload | Address]) -> BatchRow:
    """All of its files are taken, or none. Workers open them, and one that is refused is a failed job."""
    key = order.keyed(uploads)
    if earlier := _earlier(store, BatchRow, order.owner, key):
        return earlier
    sent = [upload for upload in uploads if isinstance(upload, Upload)]
    unpacked = unpack(sent, EXPANSION * store.settings.upload_bytes, f"{EXPANSION} times WHITEOUT_MAX_UPLOAD_MB")
    files: list[Member | Address] = [*unpacked, *(upload for upload in uploads if isinstance(upload, Address))]
    check_room(store, order.owner, len(files), sum(map(_size, files)))
    batch, ids = BatchRow(id=names.new_id("bat"), **order.columns(), **key), [names.new_id("job") for _ in files]
    with store.scratch.temporary() as folder, _erased_on_failure(store, ids):
        members = [_member(store, order, id, file, folder / "file") for id, file in zip(ids, files, strict=True)]
    try:
        with store.database.write() as session:
            batch.created_at = now(session)
            session.add(batch)
            session.flush()
            for job, _ in members:
                job.batch_id = batch.id
            _accept(session, store, order.owner, [job for job, _ in members])
            work = [(job.id, problem_of(refusal).model_dump_json() if refusal else "") for job, refusal in members]
            queue.add(session, "open", order.owner, batch.id, work[: len(unpacked)])
            queue.add(session, "fetch", order.owner, batch.id, work[len(unpacked) :])
    except (IntegrityError, QueueFull) as error:
        return _beaten(store, BatchRow, order.owner, key, ids, error)
    return batch


def check_room(store: Store, owner: str, jobs: int, size: int) -> None:
    with store.database.read() as session:
        _check_queue(session, store, owner, jobs)
    store.files.check_room(size)


def _check_queue(session: Session, store: Store, owner: str, jobs: int) -> None:
    most = store.settings.max_queue
    if jobs > most:
        raise TooLarge("too_many_files", f"{jobs} files are more than WHITEOUT_MAX_QUEUE ({most}). Split the batch.")
    waiting = session.execute(
        select(func.count()).where(JobRow.owner == owner, JobRow.state.in_(UNFINISHED))
    ).scalar_one()
    if waiting + jobs > most:
        raise QueueFull("queue_full", f"{waiting} of your jobs are unfinished, and WHITEOUT_MAX_QUEUE is {most}.")


def _member(
    store: Store, order: Order, id: str, file: Member | Address, path: Path
) -> tuple[JobRow, RefusedFile | None]:
    if isinstance(file, Address):
        return _to_fetch(store, order, id, file), None
    refusal = None
    try:
        file.save(path)
    except RefusedFile as error:
        refusal = error
        path.write_bytes(b"")
    return _stored(store, order, id, file.name, path), refusal


def _stored(store: Store, order: Order, job_id: str, name: str, path: Path) -> JobRow:
    with path.open("rb") as file:
        sha256 = _digest(Upload(name, file))
        file.seek(0)
        store.files.put(names.source(job_id), file)
    return _job(store, order, job_id, name, sha256)


def _to_fetch(store: Store, order: Order, job_id: str, address: Address) -> JobRow:
    """A signed address is a secret, so it stays out of the database, with its log and its backups."""
    store.files.put(names.address(job_id), io.BytesIO(address.text.encode()))
    return _job(store, order, job_id, address.name, lifecycle.NOT_FETCHED)


def _job(store: Store, order: Order, job_id: str, name: str, sha256: str) -> JobRow:
    password = passwords.keep(store.files, job_id, order.options.password)
    return JobRow(
        id=job_id, name=storable(name)[-LONGEST_NAME:], sha256=sha256, options=order.options.shown,
        password_id=password.id, password_pad=password.pad, **order.columns(),
    )  # fmt: skip


def _accept(session: Session, store: Store, owner: str, jobs: list[JobRow]) -> None:
    _check_queue(session, store, owner, len(jobs))
    created_at = now(session)
    for job in jobs:
        job.created_at = created_at
    session.add_all(jobs)
    session.flush()
    queue.drop(session, Task.target.in_([names.folder(job.id) for job in jobs]))


@contextmanager
def _erased_on_failure(store: Store, job_ids: list[str]) -> Iterator[None]:
    """The erasure is queued first, so that it happens even if this process is killed. `_accept` calls it off."""
    with store.database.write() as session:
        queue.add_erasures(session, [names.folder(job_id) for job_id in job_ids], ORPHAN_SECONDS)
    try:
        yield
    except Exception:
        _erase(store, job_ids)
        raise


def _erase(store: Store, job_ids: list[str]) -> None:
    with suppress(Unavailable):
        for job_id in job_ids:
            store.files.erase(names.folder(job_id))


def _earlier(store: Store, kind: type[Row], owner: str, key: dict[str, str | None]) -> Row | None:
    if not key:
        return None
    with store.database.read() as session:
        row = session.scalar(select(kind).where(kind.owner == owner, kind.idempotency_key == key["idempotency_key"]))
    if row and row.fingerprint != key["fingerprint"]:
        raise Conflict("idempotency_conflict", "This Idempotency-Key was used with another file or other fields.")
    return row


def _beaten(
    store: Store, kind: type[Row], owner: str, key: dict[str, str | None], job_ids: list[str], error: Exception
) -> Row:
    """Another request took the key, or the last place in the queue, while this one was storing its files."""
    _erase(store, job_ids)
    if earlier := _earlier(store, kind, owner, key):
        return earlier
    raise error


def _size(file: Member | Address) -> int:
    return 0 if isinstance(file, Address) else file.size


def _digest(upload: Upload | Address) -> str:
    if isinstance(upload, Address):
        return f"address {hashlib.sha256(upload.without_login.encode()).hexdigest()}"
    upload.content.seek(0)
    digest = hashlib.sha256()
    while chunk := upload.content.read(1 << 20):
        digest.update(chunk)
    return digest.hexdigest()
