"""The task that tries a webhook once, and sets the time of the next try."""

import logging
import random
import time
from datetime import UTC, datetime

from sqlalchemy.orm import Session, undefer

from layout.result import Problem
from workers import queue
from workers.jobs import ordering, outbox
from workers.jobs.views import DeliveryAttempt
from workers.queue.leases import Lease
from workers.store.counters import count
from workers.store.database import now
from workers.store.tables import DeliveryRow, Task
from workers.webhooks.sending import DeliveryOutcome, send, signed_headers

log = logging.getLogger(__name__)

JITTER = 0.2
BEHIND_SECONDS = 0.5
EARLY_SECONDS = 1  # a try that a later webhook brought forward by more than this uses up none of the waits


def deliver(lease: Lease) -> None:
    store, settings = lease.store, lease.store.settings
    with store.database.read() as session:
        delivery = session.get(DeliveryRow, lease.task.target, options=[undefer(DeliveryRow.body)])
        body = outbox.body_to_send(session, delivery) if delivery else b""
        is_early = delivery and ordering.is_ahead_of_its_jobs(session, delivery)
        is_held_back = delivery and (delivery.state == "superseded" or ordering.is_behind_another(session, delivery))
    if not delivery:  # its batch was deleted
        return lease.commit(lambda session: queue.complete(session, lease.task))
    if is_early:
        return lease.postpone(BEHIND_SECONDS)
    if is_held_back:
        return lease.commit(lambda session: _hold_back(session, lease.task))
    headers, start = (
        signed_headers([store.webhook_secret, store.secret_of(delivery.owner)], delivery.id, body),
        time.monotonic(),
    )
    outcome = send(delivery.url, headers, body, settings.webhook_allow, settings.webhook_seconds, lease.stop)
    if outcome.error and lease.stop.is_set():
        raise queue.taken_away()
    return _record(lease, outcome, time.monotonic() - start)


def give_up(lease: Lease, error: Problem) -> None:
    _record(lease, DeliveryOutcome(error=error, is_final=True), 0)


def _hold_back(session: Session, task: Task) -> None:
    """Ends a superseded webhook, or parks one that must wait. It looks again with the job locked, to miss no waking."""
    delivery = outbox.to_change(session, task.owner, task.target)
    if delivery.state == "superseded":
        queue.complete(session, task)
        ordering.wake_next(session, delivery)
    else:
        queue.postpone(session, task, ordering.PARKED_SECONDS * ordering.is_behind_another(session, delivery))


def _record(lease: Lease, outcome: DeliveryOutcome, seconds: float) -> None:
    task, waits = lease.task, lease.store.settings.webhook_waits[lease.task.failures :]
    state = "delivered" if not outcome.error else "pending" if waits and not outcome.is_final else "failed"
    wait = max(waits[0] * random.uniform(1 - JITTER, 1 + JITTER), outcome.retry_after) if state == "pending" else None
    attempt = DeliveryAttempt(
        at=datetime.now(UTC), seconds=round(seconds, 3), status_code=outcome.status_code, error=outcome.error
    )

    def change(session: Session) -> None:
        delivery = outbox.to_change(session, task.owner, task.target)
        is_superseded = delivery.state == "superseded" and state != "delivered"  # while this try was in flight
        time_left = (delivery.next_attempt_at or 0) - now(session)
        if outcome.error and not outcome.is_final and time_left > EARLY_SECONDS:
            queue.postpone(session, task, time_left)
        elif wait is None or is_superseded:
            queue.complete(session, task)
            ordering.wake_next(session, delivery)
            delivery.state, delivery.next_attempt_at = "superseded" if is_superseded else state, None
        else:
            queue.postpone(session, task, wait, failures=1)
            delivery.next_attempt_at = round(now(session) + wait, 3)
        delivery.attempts = [*delivery.attempts, attempt.model_dump(mode="json")]
        count(session, {("webhook_attempts", "retried" if "pending" in (state, delivery.state) else state): 1})

    lease.commit(change)
    told = {"delivery_id": task.target, "state": state, "status_code": outcome.status_code}
    log.log(logging.WARNING if outcome.error else logging.INFO, "webhook tried", extra=told)
