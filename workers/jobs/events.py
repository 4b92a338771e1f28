"""A job's progress, as rows that any API process can stream."""

from collections.abc import Collection
from typing import Any, Literal

from sqlalchemy import func, select
from sqlalchemy.orm import Session

from workers.jobs.views import UNFINISHED
from workers.store.tables import Event, JobRow

Type = Literal["running", "loop", "retry", "page"]
AT_ONCE = 500


def tell(session: Session, job: JobRow, type: Type, **data: Any) -> None:
    """The job must be locked, so that its events are committed in the order of their ids."""
    session.add(Event(job_id=job.id, type=type, data=data))


def after(session: Session, job_id: str, last_id: int) -> list[Event]:
    query = select(Event).where(Event.job_id == job_id, Event.id > last_id)
    return list(session.scalars(query.order_by(Event.id).limit(AT_ONCE)))


def latest_of_unfinished(session: Session, job_ids: Collection[str]) -> dict[str, int]:
    """The id of each one's last event, or 0. A job that has ended or is gone is left out."""
    latest = select(func.coalesce(func.max(Event.id), 0)).where(Event.job_id == JobRow.id).scalar_subquery()
    return dict(
        session.execute(select(JobRow.id, latest).where(JobRow.id.in_(job_ids), JobRow.state.in_(UNFINISHED))).all()
    )
