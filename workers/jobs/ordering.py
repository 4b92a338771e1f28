"""The order of webhooks. A job's arrive one after another, and one that a later event has made untrue is not sent.

Each function that changes anything needs the job locked.
"""

from collections.abc import Sequence

from sqlalchemy import Select, select
from sqlalchemy.orm import Session

from whiteout.errors import Conflict
from workers import queue
from workers.store.database import Now
from workers.store.tables import Delivery, Job, Task

# What each event supersedes. An approval leaves `job.done` and `job.reopened` alone, since a receiver may act on those.
SUPERSEDES = {
    "job.done": ("job.done", "job.failed", "job.cancelled"),
    "job.failed": ("job.failed", "job.cancelled"),
    "job.cancelled": ("job.failed", "job.cancelled"),
    "job.approved": ("job.approved",),
    "job.reopened": ("job.approved", "job.reopened"),
}
PARKED_SECONDS = 3600  # for a webhook that waits for an earlier one, which wakes it as it ends
TICK = 0.001  # seconds


def append(session: Session, deliveries: Sequence[Delivery]) -> None:
    """Dates new deliveries, one for each job, after that job's others, and withdraws those that they supersede."""
    by_job = {delivery.job_id: delivery for delivery in deliveries if delivery.job_id}
    for earlier in session.scalars(select(Delivery).where(Delivery.job_id.in_(by_job))).all() if by_job else ():
        new = by_job[str(earlier.job_id)]
        new.created_at = max(new.created_at, round(earlier.created_at + TICK, 3))
        if earlier.state == "pending" and earlier.type in SUPERSEDES[new.type]:
            earlier.state, earlier.next_attempt_at = "superseded", None
            queue.wake(session, Task.target == earlier.id)  # its task ends it, once no try is in flight


def check_is_current(session: Session, delivery: Delivery) -> None:
    """Raises `delivery_superseded` if a later event has made this one untrue."""
    later = select(Delivery.type).where(Delivery.job_id == delivery.job_id, Delivery.created_at > delivery.created_at)
    for type in session.scalars(later) if delivery.job_id else ():
        if delivery.type in SUPERSEDES[type]:
            raise Conflict("delivery_superseded", f"A later {type} has superseded it, so it is not sent again.")


def is_behind_another(session: Session, delivery: Delivery) -> bool:
    """Returns whether an earlier webhook of the same job is still on its way to the same address."""
    earlier = _unsent(delivery).where(Delivery.created_at < delivery.created_at)
    return bool(delivery.job_id and session.scalar(earlier.limit(1)))


def wake_next(session: Session, delivery: Delivery) -> None:
    """Lets the webhook that waits behind this one go, now that this one has ended."""
    later = _unsent(delivery).where(Delivery.created_at > delivery.created_at).order_by(Delivery.created_at)
    if delivery.job_id and (task_id := session.scalar(later.limit(1))):
        queue.wake(session, Task.id == task_id)


def is_ahead_of_its_jobs(session: Session, delivery: Delivery) -> bool:
    """Returns whether this is a batch's event, and one of its jobs' is about to have its first try."""
    is_parked = (Task.state == "later") & (Task.due_at > Now() + PARKED_SECONDS / 2)
    untried = select(Task.id).join(Job).where(Task.kind == "deliver", Task.failures == 0, ~is_parked)
    return bool(delivery.batch_id and session.scalar(untried.where(Job.batch_id == delivery.batch_id).limit(1)))


def _unsent(delivery: Delivery) -> Select[int]:
    same_line = Delivery.job_id == delivery.job_id, Delivery.url == delivery.url
    return select(Task.id).join(Delivery, Task.target == Delivery.id).where(*same_line)
