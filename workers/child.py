"""Calling a function in a child process, which is killed if it takes too long or if the caller gives up.

The function, its arguments and its result are pickled. A `WhiteoutError` is raised again in the parent as it is.
"""

import faulthandler
import importlib
import logging
import multiprocessing
import os
import signal
import threading
import time
import traceback
from collections.abc import Callable, Sequence
from contextlib import closing, suppress
from dataclasses import dataclass, field
from multiprocessing.connection import Connection
from multiprocessing.process import BaseProcess
from multiprocessing.reduction import ForkingPickler
from pathlib import Path
from typing import TypeVar, TypeVarTuple, cast

from layout.errors import Cancelled, RemoteTraceback, WhiteoutError
from workers.allocation import collect_seldom, give_back_freed_memory, keep_freed_memory

log = logging.getLogger(__name__)
log.addHandler(logging.NullHandler())  # a command reports the error itself, and must not print it twice

Args = TypeVarTuple("Args")
T = TypeVar("T")

POLL_SECONDS = 0.1
IDLE_SECONDS = 0.5  # after which a child gives its freed memory back
ORPHAN_SECONDS = 10  # this long after its timeout, a hung child whose parent was killed ends itself


@dataclass(frozen=True)
class ExceptionReport:
    """An unexpected exception in a child. `message` and `traceback` may quote the document, so no log shows them."""

    type_name: str
    stack: list[str]  # each frame's file and line
    message: str = field(repr=False)
    traceback: str = field(repr=False)

    def __str__(self) -> str:
        return self.type_name


class ChildError(Exception):
    """A call in a child gave no result. Its text is a clause that says why, and is safe to log."""


class ChildTimedOut(ChildError):
    """The call took too long, and the child was killed."""


class ChildCrashed(ChildError):
    """The child died during the call."""


class ChildRaised(ChildError):
    """The call raised an unexpected exception, whose traceback is this error's `__cause__`."""

    def __init__(self, report: ExceptionReport) -> None:
        super().__init__(report)
        self.report = report

    def __str__(self) -> str:
        return f"its process raised {self.report.type_name}"


class _TimeoutRestart:
    """The message that `restart_timeout` sends to the parent."""


def run_in_child(function: Callable[[*Args], T], *args: *Args, seconds: float) -> T:
    """Returns `function(*args)` from a child that is started for this call alone. Raises `ChildError`."""
    with closing(Child()) as child:
        return child.run(function, *args, seconds=seconds)


def restart_timeout() -> None:
    """Gives the call that this child is running its full time again. Outside a child, it does nothing."""
    if _parent:
        _parent.restart_timeout()


class Child:
    """A process that runs one call at a time. It starts when it is first needed, and again after it has died."""

    def __init__(self) -> None:
        self.has_restarted_timeout = False  # in its latest call
        self._is_closed = False
        self._running: tuple[BaseProcess, Connection] | None = None

    def start(self, preload: Sequence[str] = ()) -> Connection:
        """Starts the process, which imports the `preload` modules until its first call comes. Returns its pipe."""
        context = multiprocessing.get_context("spawn")  # forking a process that has threads is unsafe
        ours, theirs = context.Pipe()
        process = context.Process(target=_serve, args=(theirs, preload), daemon=True)
        process.start()
        theirs.close()
        self._running = (process, ours)
        return ours

    def run(
        self, function: Callable[[*Args], T], *args: *Args, seconds: float, stop: threading.Event | None = None
    ) -> T:
        """Returns `function(*args)`. Raises `ChildError`, or `Cancelled` once `stop` is set or the child is closed.

        A crash gets a second try, unless the call had restarted its timeout: the child may have been killed for
        memory, or along with its service.
        """
        stop = stop or threading.Event()
        answer = self._call((function, args, seconds), seconds, stop)
        if isinstance(answer, ChildCrashed) and not self.has_restarted_timeout:
            answer = self._call((function, args, seconds), seconds, stop)
        if isinstance(answer, ChildRaised):
            _log_exception(answer.report)
            raise answer from RemoteTraceback(answer.report.traceback)
        if isinstance(answer, ChildError | WhiteoutError):
            raise answer
        return cast(T, answer)

    def close(self) -> None:
        """Kills the process for good. Another thread may call this during `run`."""
        self._is_closed = True
        self._kill()

    def _call(self, request: object, seconds: float, stop: threading.Event) -> object:
        """Returns the call's result, or the error to raise."""
        cancelled, self.has_restarted_timeout = Cancelled("cancelled", "The work was stopped."), False
        if self._is_closed or stop.is_set():
            return cancelled
        if (running := self._running) and not running[0].is_alive():
            self._kill()  # it died while idle, which is no fault of this call
            running = None
        pipe = running[1] if running else self.start()
        failure: ChildError = ChildTimedOut(f"it took over {seconds:g} s")
        try:
            pipe.send(request)
            deadline = time.monotonic() + seconds
            while time.monotonic() < deadline and not stop.is_set():
                if not pipe.poll(POLL_SECONDS):
                    continue
                match pipe.recv():
                    case _TimeoutRestart():
                        self.has_restarted_timeout, deadline = True, time.monotonic() + seconds
                    case ExceptionReport() as report:  # from a child of the child
                        _log_exception(report)
                    case answer:
                        return answer
        except (EOFError, OSError):
            failure = ChildCrashed("its process died, perhaps for lack of memory")
        self._kill()
        return cancelled if stop.is_set() or self._is_closed else failure

    def _kill(self) -> None:
        running, self._running = self._running, None
        if running:
            running[0].kill()
            running[0].join()


def _log_exception(report: ExceptionReport) -> None:
    """Logs a child's exception. A process that is itself a child has no log, and passes it to its parent."""
    if _parent:
        _parent.pipe.send(report)
    else:
        log.error("a child process raised %s", report, extra={"exception": report.type_name, "stack": report.stack})


# The rest runs in the child.


class _Parent:
    """The process that started this one, as the child sees it."""

    def __init__(self, pipe: Connection) -> None:
        self.pipe, self._seconds = pipe, 0.0
        self._devnull = os.open(os.devnull, os.O_WRONLY)

    def answer(self, request: bytes) -> memoryview:
        """Runs a pickled call, and returns its result or its error, pickled."""
        try:
            function, args, self._seconds = ForkingPickler.loads(request)  # which imports the function's module
            self._start_watchdog()
            return ForkingPickler.dumps(function(*args))
        except WhiteoutError as error:
            return ForkingPickler.dumps(error)
        except Exception as error:
            return ForkingPickler.dumps(ChildRaised(_report(error)))
        finally:
            faulthandler.cancel_dump_traceback_later()

    def restart_timeout(self) -> None:
        self.pipe.send(_TimeoutRestart())
        self._start_watchdog()

    def _start_watchdog(self) -> None:
        faulthandler.dump_traceback_later(self._seconds + ORPHAN_SECONDS, file=self._devnull, exit=True)


_parent: _Parent | None = None


def _serve(pipe: Connection, preload: Sequence[str]) -> None:
    """Answers the parent's calls until it closes the pipe."""
    global _parent
    _parent = _Parent(pipe)
    multiprocessing.current_process().daemon = False  # so that it may have children. Its parent still ends it at exit.
    signal.signal(signal.SIGINT, signal.SIG_IGN)  # Ctrl-C is the parent's to handle
    os.environ["OPENBLAS_NUM_THREADS"] = "1"  # read as NumPy is imported
    collect_seldom()
    keep_freed_memory()
    for name in preload:
        with suppress(Exception):  # the call that needs the module will report this
            if not pipe.poll():
                importlib.import_module(name)
    with suppress(EOFError, ConnectionError):
        while True:
            if not pipe.poll(IDLE_SECONDS):
                give_back_freed_memory()
            pipe.send_bytes(_parent.answer(pipe.recv_bytes()))


def _report(error: Exception) -> ExceptionReport:
    frames = traceback.extract_tb(error.__traceback__)
    stack = [f"{Path(*Path(frame.filename).parts[-2:])}:{frame.lineno}" for frame in frames]
    return ExceptionReport(type(error).__name__, stack, str(error), "".join(traceback.format_exception(error)))
