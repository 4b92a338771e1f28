"""Parsing on this machine.

The pipeline runs in a process of its own, which stays for the next call. So a caller needs no `__main__` guard,
sees none of its output, and may have modules named `service` or `workers`.
"""

import atexit
import itertools
import json
import os
import queue
import subprocess
import sys
import tempfile
import threading
from collections.abc import Iterator, Mapping
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import Any, Unpack

from layout import errors
from layout.errors import BadOption, WhiteoutError
from whiteout.options import UNNAMED, OnProgress, Options, Progress, Source, as_sent, path_of
from whiteout.results import Result

START = "import sys; sys.path[:0] = sys.argv[1:]; from whiteout.host import main; main()"
LAST_SECONDS = 5  # for it to end by itself
Message = dict[str, Any]


class LocalOptions(Options, total=False):
    """Also any setting for reading, which otherwise comes from `WHITEOUT_*` variables and `.env`."""

    vlm_url: str | None
    vlm_api_key: str | None
    vlm_extra_body: Mapping[str, Any] | str | None
    model: str | None
    dialect: str | None
    prompt: str | None
    concurrency: int | None
    page_tokens: int | None
    page_seconds: float | None
    render_seconds: float | None
    max_pages: int | None
    schema_url: str | None
    schema_model: str | None
    schema_api_key: str | None
    schema_extra_body: Mapping[str, Any] | str | None
    schema_seconds: float | None


def parse(
    source: Source, *, name: str | None = None, progress: OnProgress | None = None, **options: Unpack[LocalOptions]
) -> Result:
    """Read a PDF or an image, from its path or its bytes. It is safe to call from several threads.

    `name` is the file's in the result. `progress` is called on the calling thread as each page ends.
    Raises `WhiteoutError` for a refusal. A page that is not whole is no refusal: see `result.review.needed`.
    """
    variables = {key: value for key, value in os.environ.items() if key.upper().startswith("WHITEOUT_")}
    request = {"options": as_sent(_with_json_bodies(options)), "variables": variables, "folder": str(Path.cwd())}
    with _on_disk(source) as path, _host().ask(request | {"path": str(path)}) as answers:
        while "progress" in (answer := answers.get()):
            if progress:
                progress(Progress(*answer["progress"]))
    if "error" in answer:
        kind, code, detail = answer["error"]
        raise getattr(errors, kind, WhiteoutError)(code, detail)
    result = Result.model_validate_json(answer["result"])
    result.file.name = name or result.file.name
    return result


def _with_json_bodies(options: Mapping[str, Any]) -> dict[str, Any]:
    """Returns the options with each extra body as JSON text, the form that its variable has."""
    sent = dict(options)
    for name, value in options.items():
        if name.endswith("_extra_body") and isinstance(value, Mapping):
            try:
                sent[name] = json.dumps(dict(value))
            except (TypeError, ValueError) as error:
                raise BadOption("bad_option", f"`{name}` cannot be sent as JSON: {error}.") from None
    return sent


@contextmanager
def _on_disk(source: Source) -> Iterator[Path]:
    if not isinstance(source, bytes | bytearray | memoryview):
        yield path_of(source)
        return
    with tempfile.TemporaryDirectory(prefix="whiteout-") as folder:
        Path(folder, UNNAMED).write_bytes(source)
        yield Path(folder, UNNAMED)


class _Host:
    """The other process. Each message to or from it is a line of JSON with a request's id."""

    def __init__(self) -> None:
        here = Path(__file__).parent
        self.parent, self.has_ended = os.getpid(), False
        self._process = subprocess.Popen(
            [sys.executable, "-P", "-c", START, str(here.parent)],
            stdin=subprocess.PIPE, stdout=subprocess.PIPE, stderr=subprocess.DEVNULL, cwd=here,
            env={key: value for key, value in os.environ.items() if not key.upper().startswith("WHITEOUT_")},
            start_new_session=True,  # Ctrl-C is the caller's to handle
        )  # fmt: skip
        self._ids, self._lock = itertools.count(), threading.Lock()
        self._waiting: dict[int, queue.SimpleQueue[Message]] = {}
        threading.Thread(target=self._listen, name="whiteout", daemon=True).start()
        atexit.register(self._close)

    @contextmanager
    def ask(self, request: Message) -> Iterator[queue.SimpleQueue[Message]]:
        """Gives the answers. Leaving early, as by Ctrl-C, stops the work."""
        id = next(self._ids)
        answers = self._waiting[id] = queue.SimpleQueue()
        try:
            if self.has_ended or not self._send({"id": id, **request}):
                answers.put(self._lost())
            yield answers
        finally:
            del self._waiting[id]
            self._send({"id": id})

    def _send(self, message: Message) -> bool:
        assert self._process.stdin
        with self._lock, suppress(OSError, ValueError):
            self._process.stdin.write(json.dumps(message).encode() + b"\n")
            self._process.stdin.flush()
            return True
        return False

    def _listen(self) -> None:
        with suppress(ValueError):  # it died in mid-line
            for answer in map(json.loads, self._process.stdout or ()):
                if answers := self._waiting.get(answer["id"]):
                    answers.put(answer)
        self.has_ended = True
        for answers in self._waiting.copy().values():
            answers.put(self._lost())

    def _lost(self) -> Message:
        detail = f"Whiteout's process ended with status {self._process.wait()}. It may have been short of memory."
        return {"error": ["WhiteoutError", "worker_lost", detail]}

    def _close(self) -> None:
        if self.parent == os.getpid() and self._process.stdin:
            self._send({})
            with suppress(OSError):
                self._process.stdin.close()
            with suppress(subprocess.TimeoutExpired):
                self._process.wait(LAST_SECONDS)
            self._process.kill()


_running: list[_Host] = []
_starting = threading.Lock()


def _host() -> _Host:
    """A process that was forked from its caller gets one of its own."""
    with _starting:
        if not _running or _running[0].has_ended or _running[0].parent != os.getpid():
            _running[:] = [_Host()]
        return _running[0]
