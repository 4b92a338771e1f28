"""Dropping connections that never finish a request. Uvicorn times out only those that are idle after an answer."""

import asyncio

import h11
from uvicorn.protocols.http.h11_impl import H11Protocol

HEADER_SECONDS = 10  # from a request's first byte to the end of its header, however slowly that drips


def protocol_with_deadlines(stall_seconds: float) -> type[H11Protocol]:
    """Returns an HTTP protocol that also drops a new connection, or a refused upload, after this much silence."""

    class Protocol(H11Protocol):
        _timer: asyncio.TimerHandle | None = None
        _is_in_header = False

        def connection_made(self, transport: asyncio.Transport) -> None:  # type: ignore[override]
            super().connection_made(transport)
            self._close_after(stall_seconds)

        def data_received(self, data: bytes) -> None:
            answered = self.cycle
            super().data_received(data)
            was_in_header = self._is_in_header and self.cycle is answered
            self._is_in_header = self.conn.their_state is h11.IDLE and bool(self.conn.trailing_data[0])
            if self.cycle and not self.cycle.response_complete:
                self._close_after(None)  # the route has the request, and times its body
            elif not self._is_in_header:
                self._close_after(stall_seconds)
            elif not was_in_header:
                self._close_after(min(HEADER_SECONDS, stall_seconds))

        def connection_lost(self, exc: Exception | None) -> None:
            self._close_after(None)
            super().connection_lost(exc)

        def _close_after(self, seconds: float | None) -> None:
            if self._timer:
                self._timer.cancel()
            self._timer = self.loop.call_later(seconds, self.transport.close) if seconds else None

    return Protocol
