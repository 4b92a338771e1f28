"""Whose turn it is at the renderers."""

import itertools
import threading
from collections import Counter
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass

from layout.errors import Cancelled

SPARE = 1  # for an owner with nothing running, who would otherwise wait out another's heavy page
POLL_SECONDS = 0.5


@dataclass(eq=False)
class _Ticket:
    owner: str
    is_called: bool = False


class Turns:
    """The owner with the fewest running goes first, then the one served longest ago. An owner's own go in order."""

    def __init__(self, count: int) -> None:
        self._count = count
        self._changed = threading.Condition()
        self._line: list[_Ticket] = []
        self._running: Counter[str] = Counter()
        self._served: dict[str, int] = {}
        self._clock = itertools.count(1)

    @property
    def waiting(self) -> int:
        return len(self._line)

    @contextmanager
    def take(self, owner: str, stop: threading.Event) -> Iterator[None]:
        ticket = _Ticket(owner)
        try:
            with self._changed:
                self._line.append(ticket)
                self._call_next()
                while not self._changed.wait_for(lambda: ticket.is_called, POLL_SECONDS):
                    if stop.is_set():
                        raise Cancelled("cancelled", "Rendering was stopped.")
            yield
        finally:
            with self._changed:
                if ticket.is_called:
                    self._running[owner] -= 1
                else:
                    self._line.remove(ticket)
                self._call_next()

    def _call_next(self) -> None:
        while self._line:
            ticket = min(self._line, key=lambda one: (self._running[one.owner], self._served.get(one.owner, 0)))
            if self._running.total() >= self._count + (0 if self._running[ticket.owner] else SPARE):
                return
            self._line.remove(ticket)
            self._running[ticket.owner] += 1
            self._served[ticket.owner], ticket.is_called = next(self._clock), True
            self._changed.notify_all()
