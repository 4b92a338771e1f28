"""Sharing requests among model servers: the least busy first, and one that has just failed last."""

import threading
import time
from collections.abc import Collection, Iterator, Sequence
from contextlib import contextmanager

from workers.errors import ModelUnavailable

REST_SECONDS = 10  # for which a server that failed is passed over


class Servers:
    def __init__(self, urls: Sequence[str]) -> None:
        self._lock = threading.Lock()
        self._in_flight = dict.fromkeys(urls, 0)  # the one used longest ago comes first
        self._rests_until = dict.fromkeys(urls, 0.0)

    def __len__(self) -> int:
        return len(self._rests_until)

    @contextmanager
    def take(self, but: Collection[str]) -> Iterator[str]:
        with self._lock:
            now = time.monotonic()
            left = (url for url in self._in_flight if url not in but)
            url = min(left, key=lambda url: (self._rests_until[url] > now, self._in_flight[url]))
            self._in_flight[url] = self._in_flight.pop(url) + 1
        try:
            yield url
        except ModelUnavailable:
            self._rests_until[url] = time.monotonic() + REST_SECONDS
            raise
        finally:
            with self._lock:
                self._in_flight[url] -= 1
