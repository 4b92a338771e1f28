"""A worker's model, and whether it answers. While it does not, the worker takes no pages, and they wait."""

import logging
import threading

from workers.engines.choose import has_model, open_engine, read_a_blank
from workers.engines.seam import Engine
from workers.errors import ModelError, ModelUnavailable, WhiteoutError
from workers.recovery.slots import Slots
from workers.settings import Settings

log = logging.getLogger(__name__)

LOADING = "model_loading"
BLANK_SECONDS = 120


class Model:
    def __init__(self, settings: Settings) -> None:
        self._settings = settings
        self._lock = threading.Lock()
        self._failed_to_read = False
        self.engine: Engine | None = None
        self.is_wanted = has_model(settings)
        self.problem: str | None = LOADING if self.is_wanted else "no_model"
        self.slots = Slots(settings.requests_in_flight)
        self.outages = 0  # checks that have failed

    def check(self, reading: bool = False) -> bool:
        """Whether it is there. With `reading`, and from then on until it passes, whether it can read an image."""
        with self._lock:
            try:
                self.engine = self.engine or open_engine(self._settings)
                self.engine.check()
                if (reading or self._failed_to_read) and self.engine.kind == "server":
                    self._failed_to_read = True
                    _answers(self.engine, min(BLANK_SECONDS, self._settings.seconds_per_page))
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


def _answers(engine: Engine, seconds: float) -> None:
    """Any answer will do, even a refusal of so small an image."""
    try:
        read_a_blank(engine, seconds)
    except ModelError as error:
        if isinstance(error, ModelUnavailable):
            raise
