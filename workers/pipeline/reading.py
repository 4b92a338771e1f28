"""The pages of accepted files to their results, with someone told of the progress."""

import logging
import threading
from concurrent.futures import Future
from dataclasses import replace
from functools import partial
from pathlib import Path
from typing import Protocol

from layout.documents.assembling import assemble_file
from layout.result import Attempt, File, Page, Result
from layout.storage.packed import pack
from layout.structure.report.page import failed_page
from workers.config.options import Options
from workers.config.settings import Settings
from workers.engines.base import Engine
from workers.engines.native import NoModel
from workers.pipeline.opening import OpenedFile
from workers.pipeline.pages import read_file_page
from workers.problems import problem_of
from workers.recovery.reader import Progress, engine_info, reader_for
from workers.render.processes import Renderers

log = logging.getLogger(__name__)


class Observer(Protocol):
    """Told of progress, from the threads that read."""

    def reading(self, path: Path, number: int, progress: Progress) -> None: ...

    def attempted(self, path: Path, number: int, attempt: Attempt) -> None: ...

    def finished(self, path: Path, page: Page) -> None: ...


class FileReader:
    def __init__(
        self,
        engine: Engine | None,
        settings: Settings,
        options: Options,
        renderers: Renderers,
        observer: Observer,
        stop: threading.Event,
    ) -> None:
        self.reader = reader_for(engine or NoModel(), settings, options, stop)
        self._options, self._renderers, self._observer = options, renderers, observer

    def page(self, file: OpenedFile, number: int) -> bytes:
        """Reads a page and returns its packed `PageResult`. Unpacked, those of a long file would fill memory."""
        path, observer = file.source.given_path, self._observer
        reader = replace(
            self.reader,
            on_progress=partial(observer.reading, path, number),
            on_attempt=lambda attempt, _: observer.attempted(path, number, attempt),
        )
        try:
            result = read_file_page(self._renderers, file.source, number, reader)
        except Exception as error:  # a fault of ours on one page must not cost the others
            log.debug("page %d failed", number, exc_info=True)
            result = failed_page(number, file.sizes[number - 1], file.source.unit, problem_of(error))
        if not reader.stop.is_set():
            observer.finished(path, result.page)
        return pack(result)

    def assembled(self, file: OpenedFile, pages: list[Future[bytes]]) -> tuple[OpenedFile, Result]:
        options, name = self._options, file.source.given_path.name.encode(errors="replace").decode()
        about = File(name=name, sha256=file.source.sha256, page_count=len(file.sizes))
        engine, packed = engine_info(self.reader, options), [page.result() for page in pages]
        return file, assemble_file(about, engine, packed, options.stitch, options.locale, options.schema)
