"""A worker's model, and whether it answers. While it does not, the worker takes no pages, and they wait."""

import logging
import threading
import time
from collections.abc import Callable, Hashable

from layout.errors import WhiteoutError
from workers.config.settings import Settings
from workers.engines.base import Engine
from workers.engines.choose import has_model, is_model_asked_for, open_engine, read_a_blank
from workers.engines.server import ServerEngine
from workers.queue import heartbeats
from workers.recovery.slots import Slots

log = logging.getLogger(__name__)

LOADING = "model_loading"
BLANK_SECONDS = 120
PAUSE_SECONDS = 10  # before pages are tried again on a server that takes a probe and turns pages away


class Model:
    def __init__(self, settings: Settings) -> None:
        self._settings = settings
        self._lock = threading.Lock()
        self._failed_to_read = False
        self.engine: Engine | None = None
        self._is_wanted = is_model_asked_for(settings)  # if not, the first page that needs it has it loaded
        self.problem: str | None = LOADING if self._is_wanted else None if has_model(settings) else "no_model"
        self.slots = Slots(settings.requests_in_flight)
        self.outages = 0  # checks that have failed
        self._turned_away: set[Hashable] = set()  # pages, since one was last read
        self._paused_until = 0.0

    @property
    def report(self) -> str | None:
        """For its heartbeat."""
        out = self.engine.servers_out if isinstance(self.engine, ServerEngine) else 0
        return heartbeats.Health(self.problem, out).encoded()

    def engine_for_page(self) -> Engine | None:
        """Returns the engine if it is ready. The first call has an embedded model loaded that no setting asked for."""
        if not self._is_wanted and not self.problem:
            self.problem, self._is_wanted = LOADING, True
        return None if self.problem else self.engine

    def watch(self, are_pages_waiting: Callable[[], bool]) -> None:
        """Loads the model or checks that it still answers. One that only jobs asked for is given up along with them."""
        if self._is_wanted and not self.check() and not is_model_asked_for(self._settings) and not are_pages_waiting():
            self._is_wanted, self.problem = False, None

    def read_one(self) -> None:
        self._turned_away.clear()

    def turned_away(self, page: Hashable, code: str) -> None:
        """A second page in a row makes it an outage, whatever the server says to a probe."""
        with self._lock:
            self._turned_away.add(page)
            if len(self._turned_away) > 1:
                if code != self.problem:
                    log.warning("pages wait for the model, which turns them away", extra={"code": code})
                self.problem, self.outages = code, self.outages + 1
                self._paused_until = time.monotonic() + PAUSE_SECONDS

    def check(self, reading: bool = False) -> bool:
        """Whether it is there. With `reading`, and from then on until it passes, whether it can read an image."""
        with self._lock:
            if time.monotonic() < self._paused_until:
                return False
            try:
                self.engine = self.engine or open_engine(self._settings)
                self.engine.check()
                if (reading or self._failed_to_read) and self.engine.kind == "server":
                    self._failed_to_read = True
                    read_a_blank(self.engine, min(BLANK_SECONDS, self._settings.seconds_per_page))
                    self._failed_to_read = False
            except WhiteoutError as error:
                if error.code != self.problem:
                    log.warning("pages wait for the model: %s", error, extra={"code": error.code})
                self.problem, self.outages = error.code, self.outages + 1
                return False
            if self.problem:
                log.info("the model is ready", extra={"model": self.engine.model, "engine": self.engine.kind})
            self.problem = None
            return True
