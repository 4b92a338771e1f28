"""The order of webhooks. A job's arrive one after another, and one that a later event has made untrue is not sent.

Each function that changes anything needs the job or the batch locked.
"""

from collections.abc import Sequence

from sqlalchemy import ColumnElement, Select, select
from sqlalchemy.orm import Session

from layout.errors import Conflict
from workers import queue
from workers.store.database import Now
from workers.store.tables import DeliveryRow, JobRow, Task

# What each event supersedes. An approval leaves `job.done` and `job.reopened` alone, since a receiver may act on those.
SUPERSEDES = {
    "job.done": ("job.done", "job.failed", "job.cancelled"),
    "job.failed": ("job.failed", "job.cancelled"),
    "job.cancelled": ("job.failed", "job.cancelled"),
    "job.approved": ("job.approved",),
    "job.reopened": ("job.approved", "job.reopened"),
    "batch.done": ("batch.done",),
}
PARKED_SECONDS = 3600  # for a webhook that waits for an earlier one, which wakes it as it ends
TICK = 0.001  # seconds


def append(session: Session, deliveries: Sequence[DeliveryRow]) -> None:
    """Dates new deliveries, one for each job or batch, after its others, and withdraws those that they supersede.

    The others that are pending are tried at once, so that a long wait after an outage does not hold the new ones up.
    """
    if not (new_ones := {new.job_id or new.batch_id: new for new in deliveries}):
        return
    others = select(DeliveryRow).where(DeliveryRow.job_id.in_(new_ones) | DeliveryRow.batch_id.in_(new_ones))
    for earlier in session.scalars(others).all():
        new = new_ones[earlier.job_id or earlier.batch_id]
        new.created_at = max(new.created_at, round(earlier.created_at + TICK, 3))
        if earlier.state == "pending":
            queue.wake(session, Task.target == earlier.id)  # a superseded one ends so too, once no try is in flight
            if _supersedes(new, earlier):
                earlier.state, earlier.next_attempt_at = "superseded", None


def check_may_resend(session: Session, delivery: DeliveryRow) -> None:
    """Raises `delivery_superseded` if a later event has made this one untrue, or has reached the receiver already."""
    since = select(DeliveryRow).where(_same_subject(delivery), DeliveryRow.created_at > delivery.created_at)
    for later in session.scalars(since):
        if _supersedes(later, delivery) or (later.url == delivery.url and later.state == "delivered"):
            raise Conflict("delivery_superseded", f"A later {later.type} has superseded it, so it is not sent again.")


def is_behind_another(session: Session, delivery: DeliveryRow) -> bool:
    """Returns whether an earlier webhook of its job or batch is still on its way to the same address."""
    earlier = _unsent(delivery).where(DeliveryRow.created_at < delivery.created_at)
    return bool(session.scalar(earlier.limit(1)))


def wake_next(session: Session, delivery: DeliveryRow) -> None:
    """Lets the webhook that waits behind this one go, now that this one has ended."""
    later = _unsent(delivery).where(DeliveryRow.created_at > delivery.created_at).order_by(DeliveryRow.created_at)
    if task_id := session.scalar(later.limit(1)):
        queue.wake(session, Task.id == task_id)


def is_ahead_of_its_jobs(session: Session, delivery: DeliveryRow) -> bool:
    """Returns whether this is a batch's event, and one of its jobs' is about to have its first try."""
    is_parked = (Task.state == "later") & (Task.due_at > Now() + PARKED_SECONDS / 2)
    untried = select(Task.id).join(JobRow).where(Task.kind == "deliver", Task.failures == 0, ~is_parked)
    return bool(delivery.batch_id and session.scalar(untried.where(JobRow.batch_id == delivery.batch_id).limit(1)))


def _supersedes(later: DeliveryRow, earlier: DeliveryRow) -> bool:
    """An address that was told of an approval hears of its withdrawal, even if the job now has another address."""
    return earlier.type in SUPERSEDES[later.type] and (earlier.type != "job.reopened" or earlier.url == later.url)


def _same_subject(delivery: DeliveryRow) -> ColumnElement[bool]:
    return DeliveryRow.job_id == delivery.job_id if delivery.job_id else DeliveryRow.batch_id == delivery.batch_id


def _unsent(delivery: DeliveryRow) -> Select[int]:
    tasks = select(Task.id).join(DeliveryRow, Task.target == DeliveryRow.id)
    return tasks.where(_same_subject(delivery), DeliveryRow.url == delivery.url)
