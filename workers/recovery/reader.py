"""What reading a page needs from its caller: a model, its limits, and someone to tell."""

import threading
from collections.abc import Callable
from dataclasses import dataclass, field

from layout.result import Attempt
from workers.engines.profiles import Profile
from workers.engines.seam import Engine
from workers.errors import Cancelled


@dataclass(frozen=True)
class Progress:
    round: int
    strategy: str
    tokens: int


@dataclass(frozen=True)
class Reader:
    engine: Engine
    profile: Profile
    max_retries: int = 3
    page_tokens: int = 16_000
    page_seconds: float = 300
    stop: threading.Event = field(default_factory=threading.Event)
    on_progress: Callable[[Progress], None] = lambda progress: None
    on_attempt: Callable[[Attempt], None] = lambda attempt: None

    def pause(self, seconds: float) -> None:
        """Wait, unless or until the caller gives up."""
        if self.stop.wait(seconds):
            raise Cancelled("cancelled", "Reading was stopped.")
