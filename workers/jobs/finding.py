"""Looking up jobs and batches. Someone else's is not found, just as one that does not exist."""

import re
import unicodedata
from collections.abc import Iterator
from dataclasses import dataclass
from datetime import datetime

from sqlalchemy import exists, null, select, tuple_, union_all
from sqlalchemy.orm import Session

from layout.errors import NotFound
from workers.store.database import Database
from workers.store.tables import BatchRow, DeletedFile, JobRow, storable

AT_ONCE = 200


@dataclass(frozen=True)
class Filter:
    state: str | None = None
    needs_review: bool | None = None
    batch_id: str | None = None
    sha256: str | None = None
    finished_after: datetime | None = None
    name: str | None = None
    in_batch: bool | None = None


def job(session: Session, owner: str, job_id: str | None, lock: bool = False) -> JobRow:
    query = select(JobRow).where(JobRow.id == job_id, JobRow.owner == owner).execution_options(populate_existing=True)
    if not (found := session.scalar(query.with_for_update(key_share=True) if lock else query)):
        raise NotFound("job_not_found", "There is no such job. It may have been deleted.")
    return found


def batch(session: Session, owner: str, batch_id: str, lock: bool = False) -> BatchRow:
    query = select(BatchRow).where(BatchRow.id == batch_id, BatchRow.owner == owner)
    if not (found := session.scalar(query.with_for_update(key_share=True) if lock else query)):
        raise NotFound("batch_not_found", "There is no such batch. It may have been deleted.")
    return found


def job_to_change(session: Session, owner: str, job_id: str | None) -> JobRow:
    """Locked, after its batch, for a change that may end or reopen that batch."""
    if batch_id := job(session, owner, job_id).batch_id:
        batch(session, owner, batch_id, lock=True)
    return job(session, owner, job_id, lock=True)


def jobs(session: Session, owner: str, wanted: Filter, limit: int, before: int | None = None) -> list[JobRow]:
    """The newest first."""
    query = select(JobRow).where(JobRow.owner == owner).order_by(JobRow.serial.desc()).limit(limit)
    for name in ("state", "needs_review", "batch_id", "sha256"):
        if getattr(wanted, name) is not None:
            query = query.where(getattr(JobRow, name) == getattr(wanted, name))
    if wanted.finished_after:
        query = query.where(JobRow.finished_at > wanted.finished_after.timestamp())
    if wanted.name:
        query = query.where(JobRow.name.regexp_match(_in_any_case(wanted.name)))
    if wanted.in_batch is not None:
        query = query.where(JobRow.batch_id.is_not(None) if wanted.in_batch else JobRow.batch_id.is_(None))
    return list(session.scalars(query if before is None else query.where(JobRow.serial < before)))


def batches(
    session: Session, owner: str, needs_review: bool | None, limit: int, before: tuple[float, str] | None = None
) -> list[BatchRow]:
    """The newest first. `before` is a batch's time and id."""
    query = (
        select(BatchRow)
        .where(BatchRow.owner == owner)
        .order_by(BatchRow.created_at.desc(), BatchRow.id.desc())
        .limit(limit)
    )
    if needs_review is not None:
        doubtful = exists().where(JobRow.batch_id == BatchRow.id, JobRow.needs_review)
        query = query.where(doubtful if needs_review else ~doubtful)
    return list(
        session.scalars(query if before is None else query.where(tuple_(BatchRow.created_at, BatchRow.id) < before))
    )


def members(database: Database, batch_id: str) -> Iterator[list[JobRow]]:
    """A batch's jobs in the order they came, some at a time, with no transaction open in between."""
    query, after = select(JobRow).where(JobRow.batch_id == batch_id).order_by(JobRow.serial).limit(AT_ONCE), 0
    while True:
        with database.read() as session:
            some = list(session.scalars(query.where(JobRow.serial > after)))
        if not some:
            return
        after = some[-1].serial
        yield some


def files_of(session: Session, batch_id: str) -> list[tuple[str | None, str]]:
    """Each one's job and name, in the order they came. One that was deleted has no job."""
    kept = select(JobRow.serial, JobRow.id, JobRow.name).where(JobRow.batch_id == batch_id)
    gone = select(DeletedFile.serial, null(), DeletedFile.name).where(DeletedFile.batch_id == batch_id)
    rows = session.execute(union_all(kept, gone).order_by("serial")).mappings()
    return [(row["id"], row["name"]) for row in rows]


def _in_any_case(text: str) -> str:
    """A pattern, since SQLite knows the case of ASCII letters only. macOS writes an accent apart from its letter."""

    def spellings(letter: str) -> str:
        cases = letter, letter.lower(), letter.upper(), letter.upper().lower()
        forms = {unicodedata.normalize(form, case) for case in cases for form in ("NFC", "NFD")}
        return "|".join(map(re.escape, sorted(forms)))

    return "".join(f"(?:{spellings(letter)})" for letter in unicodedata.normalize("NFC", storable(text)))


def job_now(database: Database, owner: str, job_id: str | None) -> JobRow:
    """In a transaction of its own."""
    with database.read() as session:
        return job(session, owner, job_id)
