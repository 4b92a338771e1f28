"""Parsing on this machine.

The pipeline runs in a process of its own, the host, which stays for the next call. So a caller needs no `__main__`
guard, sees none of its output, and may have modules named `service` or `workers`.
"""

import atexit
import base64
import itertools
import json
import logging
import os
import queue
import subprocess
import sys
import tempfile
import threading
from collections import deque
from collections.abc import Iterator, Mapping
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import Any, Unpack

from layout import errors
from layout.errors import BadOption, RemoteTraceback, WhiteoutError
from layout.exports.pictures import Picture
from whiteout.options import DEFAULT_FILE_NAME, OnProgress, Options, Progress, Source, path_of, serialise_options
from whiteout.results import Result

log = logging.getLogger("whiteout")
log.addHandler(logging.NullHandler())

MAX_EXIT_SECONDS = 5  # for the host to end by itself
MAX_OUTPUT_LINES, MAX_LINE_BYTES = 500, 1000  # that are kept to explain a host's failure
Message = dict[str, Any]


class LocalOptions(Options, total=False):
    """The keywords of `parse`. A setting that is not given comes from `WHITEOUT_*` variables and `.env`."""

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
    source: Source,
    *,
    name: str | None = None,
    progress: OnProgress | None = None,
    examples: str | os.PathLike[str] | None = None,
    **options: Unpack[LocalOptions],
) -> Result:
    """Reads a document, from its path or its bytes. It is safe to call from several threads.

    `name` is the file's name in the result. `progress` is called on the calling thread as each page ends.
    `examples` is a folder of documents, each beside STEM.json with its right data.
    Raises `WhiteoutError` for a refusal. An incomplete page raises nothing: see `result.review.needed`.
    """
    if not isinstance(examples, str | os.PathLike | None):
        raise BadOption("bad_option", f"`examples` is a folder's path, not a {type(examples).__name__}.")
    folder = examples and str(Path(examples).expanduser().absolute())
    answer = _ask_host(source, {"options": serialise_options(_with_json_bodies(options)), "examples": folder}, progress)
    result = Result.model_validate_json(answer["result"])
    result.file.name = name or result.file.name
    return result


def picture_pngs(source: Source, sha256: str, password: str | None, pictures: list[Picture]) -> list[bytes]:
    """Returns a PNG of each picture, cut from a document that must have this checksum."""
    request = {"options": serialise_options({"password": password}), "sha256": sha256, "pictures": pictures}
    return [base64.b64decode(png) for png in _ask_host(source, request)["pngs"]]


def _ask_host(source: Source, request: Message, progress: OnProgress | None = None) -> Message:
    """Sends the host a request about a document, and returns its last answer or raises its error."""
    variables = {key: value for key, value in os.environ.items() if key.upper().startswith("WHITEOUT_")}
    request = request | {"variables": variables, "folder": str(Path.cwd())}
    with _on_disk(source) as path, _host().request(request | {"path": str(path)}) as answers:
        while "progress" in (answer := answers.get()):
            if progress:
                progress(Progress(*answer["progress"]))
    if "error" in answer:
        kind, code, detail = answer["error"]
        cause = RemoteTraceback(answer["traceback"]) if answer["traceback"] else None
        raise getattr(errors, kind, WhiteoutError)(code, detail) from cause
    return answer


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
    """Yields the document's path. Bytes are written to a temporary file."""
    if not isinstance(source, bytes | bytearray | memoryview):
        yield path_of(source)
        return
    with tempfile.TemporaryDirectory(prefix="whiteout-") as folder:
        Path(folder, DEFAULT_FILE_NAME).write_bytes(source)
        yield Path(folder, DEFAULT_FILE_NAME)


class _Host:
    """The caller's end of the process that runs `whiteout.host`. Each message to or from it is a line of JSON."""

    def __init__(self) -> None:
        self.parent_pid, self.has_ended = os.getpid(), False
        self._process = _start_host()
        self._ids, self._lock = itertools.count(), threading.Lock()
        self._waiting: dict[int, queue.SimpleQueue[Message]] = {}
        self._last_output: deque[bytes] = deque(maxlen=MAX_OUTPUT_LINES)  # what has followed its last message
        threading.Thread(target=self._listen, name="whiteout", daemon=True).start()
        atexit.register(self._close)

    @contextmanager
    def request(self, message: Message) -> Iterator[queue.SimpleQueue[Message]]:
        """Sends a request, and yields the queue of its answers. Leaving early, as by Ctrl-C, stops the work."""
        id = next(self._ids)
        answers = self._waiting[id] = queue.SimpleQueue()
        try:
            if self.has_ended:
                answers.put(self._exit_error())
            self._send({"id": id, **message})
            yield answers
        finally:
            del self._waiting[id]
            self._send({"id": id})

    def _send(self, message: Message) -> None:
        assert self._process.stdin
        line = json.dumps(message).encode() + b"\n"
        with self._lock, suppress(OSError, ValueError):  # the host has ended, which `_listen` reports
            self._process.stdin.write(line)
            self._process.stdin.flush()

    def _listen(self) -> None:
        """Passes each message to the call that waits for it, or to the log, until the host ends."""
        for line in self._process.stdout or ():
            match _decode(line):
                case {"id": id} as answer:
                    self._last_output.clear()
                    if answers := self._waiting.get(id):
                        answers.put(answer)
                case {"log": message, "traceback": traceback}:
                    log.error("%s", message, exc_info=RemoteTraceback(traceback))
                case {"warning": message}:
                    log.warning("%s", message)
                case _:
                    self._last_output.append(line[-MAX_LINE_BYTES:])
        self.has_ended = True
        for answers in self._waiting.copy().values():
            answers.put(self._exit_error())

    def _exit_error(self) -> Message:
        """Returns the answer for a call whose host has ended."""
        output = b"".join(self._last_output).decode(errors="replace").strip()
        advice = "Its last output is this error's cause." if output else "It may have been short of memory."
        detail = f"Whiteout's process ended with status {self._process.wait()}. {advice}"
        return {"error": ["WhiteoutError", "worker_lost", detail], "traceback": output}

    def _close(self) -> None:
        if self.parent_pid == os.getpid() and self._process.stdin:
            self._send({})
            with suppress(OSError):
                self._process.stdin.close()
            with suppress(subprocess.TimeoutExpired):
                self._process.wait(MAX_EXIT_SECONDS)
            self._process.kill()


def _start_host() -> subprocess.Popen[bytes]:
    """Runs `python -m whiteout.host` from this copy of the package, with nothing from the caller's folder."""
    package = Path(__file__).parent
    variables = {key: value for key, value in os.environ.items() if not key.upper().startswith("WHITEOUT_")}
    variables["PYTHONPATH"] = os.pathsep.join(filter(None, [str(package.parent), variables.get("PYTHONPATH")]))
    return subprocess.Popen(
        [sys.executable, "-P", "-m", "whiteout.host"],
        cwd=package,
        env=variables,
        stdin=subprocess.PIPE,
        stdout=subprocess.PIPE,
        stderr=subprocess.STDOUT,  # for the traceback, if it cannot start
        start_new_session=True,  # Ctrl-C is the caller's to handle
    )


def _decode(line: bytes) -> Any:
    """Returns a line's JSON, or None if it is other output or was cut off."""
    try:
        return json.loads(line)
    except ValueError:
        return None


_running: list[_Host] = []
_starting = threading.Lock()


def _host() -> _Host:
    """Returns the running host, or starts one. A forked copy of the caller gets a host of its own."""
    with _starting:
        if not _running or _running[0].has_ended or _running[0].parent_pid != os.getpid():
            _running[:] = [_Host()]
        return _running[0]
