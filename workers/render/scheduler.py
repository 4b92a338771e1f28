"""Sharing the renderers fairly among the owners of jobs."""

import itertools
import threading
from collections import Counter
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass

from layout.errors import Cancelled

SPARE_SLOTS = 1  # for an owner with nothing running, who would otherwise wait out another's heavy page
POLL_SECONDS = 0.5


@dataclass(eq=False)
class _Waiter:
    owner: str
    has_slot: bool = False


class FairScheduler:
    """Hands out `count` slots: first to the owner who holds the fewest, then to the one served longest ago.

    One owner's requests are served in order.
    """

    def __init__(self, count: int) -> None:
        self._count = count
        self._changed = threading.Condition()
        self._waiters: list[_Waiter] = []
        self._running: Counter[str] = Counter()
        self._last_served: dict[str, int] = {}
        self._clock = itertools.count(1)

    @property
    def waiting(self) -> int:
        return len(self._waiters)

    @contextmanager
    def slot(self, owner: str, stop: threading.Event) -> Iterator[None]:
        """Waits for a slot, and holds it until the block ends. Raises `Cancelled` if `stop` is set during the wait."""
        waiter = _Waiter(owner)
        try:
            with self._changed:
                self._waiters.append(waiter)
                self._grant_free_slots()
                while not self._changed.wait_for(lambda: waiter.has_slot, POLL_SECONDS):
                    if stop.is_set():
                        raise Cancelled("cancelled", "Rendering was stopped.")
            yield
        finally:
            with self._changed:
                if waiter.has_slot:
                    self._running[owner] -= 1
                else:
                    self._waiters.remove(waiter)
                self._grant_free_slots()

    def _grant_free_slots(self) -> None:
        while self._waiters:
            waiter = min(self._waiters, key=self._rank)
            if self._running.total() >= self._count + (0 if self._running[waiter.owner] else SPARE_SLOTS):
                return
            self._waiters.remove(waiter)
            self._running[waiter.owner] += 1
            self._last_served[waiter.owner], waiter.has_slot = next(self._clock), True
            self._changed.notify_all()

    def _rank(self, waiter: _Waiter) -> tuple[int, int]:
        return self._running[waiter.owner], self._last_served.get(waiter.owner, 0)
