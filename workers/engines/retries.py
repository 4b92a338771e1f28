"""The retry policy for a request, of a page or of a schema, that failed for a passing reason."""

import random
import threading

from layout.errors import Cancelled, ModelBusy

PAUSES = (0.5, 1, 2, 4, 8)  # seconds before each new try
JITTER = 0.25


class Retries:
    """The tries of one request."""

    def __init__(self, stop: threading.Event) -> None:
        self._stop, self._pauses = stop, list(PAUSES)

    @property
    def is_last(self) -> bool:
        return not self._pauses

    def wait(self, error: ModelBusy) -> None:
        """Waits until the next try is due. Raises `error` if there is none, and `Cancelled` if the caller gives up."""
        if self.is_last:
            raise error
        if self._stop.wait(max(self._pauses.pop(0) * random.uniform(1 - JITTER, 1 + JITTER), error.retry_after)):
            raise Cancelled("cancelled", "Reading was stopped.")
