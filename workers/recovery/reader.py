"""What reading a page needs from its caller: a model, its limits, and someone to tell."""

import threading
from collections.abc import Callable, Sequence
from dataclasses import dataclass, field

from layout.errors import Cancelled
from layout.page.rendered import RenderedPage, Word
from layout.page.zones import Zone
from layout.result import Attempt, EngineInfo
from layout.version import __version__
from workers.config.options import Options
from workers.config.settings import Settings
from workers.engines.base import Engine, Request
from workers.engines.profiles import Profile, profile_for
from workers.recovery.slots import Slots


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
    mode: str = "model"
    model_only: bool = True
    locale: str | None = None
    find_zones: Callable[[RenderedPage], Sequence[Zone]] = lambda rendered: ()  # costly, so it is asked for late
    check_drafts: Callable[[RenderedPage, list[Word]], list[Word]] = lambda rendered, words: words  # likewise
    slots: Slots = field(default_factory=Slots)
    on_progress: Callable[[Progress], None] = lambda progress: None
    on_attempt: Callable[[Attempt, Request], None] = lambda attempt, request: None

    def pause(self, seconds: float) -> None:
        """Wait, unless or until the caller gives up."""
        if self.stop.wait(seconds) if seconds else self.stop.is_set():
            raise Cancelled("cancelled", "Reading was stopped.")


def reader_for(engine: Engine, settings: Settings, options: Options, stop: threading.Event) -> Reader:
    profile = profile_for(engine.model or "", "doctags" if settings.is_embedded else settings.dialect, settings.prompt)
    limits = options.max_retries, settings.page_tokens, settings.seconds_per_page
    slots = Slots(settings.requests_in_flight)
    return Reader(engine, profile, *limits, stop, options.mode, options.model_only, options.locale, slots=slots)


def engine_info(reader: Reader, options: Options) -> EngineInfo:
    limits = {"dialect": reader.profile.dialect, "page_tokens": reader.page_tokens, "page_seconds": reader.page_seconds}
    prompt = {"prompt": reader.profile.page_prompt} if reader.profile.has_own_prompt else {}
    shown = options.shown | (limits | prompt if reader.engine.model else {})
    return EngineInfo(kind=reader.engine.kind, model=reader.engine.model, version=__version__, options=shown)
