"""The client for OpenAI-style chat servers, for pages and schemas alike. Hanging up stops generation."""

import threading
import time
from collections.abc import Generator, Iterator, Sequence
from contextlib import closing
from dataclasses import dataclass
from typing import Any

import httpx

from workers.engines.balance import Servers
from workers.engines.chat_stream import chunks_of
from workers.engines.fields import CAP_NAMES, Fields, Learnt
from workers.engines.seam import Chunk
from workers.engines.server_errors import ContextFull, RepeatLimit, refusal, unreachable
from workers.errors import Cancelled, ModelError, ModelUnavailable
from workers.hangup import FRESH_CONNECTIONS, hang_up

CONNECT_SECONDS = 10
BAD_FIELD = (400, 422)
TOO_LARGE = 413


@dataclass(frozen=True)
class Chat:
    body: dict[str, Any]  # the model, the messages, and whatever else must be sent
    optional: dict[str, Any]  # left out for a server that refuses them
    max_tokens: int
    seconds: float
    stop: threading.Event


class ChatClient:
    def __init__(self, urls: Sequence[str], api_key: str | None) -> None:
        headers = {"Authorization": f"Bearer {api_key}"} if api_key else {}
        self.http = httpx.Client(headers=headers, limits=FRESH_CONNECTIONS, timeout=CONNECT_SECONDS)
        self.learnt = {url: Learnt() for url in urls}
        self._servers = Servers(urls)

    def stream(self, chat: Chat) -> Generator[Chunk, None, None]:
        """A server that fails before its first token passes the request on to the next."""
        tried: list[str] = []
        while True:
            begun = False
            try:
                with self._servers.take(but=tried) as url, closing(self._stream_from(url, chat)) as chunks:
                    tried.append(url)
                    for chunk in chunks:
                        begun = True
                        yield chunk
                return
            except ModelUnavailable:
                if begun or len(tried) == len(self._servers):
                    raise

    def close(self) -> None:
        self.http.close()

    def _stream_from(self, url: str, chat: Chat) -> Generator[Chunk, None, None]:
        deadline, tokens = time.monotonic() + chat.seconds, 0
        fields = Fields(chat.body, chat.optional, chat.max_tokens, self.learnt[url])
        try:
            with hang_up(deadline, chat.stop) as watch, closing(self._open(url, fields, chat, watch)) as response:
                chunks = chunks_of(response)
                for chunk in chunks if fields.cap_name == CAP_NAMES[0] else _capped(chunks, fields.cap):
                    tokens = chunk.tokens
                    yield chunk
        except (httpx.HTTPError, ModelError) as error:
            if chat.stop.is_set():
                raise Cancelled("cancelled", "Reading was stopped.") from None
            if time.monotonic() >= deadline and not isinstance(error, httpx.ConnectTimeout):
                yield Chunk("", tokens, "timeout")
            elif isinstance(error, RepeatLimit):
                yield Chunk("", tokens, "repetition")
            elif isinstance(error, httpx.HTTPError):
                raise unreachable(url, error) from error
            else:
                raise

    def _open(self, url: str, fields: Fields, chat: Chat, watch: dict[str, Any]) -> httpx.Response:
        """Send the request until the server takes it, changing its fields by what each refusal says."""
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
            elif response.status_code not in BAD_FIELD or not fields.drop(response.text):
                raise error


def _capped(chunks: Iterator[Chunk], cap: int) -> Iterator[Chunk]:
    """For a server that was not sent `max_tokens`, and so may not stop."""
    for chunk in chunks:
        yield chunk
        if chunk.tokens > cap and not chunk.finish:
            yield Chunk("", chunk.tokens, "length")
            return
