"""Sharing requests among model servers: the least busy first, and none that keeps failing or stalling."""

import threading
import time
from collections import deque
from collections.abc import Collection, Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass, field

REST_SECONDS = 10  # for which a server that failed is passed over
MAX_STRIKES = 3  # failures and stalls with no answer between them, which take a server out
STALL_SECONDS = 20  # of silence, at least
SLOW = 3  # times the longest recent wait for a first token: servers that are slow get that much longer


@dataclass(eq=False)
class Server:
    url: str
    in_flight: int = 0
    strikes: int = 0
    rests_until: float = 0
    silent_since: float = 0  # its last token, or when it ceased to be idle

    @property
    def is_out(self) -> bool:
        return self.strikes >= MAX_STRIKES

    def is_silent(self, seconds: float) -> bool:
        return bool(self.in_flight) and time.monotonic() - self.silent_since > seconds


@dataclass
class Call:
    """One request on one server."""

    server: Server
    heard_at: float = field(default_factory=time.monotonic)
    has_begun: bool = False
    has_stalled: bool = False


class Servers:
    def __init__(self, urls: Sequence[str]) -> None:
        self._lock = threading.Lock()
        self._all = [Server(url) for url in dict.fromkeys(urls)]  # the one used longest ago comes first
        self._first_tokens = deque([0.0], maxlen=32)  # seconds

    @property
    def out(self) -> list[Server]:
        """The servers that are taken out. A lone server never is, since its requests have nowhere else to go."""
        with self._lock:
            return [server for server in self._all if server.is_out and self._all[1:]]

    def left(self, tried: Collection[Server]) -> list[Server]:
        with self._lock:
            return self._left(tried)

    @contextmanager
    def take(self, tried: Collection[Server]) -> Iterator[Call]:
        with self._lock:
            now = time.monotonic()
            server = min(self._left(tried) or self._all, key=lambda s: (s.rests_until > now, s.in_flight))
            self._all.remove(server)
            self._all.append(server)
            server.silent_since = server.silent_since if server.in_flight else now
            server.in_flight += 1
        try:
            yield Call(server)
        finally:
            with self._lock:
                server.in_flight -= 1

    def heard(self, call: Call) -> None:
        now = time.monotonic()
        if not call.has_begun:
            with self._lock:
                self._first_tokens.append(now - call.heard_at)
        call.has_begun, call.heard_at, call.server.silent_since = True, now, now

    def answered(self, server: Server) -> None:
        with self._lock:
            server.strikes = 0

    def failed(self, server: Server) -> None:
        with self._lock:
            server.strikes, server.rests_until = server.strikes + 1, time.monotonic() + REST_SECONDS

    def should_move(self, call: Call, tried: Collection[Server], seconds: float) -> bool:
        """Returns whether a request that may take `seconds` has stalled, and another server promises better."""
        with self._lock:
            patience = min(max(STALL_SECONDS, SLOW * max(self._first_tokens)), seconds / 2)
            is_queued = not call.has_begun and not call.server.is_silent(patience)  # behind others that it answers
            has_waited = time.monotonic() - call.heard_at > (seconds / 2 if is_queued else patience)
            return has_waited and any(not other.is_silent(patience) for other in self._left(tried))

    def _left(self, tried: Collection[Server]) -> list[Server]:
        usable = [server for server in self._all if not server.is_out] or self._all
        return [server for server in usable if server not in tried]
