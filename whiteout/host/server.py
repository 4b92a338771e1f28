"""Serving the calls of `whiteout.parse`, each on a thread, with renderers and models that they share.

Each message on standard input or output is a line of JSON. `whiteout/local.py` is the other end.
"""

import base64
import faulthandler
import json
import logging
import os
import sys
import tempfile
import threading
import traceback
from contextlib import closing
from dataclasses import fields
from pathlib import Path
from typing import IO, Any

from pydantic import TypeAdapter, ValidationError

from layout.errors import BadOption, WhiteoutError
from layout.exports.pictures import Picture, cut_pictures
from layout.result import Attempt, Page, Result
from workers.allocation import collect_seldom
from workers.child import ExceptionReport
from workers.config.options import Options, as_fields
from workers.config.settings import EMBEDDED, Settings, load_settings
from workers.config.spelling import no_such
from workers.config.variables import variables
from workers.engines.choose import default_mode
from workers.extraction.filler import SchemaFiller
from workers.extraction.schemas import schema_or_name
from workers.pipeline.documents import Pipeline, Shared, stop_if_out_of_reach
from workers.pipeline.opening import drawable
from workers.problems import problem_of
from workers.recovery.reader import Progress
from workers.render import jobs
from workers.render.source import identify

Message = dict[str, Any]
OPTION_NAMES = [field.name for field in fields(Options)]


def main() -> None:
    """Answers requests until the caller is done. If this process fails, its last output is the traceback."""
    output = os.fdopen(os.dup(1), "w", encoding="utf-8", errors="backslashreplace")
    print(file=output, flush=True)  # ends any line that a library began as it was imported
    for descriptor in (1, 2):  # from now on, what a library prints must not get among the answers
        os.dup2(os.open(os.devnull, os.O_WRONLY), descriptor)
    faulthandler.enable(output)
    try:
        _serve(_MessageWriter(output))
    except Exception:
        print(traceback.format_exc(), file=output, flush=True)
        os._exit(1)
    os._exit(0)  # a normal exit would wait for the requests in flight


def _serve(writer: "_MessageWriter") -> None:
    """Starts a thread for each request. A message with only an id stops that request, and an empty one ends all."""
    shared, calls = Shared(), dict[int, _Call]()
    collect_seldom()
    logger = logging.getLogger("workers")
    logger.setLevel(logging.DEBUG)
    logger.addHandler(_LogForwarder(writer))
    for message in map(json.loads, sys.stdin.buffer):
        if not message:
            break
        if "path" in message:
            calls[message["id"]] = call = _Call(message, writer, shared)
            threading.Thread(target=call.run, daemon=True).start()
        elif message["id"] in calls:
            calls.pop(message["id"]).stop.set()
    shared.close()


class _MessageWriter:
    """Sends messages to the caller, from any thread."""

    def __init__(self, output: IO[str]) -> None:
        self._output, self._lock = output, threading.Lock()

    def send(self, **message: Any) -> None:
        with self._lock:
            print(json.dumps(message), file=self._output, flush=True)


class _LogForwarder(logging.Handler):
    """Sends the caller each unexpected exception that is logged, and each warning about a schema's model."""

    def __init__(self, writer: _MessageWriter) -> None:
        super().__init__()
        self._writer = writer

    def emit(self, record: logging.LogRecord) -> None:
        match record.exc_info, record.args:
            case (_, Exception() as error, _), _ if not isinstance(error, WhiteoutError):
                self._writer.send(log=record.getMessage(), traceback=_traceback_of(error))
            case _, (ExceptionReport() as report,):
                self._writer.send(log=record.getMessage(), traceback=report.traceback)
            case _ if record.levelno == logging.WARNING and record.name.startswith("workers.extraction"):
                self._writer.send(warning=record.getMessage())


class _Call:
    """One request, to parse a document or for its pictures. As its pipeline's observer it reports each page."""

    def __init__(self, request: Message, writer: _MessageWriter, shared: Shared) -> None:
        self.stop, self._lock = threading.Event(), threading.Lock()
        self._request, self._writer, self._shared = request, writer, shared
        self._done = self._total = 0

    def run(self) -> None:
        """Sends the answer or the error. A plain refusal has no traceback."""
        try:
            if "pictures" in self._request:
                self._answer(pngs=[base64.b64encode(png).decode() for png in self._cut_pictures()])
            else:
                self._answer(result=self._parse().model_dump_json())
        except BaseException as error:  # a panic in a Rust library is no `Exception`, and the caller must not hang
            problem = problem_of(error)
            kind = type(error) if isinstance(error, WhiteoutError) else WhiteoutError
            is_refusal = isinstance(error, WhiteoutError) and not error.__cause__
            self._answer(
                error=[kind.__name__, problem.code, as_fields(problem.detail)],
                traceback="" if is_refusal else _traceback_of(error),
            )

    def reading(self, path: Path, number: int, progress: Progress) -> None:
        pass

    def attempted(self, path: Path, number: int, attempt: Attempt) -> None:
        pass

    def finished(self, path: Path, page: Page) -> None:
        with self._lock:
            self._done += 1
            self._answer(progress=[self._done, self._total])

    def _parse(self) -> Result:
        settings, options = _settings_and_options(self._request)
        with closing(Pipeline(settings, options, self, self._shared, self.stop)) as pipeline:
            file = pipeline.open(Path(self._request["path"]))
            self._total = len(file.numbers)
            examples = self._request.get("examples")
            filler = SchemaFiller(settings, options, pipeline.renderers, examples and Path(examples))
            filler.connect()
            ((_, result),) = filler.fill(pipeline.parse([file]))
        stop_if_out_of_reach(result)
        return result

    def _cut_pictures(self) -> list[bytes]:
        from PIL import Image

        settings, options = _settings_and_options(self._request)
        source = identify(Path(self._request["path"]), options.password)
        if source.sha256 != self._request["sha256"]:
            raise BadOption("bad_option", "`source` is not the file that this result was read from.")
        renderers = self._shared.renderers(1, settings.render_seconds)
        pictures = [Picture(page, number, tuple(area)) for page, number, area in self._request["pictures"]]
        with tempfile.TemporaryDirectory(prefix="whiteout-") as folder:
            source = drawable(source, renderers, Path(folder))
            cut = cut_pictures(pictures, lambda number: Image.fromarray(renderers.run(jobs.page_image, source, number)))
            return [png for _, png in cut]

    def _answer(self, **parts: Any) -> None:
        self._writer.send(id=self._request["id"], **parts)


def _traceback_of(error: BaseException) -> str:
    return "".join(traceback.format_exception(error))


def _settings_and_options(request: Message) -> tuple[Settings, Options]:
    """Splits a call's keywords into settings and options, and validates both. Raises `BadOption`."""
    given, known = request["options"], [*OPTION_NAMES, *Settings.model_fields]
    if unknown := next((name for name in given if name not in known), None):
        raise BadOption("bad_option", f"`parse` has {no_such(unknown, known)}.")
    options = {name: value for name, value in given.items() if name in OPTION_NAMES}
    overrides = {name: value for name, value in given.items() if name not in OPTION_NAMES}
    folder = Path(request["folder"])
    settings = load_settings(**variables(request["variables"], folder) | overrides)
    if settings.vlm_url == EMBEDDED and settings.model and (folder / settings.model).is_dir():
        settings = settings.model_copy(update={"model": str(folder / settings.model)})  # we run in another folder
    options.setdefault("mode", default_mode(settings, bool(options.get("model_only"))))
    if "schema" in options:
        options["schema"] = schema_or_name(options["schema"], "`schema`")
    try:
        return settings, TypeAdapter(Options).validate_python(options)
    except ValidationError as error:
        first = error.errors()[0]
        raise BadOption("bad_option", f"`{first['loc'][0]}` is not valid: {first['msg'].lower()}.") from None
