"""Files to results: render each page, read it on a thread, and assemble the document."""

import logging
import threading
from collections.abc import Iterable, Iterator
from concurrent.futures import FIRST_COMPLETED, Future, ThreadPoolExecutor, wait
from dataclasses import replace
from functools import partial
from pathlib import Path
from typing import Protocol

from layout.document.assemble import assemble
from layout.report.page import failed_page
from layout.result import Attempt, File, Page, PageResult, Result
from whiteout.errors import ModelUnavailable
from workers.config.options import Options
from workers.config.settings import Settings
from workers.engines.base import Engine
from workers.engines.choose import cores, open_engine
from workers.engines.native import NoModel
from workers.extraction.builtin import with_builtin
from workers.pipeline.opening import Opened, open_file
from workers.problems import OUT_OF_REACH, problem_of
from workers.recovery.loop import read_page
from workers.recovery.reader import Progress, Reader, engine_info, reader_for
from workers.recovery.slots import Slots
from workers.render import jobs
from workers.render.processes import Renderers
from workers.render.zones import zones_of

log = logging.getLogger(__name__)


class Observer(Protocol):
    """Told of progress, from the threads that read."""

    def reading(self, path: Path, number: int, progress: Progress) -> None: ...

    def attempted(self, path: Path, number: int, attempt: Attempt) -> None: ...

    def finished(self, path: Path, page: Page) -> None: ...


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
        self._settings, self._options, self._observer = settings, options, observer
        self._shared, self._is_alone, self._stop = shared or Shared(), not shared, stop or threading.Event()
        self._at_once = (
            settings.concurrency or cores() if options.mode == "native" else Slots(settings.requests_in_flight).pages
        )
        self.renderers = self._shared.renderers(min(cores(), self._at_once), settings.render_seconds)
        self._threads = ThreadPoolExecutor(self._at_once, "page")
        self._reader: Reader | None = None

    def open(self, path: Path) -> Opened:
        return open_file(path, self._options, self._settings, self.renderers)

    def connect(self) -> Reader:
        """Load or reach the model, once. Raises `ModelUnavailable`."""
        if not self._reader:
            engine = NoModel() if self._options.mode == "native" else self._shared.engine(self._settings)
            self._reader = reader_for(engine, self._settings, self._options, self._stop)
        return self._reader

    def parse(self, files: Iterable[Opened], in_order: bool = True) -> Iterator[tuple[Opened, Result]]:
        """Results in the order of `files`, or as they end. Later files start early, so that the model is never idle."""
        waiting: list[tuple[Opened, list[Future[PageResult]]]] = []

        def ended(most_left: int) -> Iterator[tuple[Opened, Result]]:
            while waiting:
                busy = [
                    next((p for p in pages if not p.done()), None) for _, pages in waiting[: 1 if in_order else None]
                ]
                if None in busy:
                    yield self._assemble(*waiting.pop(busy.index(None)))
                elif len(waiting) > most_left:
                    wait(filter(None, busy), return_when=FIRST_COMPLETED)
                else:
                    return

        for file in files:
            reader = self.connect()
            waiting.append((file, [self._threads.submit(self._read, reader, file, n) for n in file.numbers]))
            yield from ended(2 * self._at_once)
        yield from ended(0)

    def close(self) -> None:
        self._stop.set()
        self._threads.shutdown(wait=False, cancel_futures=True)
        if self._is_alone:
            self._shared.close()
        if self._reader and self._reader.engine.kind == "server":
            self._reader.engine.close()

    def _read(self, reader: Reader, file: Opened, number: int) -> PageResult:
        path, observer = file.source.path, self._observer
        reader = replace(
            reader,
            find_zones=partial(zones_of, self.renderers, file.source, number, self._stop),
            on_progress=partial(observer.reading, path, number),
            on_attempt=lambda attempt, _: observer.attempted(path, number, attempt),
        )
        try:
            result = read_page(self.renderers.run(jobs.render, file.source, number, stop=self._stop), number, reader)
        except Exception as error:  # a fault of ours on one page must not cost the others
            log.debug("page %d failed", number, exc_info=True)
            result = failed_page(number, file.sizes[number - 1], file.source.unit, problem_of(error))
        if not self._stop.is_set():
            observer.finished(path, result.page)
        return result

    def _assemble(self, file: Opened, pages: list[Future[PageResult]]) -> tuple[Opened, Result]:
        engine = engine_info(self.connect(), self._options)
        name = file.source.path.name.encode(errors="replace").decode()
        about = File(name=name, sha256=file.source.sha256, page_count=len(file.sizes))
        result = assemble(about, engine, (page.result() for page in pages), self._options.stitch, self._options.locale)
        if isinstance(schema := self._options.schema, str):
            result = with_builtin(result, schema, partial(self.renderers.run, jobs.attached_invoice, file.source))
        return file, result


def stop_if_out_of_reach(result: Result) -> None:
    lasts = [page.attempts[-1].error for page in result.pages if page.attempts]
    for error in [*lasts, result.extraction.error if result.extraction else None]:
        if error and error.code in OUT_OF_REACH:
            raise ModelUnavailable(error.code, error.detail)
