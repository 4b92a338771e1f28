"""Child processes for rendering. A page that crashes or hangs one costs that page alone."""

import copy
import importlib
import multiprocessing
import os
import queue
import signal
import threading
import time
from collections.abc import Callable, Sequence
from contextlib import suppress
from multiprocessing.connection import Connection
from typing import Any, TypeVar, TypeVarTuple, cast

from layout.errors import Cancelled, RenderFailed, WhiteoutError
from workers.allocation import collect_seldom, give_back_freed_memory, keep_freed_memory
from workers.render.turns import SPARE, Turns

Args = TypeVarTuple("Args")
T = TypeVar("T")

POLL_SECONDS = 0.1
IDLE_SECONDS = 0.5
ORPHAN_SECONDS = 10  # past its time, a hung child whose parent was killed ends itself
LIBRARIES = ("workers.render.pdf", "workers.render.segment", "workers.render.layout_model")

_started_early: list["_Child"] = []
_job: list[tuple[Connection, float]] = []  # in a child: the pipe to its parent, and the seconds that it has


class LateFailure(RenderFailed):
    """A job failed after its `halfway()`."""


class _Halfway:
    pass


def start_early() -> None:
    """Start a child for the next `Renderers`. It imports its libraries while this process imports its own."""
    _started_early.append(child := _Child())
    child.start(LIBRARIES)


def halfway() -> None:
    """For a job to call. Its time starts again, and from here on a failure is a `LateFailure`."""
    for pipe, seconds in _job:
        pipe.send(_Halfway())
        _alarm(int(seconds) + ORPHAN_SECONDS)


class Renderers:
    """`count` children and a spare, started as they are needed. Safe to call from many threads."""

    def __init__(self, count: int, seconds: float) -> None:
        self._seconds, self._turns, self._owner = seconds, Turns(count), ""
        first = _started_early.pop() if _started_early else _Child()
        self._children = [*(_Child() for _ in range(count + SPARE - 1)), first]
        self._idle: queue.LifoQueue[_Child] = queue.LifoQueue()
        for child in self._children:
            self._idle.put(child)

    def shared_with(self, owner: str) -> "Renderers":
        """The same children, on which this owner takes turns with the others."""
        share = copy.copy(self)
        share._owner = owner
        return share

    def run(self, function: Callable[[*Args], T], *args: *Args, stop: threading.Event | None = None) -> T:
        """A crash gets a second try: the child may have been killed for memory, or along with its service."""
        stop = stop or threading.Event()
        with self._turns.take(self._owner, stop):
            child = self._idle.get()
            try:
                for _ in range(2):
                    answer = child.call((function, args), self._seconds, stop)
                    if not (type(answer) is RenderFailed and answer.code == "render_crashed"):
                        break
            finally:
                self._idle.put(child)
        if isinstance(answer, WhiteoutError):
            raise answer
        return cast(T, answer)

    def close(self) -> None:
        for child in self._children:
            child.closed = True
            child.kill()


class _Child:
    def __init__(self) -> None:
        self.closed = False
        self._running: tuple[multiprocessing.process.BaseProcess, Connection] | None = None

    def call(self, message: object, seconds: float, stop: threading.Event) -> Any:
        stopped = Cancelled("cancelled", "Rendering was stopped.")
        if self.closed or stop.is_set():
            return stopped
        if self._running and not self._running[0].is_alive():
            self.kill()  # it died while idle, which is no fault of this page
        _, pipe = self._running or self.start()
        failed = RenderFailed
        try:
            pipe.send((message, seconds))
            deadline = time.monotonic() + seconds
            while time.monotonic() < deadline and not stop.is_set():
                if not pipe.poll(POLL_SECONDS):
                    continue
                if not isinstance(answer := pipe.recv(), _Halfway):
                    return failed(answer.code, answer.detail) if isinstance(answer, RenderFailed) else answer
                failed, deadline = LateFailure, time.monotonic() + seconds
            failure = failed("render_timeout", f"The page took more than {seconds:g} s to render.")
        except (EOFError, OSError):
            failure = failed("render_crashed", "The page crashed the renderer.")
        self.kill()
        return stopped if stop.is_set() or self.closed else failure

    def kill(self) -> None:
        running, self._running = self._running, None
        if running:
            running[0].kill()
            running[0].join()

    def start(self, libraries: Sequence[str] = ()) -> tuple[multiprocessing.process.BaseProcess, Connection]:
        context = multiprocessing.get_context("spawn")  # forking a process that has threads is unsafe
        ours, theirs = context.Pipe()
        process = context.Process(target=_serve, args=(theirs, libraries), daemon=True)
        process.start()
        theirs.close()
        self._running = (process, ours)
        return self._running


def _alarm(seconds: int) -> None:
    if hasattr(signal, "alarm"):  # Windows has none
        signal.alarm(seconds)


def _serve(pipe: Connection, libraries: Sequence[str]) -> None:
    signal.signal(signal.SIGINT, signal.SIG_IGN)  # Ctrl-C is the parent's to handle
    os.environ["OPENBLAS_NUM_THREADS"] = "1"  # read as NumPy is imported
    collect_seldom()
    keep_freed_memory()
    for name in libraries:
        if not pipe.poll():
            importlib.import_module(name)
    while True:
        try:
            if not pipe.poll(IDLE_SECONDS):
                give_back_freed_memory()
            (function, args), seconds = pipe.recv()
        except (EOFError, ConnectionError):
            return
        _job[:] = [(pipe, seconds)]
        _alarm(int(seconds) + ORPHAN_SECONDS)
        try:
            answer = function(*args)
        except WhiteoutError as error:
            answer = error
        except Exception as error:
            answer = RenderFailed("render_failed", f"The page cannot be rendered ({type(error).__name__}: {error}).")
        _alarm(0)
        with suppress(ConnectionError):
            pipe.send(answer)
