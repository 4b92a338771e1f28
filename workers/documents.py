"""Files to results: render each page, read it on a thread, and assemble the document."""

import logging
import threading
from collections import deque
from collections.abc import Iterable, Iterator
from concurrent.futures import Future, ThreadPoolExecutor
from dataclasses import dataclass, replace
from functools import partial
from importlib.metadata import version
from pathlib import Path
from typing import Protocol

from layout.assemble import assemble
from layout.page.sheet import Unit
from layout.report import failed_page
from layout.result import Attempt, EngineInfo, File, Page, PageResult, Problem, Result
from workers.engines.choose import cores, open_engine
from workers.engines.profiles import profile_for
from workers.errors import RefusedFile, RenderFailed, WhiteoutError
from workers.options import Options
from workers.recovery.loop import read_page
from workers.recovery.reader import Progress, Reader
from workers.render import jobs
from workers.render.processes import Renderers
from workers.render.source import Source, identify
from workers.settings import Settings

log = logging.getLogger(__name__)


class Observer(Protocol):
    """Told of progress, from the threads that read."""

    def reading(self, path: Path, number: int, progress: Progress) -> None: ...

    def attempted(self, path: Path, number: int, attempt: Attempt) -> None: ...

    def finished(self, path: Path, page: Page) -> None: ...


@dataclass(frozen=True)
class Opened:
    """A file that can be read, and the pages of it that were asked for."""

    source: Source
    sizes: list[tuple[float, float]]
    numbers: list[int]


class Pipeline:
    def __init__(self, settings: Settings, options: Options, observer: Observer) -> None:
        self._settings, self._options, self._observer = settings, options, observer
        self.renderers = Renderers(min(cores(), settings.requests_in_flight))
        self._threads = ThreadPoolExecutor(settings.requests_in_flight, "page")
        self._stop = threading.Event()
        self._reader: Reader | None = None

    def open(self, path: Path) -> Opened:
        """Raises `RefusedFile`."""
        source = identify(path, self._options.password)
        try:
            sizes = self.renderers.run(jobs.page_sizes, source)
        except RenderFailed as error:
            raise RefusedFile("file_broken", f"The file is damaged. {error}") from None
        numbers = self._options.page_numbers(len(sizes))
        if len(numbers) > self._settings.max_pages:
            limit = f"{len(numbers)} pages are more than WHITEOUT_MAX_PAGES ({self._settings.max_pages})."
            raise RefusedFile("too_many_pages", f"{limit} Raise it, or choose some with --pages.")
        return Opened(source, sizes, numbers)

    def connect(self) -> Reader:
        """Load or reach the model, once. Raises `ModelUnavailable`."""
        if not self._reader:
            settings, engine = self._settings, open_engine(self._settings)
            profile = profile_for(engine.model, "doctags" if settings.is_embedded else settings.dialect)
            limits = self._options.max_retries, settings.page_tokens, settings.seconds_per_page
            self._reader = Reader(engine, profile, *limits, stop=self._stop)
        return self._reader

    def parse(self, files: Iterable[Opened]) -> Iterator[tuple[Opened, Result]]:
        """Results in the order of `files`. Later files start early, so that the model is never idle."""
        waiting: deque[tuple[Opened, list[Future[PageResult]]]] = deque()
        for file in files:
            reader = self.connect()
            waiting.append((file, [self._threads.submit(self._read, reader, file, n) for n in file.numbers]))
            while waiting and (
                len(waiting) > 2 * self._settings.requests_in_flight or all(page.done() for page in waiting[0][1])
            ):
                yield self._assemble(*waiting.popleft())
        while waiting:
            yield self._assemble(*waiting.popleft())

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
            on_progress=partial(observer.reading, path, number),
            on_attempt=partial(observer.attempted, path, number),
        )
        try:
            result = read_page(self.renderers.run(jobs.render, file.source, number), number, reader)
        except WhiteoutError as error:
            result = _failure(file, number, error.code, error.detail)
        except Exception as error:  # a fault of ours on one page must not cost the others
            log.debug("page %d failed", number, exc_info=True)
            result = _failure(file, number, "internal_error", f"Whiteout failed on this page: {error!r}")
        if not self._stop.is_set():
            observer.finished(path, result.page)
        return result

    def _assemble(self, file: Opened, pages: list[Future[PageResult]]) -> tuple[Opened, Result]:
        reader, options = self.connect(), self._options
        engine = EngineInfo(
            kind=reader.engine.kind,
            model=reader.engine.model,
            version=version("whiteout"),
            options={
                "mode": options.mode,
                "max_retries": options.max_retries,
                "model_only": options.model_only,
                "pages": options.pages,
                "dialect": reader.profile.dialect,
                "page_tokens": reader.page_tokens,
                "page_seconds": reader.page_seconds,
            },
        )
        name = file.source.path.name.encode(errors="replace").decode()
        about = File(name=name, sha256=file.source.sha256, page_count=len(file.sizes))
        return file, assemble(about, engine, (page.result() for page in pages))


def _failure(file: Opened, number: int, code: str, detail: str) -> PageResult:
    unit: Unit = "pt" if file.source.kind == "pdf" else "px"
    return failed_page(number, file.sizes[number - 1], unit, Problem(code=code, detail=detail))
