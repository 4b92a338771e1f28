"""Moving tasks from the database to the broker. Every worker does it, so that any of them may die."""

import logging
import time

from layout.errors import Unavailable
from workers.queue import dispatch
from workers.queue.broker import Broker
from workers.queue.ping import ping
from workers.store.store import Store
from workers.store.tables import Task

log = logging.getLogger(__name__)

BROKER_WAIT_SECONDS = 1


class Dispatcher:
    def __init__(self, store: Store, broker: Broker) -> None:
        self._store, self._broker = store, broker
        self._in_touch_since: float | None = None
        self._failed_at: float | None = None  # while the broker is away

    def tick(self) -> None:
        if self._failed_at:  # tasks stay ready until the broker is back, so that their age shows
            if time.monotonic() - self._failed_at < BROKER_WAIT_SECONDS:
                return
            self._failed_at = time.monotonic()
            ping(self._store.settings)
            self._failed_at = None
        ready_since: dict[int, float] = {}
        try:
            tasks = self._next_tasks(ready_since)
        except Unavailable:
            self._in_touch_since = None
            raise
        try:
            if tasks:
                self._broker.publish(tasks)
        except Unavailable:
            self._failed_at = time.monotonic()
            with self._store.database.write() as session:
                dispatch.unsend(session, ready_since)
            raise

    def _next_tasks(self, ready_since: dict[int, float]) -> list[Task]:
        with self._store.database.read() as session:
            is_idle = not dispatch.any_due(session)
        self._in_touch_since = self._in_touch_since or time.monotonic()
        if is_idle:
            return []
        # After the database was away, every lease looks dead. The living get time to renew theirs.
        may_revive = time.monotonic() - self._in_touch_since > self._store.settings.lease_seconds / 3
        with self._store.database.write() as session:
            revived = dispatch.revive(session) if may_revive else []
            tasks = dispatch.next_tasks(session, ready_since)
        for task in revived:
            log.warning("a task's worker went silent", extra={"job_id": task.job_id, "task": task.kind})
        return tasks
