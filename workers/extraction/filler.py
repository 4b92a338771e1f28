"""Fills one schema from each of a stream of results, several at a time where a model is asked."""

from __future__ import annotations

import threading
from collections import deque
from collections.abc import Iterable, Iterator
from concurrent.futures import Future, ThreadPoolExecutor
from functools import cached_property, partial
from pathlib import Path
from typing import TYPE_CHECKING

from layout.result import Result
from workers.config.options import Options
from workers.config.settings import Settings
from workers.pipeline.opening import OpenedFile
from workers.render import jobs
from workers.render.processes import Renderers

if TYPE_CHECKING:
    from workers.extraction.example_folder import ExampleFolder
    from workers.extraction.server import JsonServer

DEFAULT_CONCURRENCY = 8


class SchemaFiller:
    """Fills the options' schema from results. With no schema, they pass through as they are."""

    def __init__(self, settings: Settings, options: Options, renderers: Renderers, examples: Path | None) -> None:
        self._settings, self._options, self._renderers = settings, options, renderers
        self._asks_model = isinstance(options.schema, dict) or settings.has_model_for_builtin(options.mode)
        self._examples: ExampleFolder | None = None
        if examples:
            from workers.extraction import example_folder

            self._examples = example_folder.ExampleFolder(examples, options, settings, renderers)

    @property
    def shown(self) -> dict[str, str]:
        """Returns what a result's options say of the examples, so that a rerun knows whether they have changed."""
        return {"examples": self._examples.digest} if self._examples else {}

    @cached_property
    def _model(self) -> JsonServer | None:
        if not isinstance(self._options.schema, dict):
            return None
        from workers.extraction.choose import model_if_any

        return model_if_any(self._settings)

    def connect(self) -> bool:
        """Returns whether a model fills a user's schema, and connects to it, so that no page is read in vain."""
        return self._model is not None

    def fill(self, results: Iterable[tuple[OpenedFile, Result]]) -> Iterator[tuple[OpenedFile, Result]]:
        """Yields each result with its extraction, in the order given."""
        concurrency, stop = self._settings.concurrency or DEFAULT_CONCURRENCY, threading.Event()
        if not self._options.schema or not self._asks_model:
            yield from ((file, self._filled(file, result, stop)) for file, result in results)
            return
        threads = ThreadPoolExecutor(concurrency, "schema")
        waiting: deque[tuple[OpenedFile, Future[Result]]] = deque()
        try:
            for file, result in results:
                self.connect()
                waiting.append((file, threads.submit(self._filled, file, result, stop)))
                while waiting and (len(waiting) >= concurrency or waiting[0][1].done()):
                    file, filled = waiting.popleft()
                    yield file, filled.result()
            yield from ((file, filled.result()) for file, filled in waiting)
        finally:
            stop.set()
            threads.shutdown(wait=False, cancel_futures=True)

    def _filled(self, file: OpenedFile, result: Result, stop: threading.Event) -> Result:
        if not (schema := self._options.schema):
            return result
        result.engine.options |= self.shown
        examples = self._examples.like if self._examples else lambda *_: []
        if isinstance(schema, dict):
            from workers.extraction.extract import fill_schema
            from workers.extraction.own import with_examples, with_matched

            like = examples(result, schema)
            if not self._model:
                return with_matched(result, schema, like, self._options.min_confidence)
            return with_examples(result, fill_schema(result, schema, self._model, stop), schema, like)
        from workers.extraction.builtin import Sources, with_builtin

        sources = Sources(partial(self._renderers.run, jobs.attached_invoice, file.source), examples=examples)
        if self._asks_model:
            from workers.extraction.model_reading import read_by_model

            sources = sources._replace(by_model=partial(read_by_model, settings=self._settings, stop=stop))
        return with_builtin(result, schema, sources, self._options.min_confidence)
