"""The process behind `whiteout.parse`. It reads each request on a thread, with renderers and models that they share."""

import json
import os
import sys
import threading
from contextlib import closing
from dataclasses import dataclass, field, fields
from pathlib import Path
from typing import IO, Any

from pydantic import TypeAdapter, ValidationError

from layout.errors import BadOption, WhiteoutError
from layout.result import Attempt, Page, Result
from workers.allocation import collect_seldom
from workers.config.options import Options, as_fields
from workers.config.settings import Settings, load_settings
from workers.config.spelling import no_such
from workers.config.variables import variables
from workers.engines.choose import default_mode
from workers.extraction.filler import Filler
from workers.extraction.schemas import schema_or_name
from workers.pipeline.documents import Pipeline, Shared, stop_if_out_of_reach
from workers.problems import problem_of
from workers.recovery.reader import Progress

Message = dict[str, Any]
OPTIONS = [one.name for one in fields(Options)]


def main() -> None:
    """A message with only an id ends that request. An empty one, or the end of the input, ends the process."""
    answers, shared, calls = _Answers(os.fdopen(os.dup(1), "wb")), Shared(), dict[int, _Call]()
    collect_seldom()
    os.dup2(2, 1)  # what a library prints must not get among the answers
    for message in map(json.loads, sys.stdin.buffer):
        if not message:
            break
        if "path" in message:
            calls[message["id"]] = call = _Call(message, answers, shared)
            threading.Thread(target=call.run, daemon=True).start()
        elif message["id"] in calls:
            calls.pop(message["id"]).stop.set()
    shared.close()
    os._exit(0)  # a normal exit would wait for the requests in flight


@dataclass
class _Answers:
    file: IO[bytes]
    lock: threading.Lock = field(default_factory=threading.Lock)

    def send(self, message: Message) -> None:
        with self.lock:
            self.file.write(json.dumps(message).encode() + b"\n")
            self.file.flush()


class _Call:
    """One request, and the observer of its pages."""

    def __init__(self, request: Message, answers: _Answers, shared: Shared) -> None:
        self.stop, self._lock = threading.Event(), threading.Lock()
        self._request, self._answers, self._shared = request, answers, shared
        self._done = self._total = 0

    def run(self) -> None:
        try:
            self._answer(result=self._parse().model_dump_json())
        except Exception as error:
            problem = problem_of(error)
            kind = type(error) if isinstance(error, WhiteoutError) else WhiteoutError
            self._answer(error=[kind.__name__, problem.code, as_fields(problem.detail)])

    def reading(self, path: Path, number: int, progress: Progress) -> None:
        pass

    def attempted(self, path: Path, number: int, attempt: Attempt) -> None:
        pass

    def finished(self, path: Path, page: Page) -> None:
        with self._lock:
            self._done += 1
            self._answer(progress=[self._done, self._total])

    def _parse(self) -> Result:
        settings, options = _asked(self._request)
        filler = Filler(settings, options.schema if isinstance(options.schema, dict) else None)
        with closing(Pipeline(settings, options, self, self._shared, self.stop)) as pipeline:
            file = pipeline.open(Path(self._request["path"]))
            self._total = len(file.numbers)
            filler.connect()
            ((_, result),) = filler.fill(pipeline.parse([file]))
        stop_if_out_of_reach(result)
        return result

    def _answer(self, **parts: Any) -> None:
        self._answers.send({"id": self._request["id"], **parts})


def _asked(request: Message) -> tuple[Settings, Options]:
    given, known = request["options"], [*OPTIONS, *Settings.model_fields]
    if unknown := next((name for name in given if name not in known), None):
        raise BadOption("bad_option", f"`parse` has {no_such(unknown, known)}.")
    own = {name: value for name, value in given.items() if name in OPTIONS}
    flags = {name: value for name, value in given.items() if name not in OPTIONS}
    settings = load_settings(**variables(request["variables"], Path(request["folder"])) | flags)
    own.setdefault("mode", default_mode(settings, bool(own.get("model_only"))))
    if "schema" in own:
        own["schema"] = schema_or_name(own["schema"], "`schema`")
    try:
        return settings, TypeAdapter(Options).validate_python(own)
    except ValidationError as error:
        first = error.errors()[0]
        raise BadOption("bad_option", f"`{first['loc'][0]}` is not valid: {first['msg'].lower()}.") from None
