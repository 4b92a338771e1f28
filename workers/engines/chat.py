"""The client for OpenAI-style chat servers, for pages and schemas alike. Hanging up stops generation."""

import logging
import threading
import time
from collections.abc import Callable, Generator, Iterator, Sequence
from contextlib import closing, suppress
from dataclasses import dataclass
from typing import Any

import httpx

from layout.errors import Cancelled, ModelError, ModelUnavailable
from workers.engines.balance import Call, Server, Servers
from workers.engines.base import StreamChunk
from workers.engines.chat_stream import chunks_of
from workers.engines.fields import CAP_NAMES, ExtraBody, FieldSupport, RequestFields
from workers.engines.server_errors import ContextFull, RepeatLimit, field_refused, refusal, shown, stalled, unreachable
from workers.engines.thinking import ThinkingRequired, refuses_no_thinking, watch_for_thinking
from workers.network.hangup import FRESH_CONNECTIONS, hang_up

log = logging.getLogger(__name__)

CONNECT_SECONDS = 10
PROBE_EVERY, PROBE_SECONDS = 10, 60  # for a server that is out
PROBE_TOKENS = 8  # that show a server to be generating
PROBE_CAP = 6144  # as a page's, since a server may refuse by what a request could cost
BAD_FIELD = (400, 422)
TOO_LARGE = 413


@dataclass(frozen=True)
class Chat:
    body: dict[str, Any]  # the model, the messages, and whatever else must be sent
    optional: dict[str, Any]  # left out for a server that refuses them
    max_tokens: int
    seconds: float
    stop: threading.Event


class _Watch(threading.Event):
    """An event for `hang_up` to poll, which is set by a condition."""

    def __init__(self, condition: Callable[[], bool]) -> None:
        super().__init__()
        self._condition = condition

    def is_set(self) -> bool:
        return self._condition()


class ChatClient:
    def __init__(self, urls: Sequence[str], api_key: str | None, extra: ExtraBody, probe: Any = "Say hello.") -> None:
        """`probe` is the content of the message by which a server that is out is tried."""
        headers = {"Authorization": f"Bearer {api_key}"} if api_key else {}
        self.http = httpx.Client(headers=headers, limits=FRESH_CONNECTIONS, timeout=CONNECT_SECONDS)
        self.learnt = {url: FieldSupport() for url in urls}
        self._servers, self._extra, self._probe = Servers(urls), extra, probe
        self._closed, self._lock = threading.Event(), threading.Lock()
        self._probed: set[Server] = set()

    @property
    def urls_out(self) -> list[str]:
        return [server.url for server in self._servers.out]

    def stream(self, chat: Chat) -> Generator[StreamChunk, None, None]:
        """Yields the answer. If a server fails or stalls before its first token, the next one gets the request."""
        tried: list[Server] = []
        while True:
            with self._servers.take(tried) as call:
                tried.append(call.server)
                try:
                    yield from self._watched(call, chat, tried)
                    return
                except ThinkingRequired:
                    raise  # the server is not at fault
                except ModelUnavailable:
                    self._failed(call.server, chat)
                    if call.has_begun or not self._servers.left(tried):
                        raise

    def close(self) -> None:
        self._closed.set()
        self.http.close()

    def _watched(self, call: Call, chat: Chat, tried: list[Server]) -> Generator[StreamChunk, None, None]:
        def is_over() -> bool:
            call.has_stalled = call.has_stalled or self._servers.should_move(call, tried, chat.seconds)
            return call.has_stalled or chat.stop.is_set()

        try:
            with closing(self._stream_from(call.server.url, chat, _Watch(is_over))) as chunks:
                for chunk in chunks:
                    if chunk.finish != "timeout":
                        self._servers.heard(call)
                    elif call.server.is_silent(chat.seconds / 2):
                        self._failed(call.server, chat)
                    if chunk.finish not in (None, "timeout"):
                        self._servers.answered(call.server)
                    yield chunk
        except ModelUnavailable:
            if call.has_stalled:
                raise stalled(call.server.url, time.monotonic() - call.heard_at) from None
            raise

    def _failed(self, server: Server, chat: Chat) -> None:
        self._servers.failed(server)
        with self._lock:
            if server not in self._servers.out or server in self._probed:
                return
            self._probed.add(server)
        log.warning("the model server at %s is taken out until it answers", shown(server.url))
        body = {"model": chat.body["model"], "messages": [{"role": "user", "content": self._probe}]}
        probe = Chat(body, chat.optional, PROBE_CAP, PROBE_SECONDS, self._closed)
        threading.Thread(target=self._probe_until_back, args=(server, probe), name="probe", daemon=True).start()

    def _probe_until_back(self, server: Server, probe: Chat) -> None:
        """Tries a server with real requests, since it can list its model while its engine is dead."""
        while not self._closed.wait(PROBE_EVERY):
            with suppress(ModelUnavailable, Cancelled, RuntimeError):  # httpx raises the last once it is closed
                if generates(self._stream_from(server.url, probe, self._closed)):
                    self._servers.answered(server)
            with self._lock:
                if not server.is_out:
                    self._probed.remove(server)
                    log.info("the model server at %s is back", shown(server.url))
                    return

    def _stream_from(self, url: str, chat: Chat, give_up: threading.Event) -> Generator[StreamChunk, None, None]:
        deadline, tokens = time.monotonic() + chat.seconds, 0
        fields = RequestFields(chat.body, chat.optional, chat.max_tokens, self.learnt[url], self._extra)
        try:
            with hang_up(deadline, give_up) as watch, closing(self._open(url, fields, chat, watch)) as response:
                chunks = chunks_of(response)
                if fields.asks_no_thinking:
                    chunks = watch_for_thinking(chunks, fields.learnt.allow_thinking)
                for chunk in chunks if fields.cap_name == CAP_NAMES[0] else _capped(chunks, fields.cap):
                    tokens = chunk.tokens
                    yield chunk
        except (httpx.HTTPError, ModelError) as error:
            if chat.stop.is_set():
                raise Cancelled("cancelled", "Reading was stopped.") from None
            if time.monotonic() >= deadline and not isinstance(error, httpx.ConnectTimeout):
                yield StreamChunk("", tokens, "timeout")
            elif isinstance(error, RepeatLimit):
                yield StreamChunk("", tokens, "repetition")
            elif isinstance(error, httpx.HTTPError):
                raise unreachable(url, error) from error
            elif fields.asks_no_thinking and refuses_no_thinking(error):
                fields.learnt.allow_thinking()
                raise ThinkingRequired from error
            else:
                raise

    def _open(self, url: str, fields: RequestFields, chat: Chat, watch: dict[str, Any]) -> httpx.Response:
        """Sends the request until the server takes it, changing its fields by what each refusal says."""
        timeout = httpx.Timeout(chat.seconds, connect=CONNECT_SECONDS)
        while True:
            post = self.http.build_request(
                "POST", f"{url}/chat/completions", json=fields.json(), timeout=timeout, extensions=watch
            )
            response = self.http.send(post, stream=True)
            if response.is_success:
                fields.remember()
                return response
            with closing(response):
                response.read()
            error = refusal(url, response)
            if response.status_code in (*BAD_FIELD, TOO_LARGE) and fields.is_overflow(response.text):
                if not fields.shrink():
                    raise ContextFull(error.code, error.detail)
            elif response.status_code not in BAD_FIELD:
                raise error
            elif not fields.drop(response.text):
                names = self._extra.named_in(response.text)
                raise field_refused(error, names, self._extra.setting) if names else error


def generates(chunks: Generator[StreamChunk, None, None]) -> bool:
    """Returns whether a probe's first tokens come in time. A refusal of so small a request counts as an answer."""
    try:
        with closing(chunks):
            return next(chunk for chunk in chunks if chunk.finish or chunk.tokens >= PROBE_TOKENS).finish != "timeout"
    except ModelUnavailable:
        raise
    except ModelError:
        return True


def _capped(chunks: Iterator[StreamChunk], cap: int) -> Iterator[StreamChunk]:
    """Ends the answer at `cap` tokens, for a server that was not sent `max_tokens`, and so may not stop."""
    for chunk in chunks:
        yield chunk
        if chunk.tokens > cap and not chunk.finish:
            yield StreamChunk("", chunk.tokens, "length")
            return
