"""Files to results: open each, read its pages side by side, and assemble the document.

The code that reads is imported only once a file has been accepted, so that a refusal is quick.
"""

from __future__ import annotations

import tempfile
import threading
from collections.abc import Iterable, Iterator
from concurrent.futures import FIRST_COMPLETED, Future, ThreadPoolExecutor, wait
from pathlib import Path
from typing import TYPE_CHECKING

from layout.errors import ModelUnavailable
from layout.result import Result
from workers.config.ocr_languages import check_installed_languages
from workers.config.options import Options
from workers.config.settings import Settings
from workers.engines.choose import cores, open_engine
from workers.pipeline.opening import OpenedFile, open_file
from workers.problems import OUT_OF_REACH
from workers.recovery.slots import Slots
from workers.render.processes import Renderers

if TYPE_CHECKING:
    from workers.engines.base import Engine
    from workers.pipeline.reading import FileReader, Observer
    from workers.recovery.reader import Reader


class Shared:
    """Renderers and models, each started once for all the pipelines that ask for the same."""

    def __init__(self) -> None:
        self._renderers: dict[tuple[int, float], Renderers] = {}
        self._embedded: dict[tuple[str | None, int], Engine] = {}
        self._loading = threading.Lock()

    def renderers(self, count: int, seconds: float) -> Renderers:
        return self._renderers.setdefault((count, seconds), Renderers(count, seconds))

    def engine(self, settings: Settings) -> Engine:
        """A server's is new each time, and its caller's to close."""
        if not settings.is_embedded:
            return open_engine(settings)
        with self._loading:
            if (which := (settings.model, settings.requests_in_flight)) not in self._embedded:
                self._embedded[which] = open_engine(settings)
            return self._embedded[which]

    def close(self) -> None:
        for renderers in self._renderers.values():
            renderers.close()
        for engine in self._embedded.values():
            engine.close()


class Pipeline:
    def __init__(
        self,
        settings: Settings,
        options: Options,
        observer: Observer,
        shared: Shared | None = None,
        stop: threading.Event | None = None,
    ) -> None:
        check_installed_languages(options.language_codes)
        self._settings, self._options, self._observer = settings, options, observer
        self._shared, self._is_alone, self._stop = shared or Shared(), not shared, stop or threading.Event()
        self._at_once = (
            settings.concurrency or cores() if options.mode == "native" else Slots(settings.requests_in_flight).pages
        )
        self.renderers = self._shared.renderers(min(cores(), self._at_once), settings.render_seconds)
        self._threads = ThreadPoolExecutor(self._at_once, "page")
        self._reading: FileReader | None = None
        self._copies = tempfile.TemporaryDirectory(prefix="whiteout-", ignore_cleanup_errors=True)

    def open(self, path: Path) -> OpenedFile:
        return open_file(path, self._options, self._settings, self.renderers, Path(self._copies.name))

    def connect(self) -> Reader:
        """Load or reach the model, once. Raises `ModelUnavailable`."""
        return self._connected().reader

    def parse(self, files: Iterable[OpenedFile], in_order: bool = True) -> Iterator[tuple[OpenedFile, Result]]:
        """Results in the order of `files`, or as they end. Later files start early, so that the model is never idle."""
        waiting: list[tuple[OpenedFile, list[Future[bytes]]]] = []

        def ended(most_left: int) -> Iterator[tuple[OpenedFile, Result]]:
            while waiting:
                busy = [
                    next((p for p in pages if not p.done()), None) for _, pages in waiting[: 1 if in_order else None]
                ]
                if None in busy:
                    yield self._connected().assembled(*waiting.pop(busy.index(None)))
                elif len(waiting) > most_left:
                    wait(filter(None, busy), return_when=FIRST_COMPLETED)
                else:
                    return

        for file in files:
            reading = self._connected()
            waiting.append((file, [self._threads.submit(reading.page, file, n) for n in file.numbers]))
            yield from ended(2 * self._at_once)
        yield from ended(0)

    def close(self) -> None:
        self._stop.set()
        self._threads.shutdown(wait=False, cancel_futures=True)
        if self._is_alone:
            self._shared.close()
        self._copies.cleanup()
        if self._reading and self._reading.reader.engine.kind == "server":
            self._reading.reader.engine.close()

    def _connected(self) -> FileReader:
        from workers.pipeline.reading import FileReader

        if not self._reading:
            engine = None if self._options.mode == "native" else self._shared.engine(self._settings)
            self._reading = FileReader(
                engine, self._settings, self._options, self.renderers, self._observer, self._stop
            )
        return self._reading


def stop_if_out_of_reach(result: Result) -> None:
    lasts = [page.attempts[-1].error for page in result.pages if page.attempts]
    for error in [*lasts, result.extraction.error if result.extraction else None]:
        if error and error.code in OUT_OF_REACH:
            raise ModelUnavailable(error.code, error.detail)
