"""`whiteout parse`: run the pipeline over some files, say what happened, and choose the exit status."""

import os
import sys
from collections import Counter
from collections.abc import Callable, Iterator
from contextlib import closing
from functools import partial
from pathlib import Path

from PIL import Image

from layout.result import Result
from service.cli.inputs import gather
from service.cli.outputs import Outputs
from service.cli.progress import ProgressLines
from service.cli.terminal import plain
from workers.documents import Pipeline
from workers.engines.choose import EMBEDDED_MODEL, embedded_is_installed
from workers.errors import BadOption, ModelUnavailable, RefusedFile, RenderFailed, WhiteoutError
from workers.opening import Opened
from workers.options import Options
from workers.render import jobs
from workers.settings import Settings

FAILURE, BAD_CALL, NOT_WHOLE, INTERRUPTED = 1, 2, 3, 130
OUT_OF_REACH = {"model_unreachable", "model_unauthorized", "model_not_found"}


def guarded(command: Callable[[], int]) -> int:
    """Run a command, and turn what goes wrong into one line and an exit status."""
    try:
        return command()
    except KeyboardInterrupt:
        print("whiteout: stopped. Finished files were kept.", file=sys.stderr, flush=True)
        os._exit(INTERRUPTED)  # a normal exit would wait for the requests in flight
    except (WhiteoutError, OSError) as error:
        print(f"whiteout: {plain(str(error))}", file=sys.stderr)
        return BAD_CALL if isinstance(error, BadOption) else FAILURE


def parse(paths: list[Path], settings: Settings, options: Options, outputs: Outputs) -> int:
    stems, progress = gather(paths), ProgressLines(chatty=settings.is_embedded)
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
            if count == len(refused) and settings.is_embedded and embedded_is_installed():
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
        counts = ", ".join(f"{pages[status]} {status}" for status in ("clean", "recovered", "partial", "failed"))
        progress.say(f"Pages: {counts}." + (f" Results are in {outputs.folder}." if outputs.folder else ""))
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
