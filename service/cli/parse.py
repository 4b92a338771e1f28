"""`whiteout parse`: run the pipeline over some files, say what happened, and choose the exit status."""

from collections import Counter
from collections.abc import Iterator
from contextlib import closing
from functools import partial
from pathlib import Path

from PIL import Image

from layout.result import Result
from service.cli.exits import BAD_CALL, FAILURE, NOT_WHOLE
from service.cli.inputs import gather
from service.cli.outputs import Outputs
from service.cli.progress import ProgressLines, summary
from workers.documents import Pipeline
from workers.engines.choose import EMBEDDED_MODEL, NATIVE_NOTICE, embedded_is_installed
from workers.errors import OUT_OF_REACH, ModelUnavailable, RefusedFile, RenderFailed
from workers.opening import Opened
from workers.options import Options
from workers.render import jobs
from workers.settings import Settings


def parse(paths: list[Path], settings: Settings, options: Options, outputs: Outputs) -> int:
    stems, progress = gather(paths), ProgressLines(chatty=settings.is_embedded)
    if options.mode == "native" and not settings.mode:
        progress.say(NATIVE_NOTICE, "yellow")
    refused: list[Path] = []
    pages: Counter[str] = Counter()
    model_failed: set[bool] = set()  # for each page that was sent to it

    def readable(pipeline: Pipeline) -> Iterator[Opened]:
        for count, path in enumerate(stems):
            try:
                file = pipeline.open(path)
            except RefusedFile as error:
                progress.say(f"whiteout: {path}: {error}", "red")
                refused.append(path)
                continue
            if count == len(refused) and settings.is_embedded and options.mode != "native" and embedded_is_installed():
                progress.say(
                    f"Reading with the embedded model, {settings.model or EMBEDDED_MODEL}. Its first use downloads it."
                )
            yield file

    with closing(Pipeline(settings, options, progress)) as pipeline:
        try:
            for file, result in pipeline.parse(readable(pipeline)):
                progress.pause()
                outputs.write(result, stems[file.source.path], partial(_picture, pipeline, file))
                _stop_if_out_of_reach(result)
                pages.update(page.status for page in result.pages)
                model_failed.update(
                    bool(p.error and p.error.code.startswith("model_")) for p in result.pages if p.attempts
                )
        finally:
            progress.pause()
    if pages:
        progress.say(summary(pages, outputs.folder))
    if model_failed == {True}:
        return FAILURE
    return BAD_CALL if refused else NOT_WHOLE if pages["partial"] or pages["failed"] else 0


def _stop_if_out_of_reach(result: Result) -> None:
    for page in result.pages:
        if page.attempts and (error := page.attempts[-1].error) and error.code in OUT_OF_REACH:
            raise ModelUnavailable(error.code, error.detail)


def _picture(pipeline: Pipeline, file: Opened, number: int) -> Image.Image | None:
    try:
        return Image.fromarray(pipeline.renderers.run(jobs.picture, file.source, number))
    except RenderFailed:
        return None  # the result already says so
