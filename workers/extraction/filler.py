"""Fills one schema from each of a stream of results, several at a time."""

from __future__ import annotations

import threading
from collections import deque
from collections.abc import Iterable, Iterator
from concurrent.futures import Future, ThreadPoolExecutor
from typing import TYPE_CHECKING, Any, TypeVar

from layout.result import Result
from workers.config.settings import Settings

if TYPE_CHECKING:
    from workers.extraction.server import JsonServer

T = TypeVar("T")

DEFAULT_CONCURRENCY = 8


class SchemaFiller:
    """Fills a schema from results. With no schema, they pass through as they are."""

    def __init__(self, settings: Settings, schema: dict[str, Any] | None) -> None:
        self._settings, self._schema = settings, schema
        self._model: JsonServer | None = None

    def connect(self) -> None:
        """Connects to the model, once. Call it before a file is read, so that no page is read in vain."""
        if self._schema and not self._model:
            from workers.extraction.choose import open_model

            self._model = open_model(self._settings)

    def fill(self, results: Iterable[tuple[T, Result]]) -> Iterator[tuple[T, Result]]:
        """Yields each result with its extraction, in the order given."""
        if not self._schema:
            yield from results
            return
        from workers.extraction.extract import fill_schema

        concurrency, stop = self._settings.concurrency or DEFAULT_CONCURRENCY, threading.Event()
        threads = ThreadPoolExecutor(concurrency, "schema")
        waiting: deque[tuple[T, Future[Result]]] = deque()
        try:
            for file, result in results:
                self.connect()
                assert self._model
                waiting.append((file, threads.submit(fill_schema, result, self._schema, self._model, stop)))
                while waiting and (len(waiting) >= concurrency or waiting[0][1].done()):
                    file, filled = waiting.popleft()
                    yield file, filled.result()
            yield from ((file, filled.result()) for file, filled in waiting)
        finally:
            stop.set()
            threads.shutdown(wait=False, cancel_futures=True)
