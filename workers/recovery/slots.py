"""The requests that may be in flight at once. More pages than that are at work, so that one is always ready."""

import threading
from collections.abc import Iterator
from contextlib import contextmanager

from workers.errors import Cancelled

AHEAD = 4  # slots for each page that is rendered before one is free
POLL_SECONDS = 0.5


class Slots:
    def __init__(self, count: int = 1) -> None:
        self.count = count
        self.pages = count + count // AHEAD
        self._free = threading.Semaphore(count)

    @contextmanager
    def take(self, stop: threading.Event) -> Iterator[None]:
        while not self._free.acquire(timeout=POLL_SECONDS):
            if stop.is_set():
                raise Cancelled("cancelled", "Reading was stopped.")
        try:
            yield
        finally:
            self._free.release()
