"""A pool of child processes for rendering. A page that crashes or hangs one of them costs that page alone."""

import copy
import queue
import threading
from collections.abc import Callable
from typing import TypeVar, TypeVarTuple

from layout.errors import RenderFailed
from workers.child import Child, ChildError, ChildRaised, ChildTimedOut
from workers.render.scheduler import SPARE_SLOTS, FairScheduler

Args = TypeVarTuple("Args")
T = TypeVar("T")

PRELOADED_MODULES = ("workers.render.pdf", "workers.render.segment", "layout.structure.report.native")

_started_early: list[Child] = []


class LateFailure(RenderFailed):
    """A job failed after it had called `restart_timeout`, so the page itself can be rendered."""


def start_early() -> None:
    """Starts a child for the next `Renderers`. It imports its libraries while this process imports its own."""
    _started_early.append(child := Child())
    child.start(PRELOADED_MODULES)


class Renderers:
    """A pool of `count` children and a spare, which start as they are needed. Many threads may call it at once."""

    def __init__(self, count: int, seconds: float) -> None:
        self.seconds, self._scheduler, self._owner = seconds, FairScheduler(count), ""
        first = _started_early.pop() if _started_early else Child()
        self._children = [*(Child() for _ in range(count + SPARE_SLOTS - 1)), first]
        self._idle: queue.LifoQueue[Child] = queue.LifoQueue()
        for child in self._children:
            self._idle.put(child)

    def for_owner(self, owner: str) -> "Renderers":
        """Returns a view of this pool whose jobs count as `owner`'s, and take turns with other owners' jobs."""
        view = copy.copy(self)
        view._owner = owner
        return view

    def run(self, function: Callable[[*Args], T], *args: *Args, stop: threading.Event | None = None) -> T:
        """Returns `function(*args)` from the next free child. Raises `RenderFailed`, or `Cancelled` on `stop`."""
        stop = stop or threading.Event()
        with self._scheduler.slot(self._owner, stop):
            child = self._idle.get()
            try:
                return child.run(function, *args, seconds=self.seconds, stop=stop)
            except (ChildError, RenderFailed) as error:
                failure = LateFailure if child.has_restarted_timeout else RenderFailed
                raise failure(*self._code_and_detail(error)) from error
            finally:
                self._idle.put(child)

    def close(self) -> None:
        for child in self._children:
            child.close()

    def _code_and_detail(self, error: ChildError | RenderFailed) -> tuple[str, str]:
        match error:
            case RenderFailed():
                return error.code, error.detail
            case ChildTimedOut():
                return "render_timeout", f"The page took more than {self.seconds:g} s to render."
            case ChildRaised(report=report):
                return "render_failed", f"The page cannot be rendered ({report.type_name}: {report.message})."
            case _:
                return "render_crashed", "The page crashed the renderer."
