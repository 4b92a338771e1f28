"""The task that tries a webhook once, and sets the time of the next try."""

import logging
import random
import time
from datetime import UTC, datetime

from sqlalchemy.orm import Session, undefer

from layout.result import Problem
from workers import queue
from workers.jobs import outbox
from workers.jobs.views import DeliveryAttempt
from workers.queue.leases import Lease
from workers.store.counters import count
from workers.store.database import now
from workers.store.tables import Delivery
from workers.webhooks.sending import Outcome, send, signed

log = logging.getLogger(__name__)

JITTER = 0.2
BEHIND_SECONDS = 0.5


def deliver(lease: Lease) -> None:
    store, settings = lease.store, lease.store.settings
    with store.database.read() as session:
        delivery = session.get(Delivery, lease.task.target, options=[undefer(Delivery.body)])
        is_early = delivery and outbox.is_ahead_of_its_jobs(session, delivery)
    if not delivery:  # its batch was deleted
        return lease.commit(lambda session: queue.complete(session, lease.task))
    if is_early:
        return lease.postpone(BEHIND_SECONDS)
    headers, start = (
        signed([store.webhook_secret, store.secret_of(delivery.owner)], delivery.id, delivery.body),
        time.monotonic(),
    )
    outcome = send(delivery.url, headers, delivery.body, settings.webhook_allow, settings.webhook_seconds, lease.stop)
    if outcome.error and lease.stop.is_set():
        raise queue.taken_away()
    return _record(lease, outcome, time.monotonic() - start)


def give_up(lease: Lease, error: Problem) -> None:
    _record(lease, Outcome(error=error, is_final=True), 0)


def _record(lease: Lease, outcome: Outcome, seconds: float) -> None:
    task, waits = lease.task, lease.store.settings.webhook_waits[lease.task.failures :]
    state = "delivered" if not outcome.error else "pending" if waits and not outcome.is_final else "failed"
    wait = max(waits[0] * random.uniform(1 - JITTER, 1 + JITTER), outcome.retry_after) if state == "pending" else None
    attempt = DeliveryAttempt(
        at=datetime.now(UTC), seconds=round(seconds, 3), status_code=outcome.status_code, error=outcome.error
    )

    def change(session: Session) -> None:
        delivery = outbox.to_change(session, task.owner, task.target)
        if wait is None:
            queue.complete(session, task)
        else:
            queue.postpone(session, task, wait, failures=1)
        delivery.state, delivery.attempts = state, [*delivery.attempts, attempt.model_dump(mode="json")]
        delivery.next_attempt_at = None if wait is None else round(now(session) + wait, 3)
        count(session, {("webhook_attempts", "retried" if state == "pending" else state): 1})

    lease.commit(change)
    told = {"delivery_id": task.target, "state": state, "status_code": outcome.status_code}
    log.log(logging.WARNING if outcome.error else logging.INFO, "webhook tried", extra=told)
