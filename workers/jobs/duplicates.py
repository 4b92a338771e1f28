"""Duplicates among an owner's jobs.

No stored result has a mark. Marks are looked up whenever a result is given out, so they follow corrections, and a
deleted job's name is nowhere. An owner's documents stand in one order, and the first of those that match is the
original. A document joins at the end, so that it never takes the place of one that may have been paid.
"""

from collections.abc import Mapping, Sequence
from itertools import count

from sqlalchemy import ColumnElement, delete, exists, func, select
from sqlalchemy.orm import Session, aliased, joinedload

from layout.result import Document, Original
from layout.semantics.duplicates import Fingerprint
from workers.jobs.views import is_approved
from workers.store.database import lock_fingerprints
from workers.store.tables import FingerprintRow, JobRow

MAX_SELLERS_COMPARED = 200  # the earliest documents with the same number and total


def record(session: Session, job: JobRow, fingerprints: Sequence[Fingerprint]) -> None:
    """Makes these the fingerprints of a job, which is locked after its batch.

    A document whose values stay keeps its place. One with new values goes to the end, and its later copies after it.
    """
    query = select(FingerprintRow).where(FingerprintRow.job_id == job.id)
    if not fingerprints and not session.scalar(select(query.exists())):
        return
    lock_fingerprints(session, job.owner)
    old = {row.first_page: row for row in session.scalars(query)}
    last = session.scalar(select(func.max(FingerprintRow.place)).where(FingerprintRow.owner == job.owner))
    places = count((last or 0) + 1)
    freed = _freed_places(old, fingerprints)
    for fingerprint in fingerprints:
        heir = next((entry for entry in freed if fingerprint.has_values_of(entry[0])), None)
        if not (row := old.pop(fingerprint.first_page, None)):
            row = FingerprintRow(job_id=job.id, owner=job.owner, place=next(places), **fingerprint._asdict())
            session.add(row)
        elif not heir and fingerprint.values_key and not fingerprint.has_values_of(_fingerprint(row)):
            for copy in _with_later_copies(session, row):
                copy.place = next(places)
        if heir:
            freed.remove(heir)
            row.place = heir[1]
        for name, value in fingerprint._asdict().items():
            setattr(row, name, value)
    for row in old.values():
        session.delete(row)


def keep_batch_order(session: Session, job: JobRow) -> None:
    """Lets a job that has just been read take the place of a later file of its batch that was quicker.

    That file stays the original if a webhook or a reviewer may have taken it for that.
    """
    if job.batch_id and not job.run:
        for row, original in _pairs(session, job):
            other = original.job
            is_overtaker = other.batch_id == job.batch_id and other.serial > job.serial
            if is_overtaker and not (other.webhook_url or other.is_corrected or is_approved(other)):
                row.place, original.place = original.place, row.place


def originals(session: Session, job: JobRow) -> dict[int, Original]:
    """Returns the original of each of a job's documents that has one, by the document's first page."""
    return {
        row.first_page: Original(file=original.job.name, job_id=original.job_id, document=original.document)
        for row, original in _pairs(session, job)
    }


def marked(session: Session, job: JobRow, documents: Sequence[Document]) -> list[Document]:
    """Returns a job's documents with their marks."""
    found = originals(session, job) if documents else {}
    return [document.model_copy(update={"duplicate_of": found.get(document.pages[0])}) for document in documents]


def forget(session: Session, owner: str, which: ColumnElement[bool]) -> None:
    """Erases the fingerprints of jobs that are being deleted. Each one's next copy becomes the original."""
    lock_fingerprints(session, owner)
    session.execute(delete(FingerprintRow).where(which))


def _freed_places(old: Mapping[int, FingerprintRow], new: Sequence[Fingerprint]) -> list[tuple[Fingerprint, int]]:
    """Returns the values that no longer start on their page, with their places. A moved boundary takes both along."""
    by_page = {fingerprint.first_page: fingerprint for fingerprint in new}
    entries = ((_fingerprint(row), row.place) for row in old.values() if row.values_key)
    return [
        (was, place)
        for was, place in entries
        if not (was.first_page in by_page and was.has_values_of(by_page[was.first_page]))
    ]


def _pairs(session: Session, job: JobRow) -> list[tuple[FingerprintRow, FingerprintRow]]:
    """Returns each of a job's duplicates with its original."""
    own, other = FingerprintRow, aliased(FingerprintRow)
    earlier = exists().where(other.owner == own.owner, other.place < own.place)
    may_match = earlier.where(other.bytes_key == own.bytes_key) | earlier.where(other.values_key == own.values_key)
    rows = session.scalars(select(own).where(own.job_id == job.id, may_match).order_by(own.place)).all()
    return [(row, original) for row in rows if (original := _original(session, row))]


def _original(session: Session, row: FingerprintRow) -> FingerprintRow | None:
    other = FingerprintRow
    earlier = select(other).where(other.owner == row.owner, other.place < row.place).order_by(other.place)
    earlier = earlier.options(joinedload(other.job))  # in one query, since the job may be deleted at any moment
    candidates = list(session.scalars(earlier.where(other.bytes_key == row.bytes_key).limit(1)))
    if row.values_key:
        candidates += session.scalars(earlier.where(other.values_key == row.values_key).limit(MAX_SELLERS_COMPARED))
    candidates.sort(key=lambda candidate: candidate.place)
    return next((candidate for candidate in candidates if _fingerprint(row).matches(_fingerprint(candidate))), None)


def _with_later_copies(session: Session, row: FingerprintRow) -> Sequence[FingerprintRow]:
    other = FingerprintRow
    copies = select(other).where(other.owner == row.owner, other.bytes_key == row.bytes_key, other.place >= row.place)
    return session.scalars(copies.order_by(other.place)).all()


def _fingerprint(row: FingerprintRow) -> Fingerprint:
    return Fingerprint(*(getattr(row, name) for name in Fingerprint._fields))
