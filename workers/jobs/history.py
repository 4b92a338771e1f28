"""A job's history: who changed what and when, and where the content of each revision is stored."""

from datetime import UTC, datetime
from typing import Literal

from pydantic import BaseModel, Field
from sqlalchemy import func, select, update
from sqlalchemy.orm import Session

from layout.errors import Conflict, NotFound
from layout.semantics.differences import ChangeList
from workers.store.database import now
from workers.store.tables import HistoryRow, JobRow

Action = Literal[
    "read", "set_values", "correct_table", "reshape_table", "add_table", "remove_table", "correct_element",
    "add_element", "accept_doubt", "set_documents", "correct", "approve", "revert", "retry",
]  # fmt: skip


class HistoryItem(ChangeList):
    revision: int = Field(description="The job's, afterwards. An approval does not raise it.")
    at: datetime
    by: str = Field(description="The name in `Whiteout-Reviewer`, or else the key's owner.")
    action: Action
    reverted_to: int | None = Field(None, description="Of a `revert`: the revision whose content it restored.")
    restorable: bool = Field(description="Whether the job can be reverted to this revision.")


class History(BaseModel):
    items: list[HistoryItem]


def record(
    session: Session,
    job: JobRow,
    action: Action,
    by: str | None = None,
    key: str | None = None,
    changes: ChangeList | None = None,
    reverted_to: int | None = None,
) -> None:
    """Adds an item at the job's present revision. `key` names the stored content that it gave the job."""
    told = (changes or ChangeList()).model_dump(mode="json")
    about = {"job_id": job.id, "revision": job.revision, "at": now(session), "author": by or job.owner}
    session.add(HistoryRow(**about, action=action, key=key, changes=told, reverted_to=reverted_to))


def rows_of(session: Session, job: JobRow) -> list[HistoryRow]:
    return list(session.scalars(select(HistoryRow).where(HistoryRow.job_id == job.id).order_by(HistoryRow.id)))


def history_of(rows: list[HistoryRow]) -> History:
    kept = {row.revision for row in rows if row.key}
    return History(items=[_item(row, row.revision in kept) for row in rows])


def _item(row: HistoryRow, restorable: bool) -> HistoryItem:
    same = {name: getattr(row, name) for name in ("revision", "action", "reverted_to")} | (row.changes or {})
    return HistoryItem(**same, at=datetime.fromtimestamp(row.at, UTC), by=row.author, restorable=restorable)


def content_key(session: Session, job: JobRow, revision: int) -> str:
    """Returns the storage key of a revision's content: the original, or the blocks in which it differs from that."""
    if not 1 <= revision <= job.revision:
        raise NotFound("revision_not_found", f"The job has no revision {revision}. They run from 1 to {job.revision}.")
    keys = select(HistoryRow.key).where(HistoryRow.job_id == job.id, HistoryRow.revision == revision)
    if not (key := session.scalar(keys.where(HistoryRow.key.is_not(None)))):
        why = "It is from before the job's last retry, or from a release that kept no revisions."
        raise Conflict("revision_gone", f"Revision {revision} is not kept. {why}")
    return key


def stored_keys(session: Session, job: JobRow) -> set[str]:
    return set(filter(None, session.scalars(select(HistoryRow.key).where(HistoryRow.job_id == job.id))))


def forget_contents(session: Session, job: JobRow) -> set[str]:
    """Returns the keys of the revisions so far, which can no longer be restored. Their items stay."""
    keys = stored_keys(session, job)
    session.execute(update(HistoryRow).where(HistoryRow.job_id == job.id).values(key=None))
    return keys


def tables_added(session: Session, job: JobRow) -> int:
    return (
        session.scalar(select(func.count()).where(HistoryRow.job_id == job.id, HistoryRow.action == "add_table")) or 0
    )
