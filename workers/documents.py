"""Files to results: render each page, read it on a thread, and assemble the document."""

import logging
import threading
from collections.abc import Iterable, Iterator
from concurrent.futures import FIRST_COMPLETED, Future, ThreadPoolExecutor, wait
from dataclasses import replace
from functools import partial
from pathlib import Path
from typing import Protocol

from layout.assemble import assemble
from layout.report import failed_page
from layout.result import Attempt, File, Page, PageResult, Result
from workers.engines.choose import cores, open_engine
from workers.engines.native import NoModel
from workers.errors import problem_of
from workers.extraction.builtin import with_builtin
from workers.opening import Opened, open_file
from workers.options import Options
from workers.recovery.loop import read_page
from workers.recovery.reader import Progress, Reader, engine_info, reader_for
from workers.recovery.slots import Slots
from workers.render import jobs
from workers.render.outlining import zones_of
from workers.render.processes import Renderers
from workers.settings import Settings

log = logging.getLogger(__name__)


class Observer(Protocol):
    """Told of progress, from the threads that read."""

    def reading(self, path: Path, number: int, progress: Progress) -> None: ...

    def attempted(self, path: Path, number: int, attempt: Attempt) -> None: ...

    def finished(self, path: Path, page: Page) -> None: ...


class Pipeline:
    def __init__(self, settings: Settings, options: Options, observer: Observer) -> None:
        self._settings, self._options, self._observer = settings, options, observer
        self._at_once = (
            settings.concurrency or cores() if options.mode == "native" else Slots(settings.requests_in_flight).pages
        )
        self.renderers = Renderers(min(cores(), self._at_once), settings.render_seconds)
        self._threads = ThreadPoolExecutor(self._at_once, "page")
        self._stop = threading.Event()
        self._reader: Reader | None = None

    def open(self, path: Path) -> Opened:
        return open_file(path, self._options, self._settings, self.renderers)

    def connect(self) -> Reader:
        """Load or reach the model, once. Raises `ModelUnavailable`."""
        if not self._reader:
            engine = NoModel() if self._options.mode == "native" else open_engine(self._settings)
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
        self.renderers.close()
        if self._reader:
            self._reader.engine.close()

    def _read(self, reader: Reader, file: Opened, number: int) -> PageResult:
        path, observer = file.source.path, self._observer
        reader = replace(
            reader,
            outline=partial(zones_of, self.renderers, file.source, number, self._stop),
            on_progress=partial(observer.reading, path, number),
            on_attempt=lambda attempt, _: observer.attempted(path, number, attempt),
        )
        try:
            result = read_page(self.renderers.run(jobs.render, file.source, number), number, reader)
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
