"""The tasks that this process holds. One that is cancelled, deleted or given to another is told to stop."""

import logging
import secrets
import threading
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass, field
from typing import TypeVar

from sqlalchemy.orm import Session

from layout.errors import Unavailable
from workers import queue
from workers.store.store import Store
from workers.store.tables import Task

log = logging.getLogger(__name__)
T = TypeVar("T")

TRY_AGAIN_SECONDS = 1


@dataclass(frozen=True)
class Lease:
    store: Store
    task: Task
    stop: threading.Event = field(default_factory=threading.Event)

    def persist(self, action: Callable[[], T]) -> T:
        """Wait out the database or the storage, so that work which is done is not thrown away."""
        told = False
        while True:
            try:
                return action()
            except Unavailable as error:
                log.log(logging.DEBUG if told else logging.WARNING, "waiting to store: %s", error)
                told = True
                if self.stop.wait(TRY_AGAIN_SECONDS):
                    raise queue.taken_away() from None

    def commit(self, change: Callable[[Session], T]) -> T:
        def transaction() -> T:
            with self.store.database.write() as session:
                return change(session)

        return self.persist(transaction)

    def postpone(self, delay: float, losses: int = 0, failures: int = 0) -> None:
        self.commit(lambda session: queue.postpone(session, self.task, delay, losses, failures))


class Leases:
    def __init__(self, store: Store, worker_id: str) -> None:
        self._store, self._worker_id = store, worker_id
        self._held: dict[str, Lease] = {}

    def __iter__(self) -> Iterator[Lease]:
        return iter(self._held.copy().values())

    @contextmanager
    def claim(self, task_id: int) -> Iterator[Lease | None]:
        token = f"{self._worker_id}/{secrets.token_hex(8)}"
        with self._store.database.write() as session:
            task = queue.claim(session, task_id, token, self._store.settings.lease_seconds)
        if not task:
            yield None
            return
        self._held[token] = Lease(self._store, task)
        try:
            yield self._held[token]
        finally:
            del self._held[token]

    def renew(self, session: Session) -> None:
        queue.renew(session, list(self._held.copy()), self._store.settings.lease_seconds)

    def stop_those_taken_away(self) -> None:
        if held := self._held.copy():
            with self._store.database.read() as session:
                ours = queue.still_held(session, list(held))
            for token in held.keys() - ours:
                held[token].stop.set()
