"""Ending an HTTP request from outside. httpx's timeouts start afresh with every byte, and it cannot be cancelled."""

import socket
import threading
import time
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from typing import Any

import httpx

POLL_SECONDS = 0.05
FRESH_CONNECTIONS = httpx.Limits(max_connections=None, max_keepalive_connections=0)


@contextmanager
def hang_up(deadline: float, stop: threading.Event) -> Iterator[dict[str, Any]]:
    """Yields request extensions that break the connection at `deadline` (monotonic), or once `stop` is set.

    A socket is learnt of as it connects, so the client must have `FRESH_CONNECTIONS`.
    """
    sockets: list[socket.socket] = []
    done = threading.Event()

    def trace(event: str, info: dict[str, Any]) -> None:
        if event.endswith(("connect_tcp.complete", "start_tls.complete")):
            sockets.append(info["return_value"].get_extra_info("socket"))

    def watch() -> None:
        while not done.wait(POLL_SECONDS):
            while sockets and (stop.is_set() or time.monotonic() >= deadline):
                with suppress(OSError):
                    sockets.pop().shutdown(socket.SHUT_RDWR)

    threading.Thread(target=watch, name="hang-up", daemon=True).start()
    try:
        yield {"trace": trace}
    finally:
        done.set()
