"""A document's password, kept while its job runs as two random halves: one in the database, one in storage.

A database keeps old values in its log and its backups. Either half alone tells nothing but the length.
"""

import io
import secrets
from collections.abc import Sequence
from dataclasses import dataclass, field

from sqlalchemy.orm import Session

from workers import queue
from workers.config.options import Options
from workers.jobs import names
from workers.store.files import Files, read
from workers.store.tables import JobRow, storable


@dataclass(frozen=True)
class Kept:
    id: str | None = None
    pad: bytes | None = field(default=None, repr=False)


def keep(files: Files, job_id: str, password: str | None) -> Kept:
    if not password:
        return Kept()
    clear = storable(password).encode()
    password_id, pad = names.new_id("half"), secrets.token_bytes(len(clear))
    files.put(names.password(job_id, password_id), io.BytesIO(_xor(clear, pad)))
    return Kept(password_id, pad)


def options_of(files: Files, job: JobRow) -> Options:
    """The job's options, with its password while it has one."""
    if not (job.password_id and job.password_pad):
        return Options(**job.options)
    stored = read(files, names.password(job.id, job.password_id))
    return Options(**job.options, password=_xor(stored, job.password_pad).decode())


def forget(session: Session, jobs: Sequence[JobRow]) -> None:
    stored = [names.password(job.id, job.password_id) for job in jobs if job.password_id]
    for job in jobs:
        job.password_id = job.password_pad = None
    queue.add_erasures(session, stored)


def _xor(first: bytes, second: bytes) -> bytes:
    return bytes(a ^ b for a, b in zip(first, second, strict=True))
