"""The requests that may be in flight at once. More pages than that are at work, so that one is always ready."""

import threading
from collections.abc import Iterator
from contextlib import contextmanager

from layout.errors import Cancelled

AHEAD = 4  # slots for each page that is rendered before one is free
POLL_SECONDS = 0.5


class Slots:
    def __init__(self, count: int = 1) -> None:
        self.count = count
        self.pages = count + count // AHEAD
        self._changed = threading.Condition()
        self._line: list[object] = []  # the first `count` are in flight

    @contextmanager
    def take(self, stop: threading.Event) -> Iterator[None]:
        """First come, first served."""
        ticket = object()
        try:
            with self._changed:
                self._line.append(ticket)
                while not self._changed.wait_for(lambda: ticket in self._line[: self.count], POLL_SECONDS):
                    if stop.is_set():
                        raise Cancelled("cancelled", "Reading was stopped.")
            yield
        finally:
            with self._changed:
                self._line.remove(ticket)
                self._changed.notify_all()
