"""`whiteout parse`: run the pipeline over some files, say what happened, and choose the exit status."""

from __future__ import annotations

import logging
from collections.abc import Iterator
from contextlib import closing
from functools import cached_property, partial
from pathlib import Path
from typing import TYPE_CHECKING

from layout.errors import ModelUnavailable, RefusedFile, RenderFailed
from layout.result import Result
from layout.version import __version__
from service.cli.exits import FAILURE
from service.cli.inputs import Input, Inputs, gather
from service.cli.outputs import Outputs
from service.cli.progress import ProgressLines
from service.cli.reruns import still_stands
from service.cli.tally import Tally
from workers.config.options import Options
from workers.config.settings import Settings
from workers.engines.choose import EMBEDDED_MODEL, embedded_is_installed
from workers.extraction.filler import SchemaFiller
from workers.pipeline.documents import Pipeline, stop_if_out_of_reach
from workers.pipeline.opening import OpenedFile
from workers.render import jobs
from workers.render.source import SourceFile, identify

if TYPE_CHECKING:
    from PIL import Image

NATIVE_NOTICE = "No model server is set, so pages are read in native mode, from their own text and OCR."
EMBEDDED_ADVICE = " To read them with the embedded model, add --mode model."


def parse(paths: list[str], settings: Settings, options: Options, outputs: Outputs, examples: Path | None) -> int:
    progress = ProgressLines(chatty=settings.is_embedded)
    loading = logging.getLogger("workers.engines.embedded")  # it tells of the model's download
    loading.addHandler(progress)
    loading.setLevel(logging.INFO)
    logging.getLogger("workers.extraction").addHandler(progress)  # it warns of a model that failed
    with gather(paths, outputs.folder) as inputs, closing(Pipeline(settings, options, progress)) as pipeline:
        outputs.expect(len(inputs.files))
        if options.mode == "native" and not settings.mode:
            progress.say(NATIVE_NOTICE + EMBEDDED_ADVICE * embedded_is_installed(), "yellow")
        filler = SchemaFiller(settings, options, pipeline.renderers, examples)
        run = Run(pipeline, filler, settings, options, outputs, progress)
        try:
            run.read(inputs)
        finally:
            progress.pause()
    outputs.finish()
    for line in run.tally.summary(outputs.folder):
        progress.say(line)
    return FAILURE if run.model_failed == {True} else run.tally.exit_status


class Run:
    def __init__(
        self,
        pipeline: Pipeline,
        filler: SchemaFiller,
        settings: Settings,
        options: Options,
        outputs: Outputs,
        progress: ProgressLines,
    ) -> None:
        self._pipeline, self._settings, self._options = pipeline, settings, options
        self._outputs, self._progress = outputs, progress
        self._filler = filler
        self.tally = Tally()
        self.model_failed: set[bool] = set()  # for each page that was sent to it

    def read(self, inputs: Inputs) -> None:
        self._progress.passed_over(inputs.passed_over)
        for shown, why in inputs.passed_over:
            self._outputs.count(shown, why)
        for shown, why in inputs.refused:
            self._refuse(shown, why)
        by_path = {file.path: file for file in inputs.files}
        results = self._pipeline.parse(self._to_read(inputs.files), in_order=not self._outputs.folder)
        for opened, result in self._filler.fill(results):
            file = by_path[opened.source.given_path]
            if not self._outputs.folder:
                self._progress.pause()
            self._outputs.write(result, file.stem, partial(self._page_image, opened.source))
            stop_if_out_of_reach(result)
            self._progress.extracted(file.shown, result.extraction)
            self.tally.add(file.shown, result)
            self._outputs.count(file.shown, result)
            self._note_the_model(result)

    def _to_read(self, files: list[Input]) -> Iterator[OpenedFile]:
        is_to_load = self._settings.is_embedded and self._options.mode != "native" and embedded_is_installed()
        for number, file in enumerate(files, 1):
            try:
                if self._is_done(file):
                    continue
                opened = self._pipeline.open(file.path)
            except RefusedFile as error:
                self._refuse(file.shown, error.detail)
                continue
            self._filler.connect()
            if is_to_load:
                self._progress.say(f"Reading with the embedded model, {self._model}.")
                is_to_load = False
            label = f"[{number}/{len(files)}] {file.shown}" if files[1:] else file.path.name
            self._progress.begun(file.path, label, len(opened.numbers))
            yield opened

    def _is_done(self, file: Input) -> bool:
        result, settings, wanted = (
            self._outputs.saved(file.stem),
            self._settings,
            self._options.shown | self._filler.shown,
        )
        if not result or result.engine.version != __version__:
            return False
        if self._options.mode != "native":
            wanted |= {"page_tokens": settings.page_tokens, "page_seconds": settings.seconds_per_page}
            wanted |= {"dialect": settings.dialect} if settings.dialect and not settings.is_embedded else {}
            if result.engine.options.get("prompt") != (settings.prompt if result.engine.model else None):
                return False
            if (result.engine.kind == "embedded") != settings.is_embedded:
                return False
            if self._model not in (None, result.engine.model):
                return False
        if result.extraction and result.extraction.is_matched and self._filler.connect():  # a model has been set since
            return False
        source = identify(file.path, self._options.password)
        if not still_stands(result, source.sha256, wanted):
            return False
        if source.needs_conversion and self._outputs.missing_pictures(result, file.stem):
            source = self._pipeline.open(file.path).source
        self._outputs.complete(result, file.stem, partial(self._page_image, source))
        self.tally.add(file.shown, result, "already done")
        self._outputs.count(file.shown, result)
        self._note_the_model(result)
        return True

    @cached_property
    def _model(self) -> str | None:
        """None if only a server can say, and it is away: what is done needs no model."""
        if self._settings.model or self._settings.is_embedded:
            return self._settings.model or EMBEDDED_MODEL
        try:
            return self._pipeline.connect().engine.model
        except ModelUnavailable:
            return None

    def _note_the_model(self, result: Result) -> None:
        asked = (page for page in result.pages if page.attempts)
        self.model_failed.update(bool(page.error and page.error.code.startswith("model_")) for page in asked)

    def _refuse(self, shown: str, why: str) -> None:
        self._progress.say(f"whiteout: {shown}: {why}", "red")
        self.tally.files["refused"] += 1
        self._outputs.count(shown, why)

    def _page_image(self, source: SourceFile, number: int) -> Image.Image | None:
        from PIL import Image

        try:
            return Image.fromarray(self._pipeline.renderers.run(jobs.page_image, source, number))
        except RenderFailed:
            return None  # the result already says so
