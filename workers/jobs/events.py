"""A job's progress, as rows that any API process can stream."""

from typing import Any, Literal

from sqlalchemy import select
from sqlalchemy.orm import Session

from workers.store.tables import Event, Job

Type = Literal["running", "loop", "retry", "page"]
AT_ONCE = 500


def tell(session: Session, job: Job, type: Type, **data: Any) -> None:
    """The job must be locked, so that its events are committed in the order of their ids."""
    session.add(Event(job_id=job.id, type=type, data=data))


def after(session: Session, job_id: str, last_id: int) -> list[Event]:
    query = select(Event).where(Event.job_id == job_id, Event.id > last_id)
    return list(session.scalars(query.order_by(Event.id).limit(AT_ONCE)))
