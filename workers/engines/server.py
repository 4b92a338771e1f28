"""A vision model behind an OpenAI-style URL, such as Qwen3-VL on vLLM."""

import base64
from collections.abc import Generator, Sequence
from contextlib import suppress
from typing import Any, Literal

from PIL import Image

from layout.errors import ModelError, ModelUnavailable
from workers.engines.base import Request, StreamChunk
from workers.engines.chat import PROBE_CAP, PROBE_SECONDS, Chat, ChatClient
from workers.engines.fields import GREEDY, NO_EXTRA_BODY, SPECIAL_TOKENS, ExtraBody
from workers.engines.listing import context_length, find_model
from workers.engines.thinking import no_thinking_fields

BLANK = Request(Image.new("RGB", (64, 64), "white"), "Describe this.", PROBE_CAP, PROBE_SECONDS)


class ServerEngine:
    kind: Literal["server"] = "server"

    def __init__(
        self,
        urls: Sequence[str],
        model: str | None = None,
        api_key: str | None = None,
        extra: ExtraBody = NO_EXTRA_BODY,
    ) -> None:
        self._client, self._urls, self._wanted = ChatClient(urls, api_key, extra, _content(BLANK)), urls, model
        self.model, self._extra = "", extra
        try:
            self.check()
        except ModelError:
            self.close()
            raise

    @property
    def servers_out(self) -> int:
        return len(self._client.urls_out)

    def stream(self, request: Request) -> Generator[StreamChunk, None, None]:
        body = {"model": self.model, "messages": [{"role": "user", "content": _content(request)}]}
        optional = GREEDY | SPECIAL_TOKENS | no_thinking_fields(self.model, self._extra.fields)
        return self._client.stream(Chat(body, optional, request.max_tokens, request.seconds, request.stop))

    def check(self) -> None:
        """Checks the address, the key and the name before any page is rendered. One good server is enough."""
        *others, last = sorted(self._urls, key=self._client.urls_out.__contains__)
        for url in others:
            with suppress(ModelUnavailable):
                self.model = find_model(self._client.http, url, self._wanted, self.model)
                return
        self.model = find_model(self._client.http, last, self._wanted, self.model)

    def context_length(self) -> int | None:
        """Returns the first server's context length, in tokens."""
        return context_length(self._client.http, self._urls[0], self.model)

    def refused_fields(self) -> list[str]:
        """Returns the request fields that any server has refused so far."""
        return sorted({name for learnt in self._client.learnt.values() for name in learnt.refused})

    def close(self) -> None:
        self._client.close()


def _content(request: Request) -> list[dict[str, Any]]:
    image = {"url": "data:image/png;base64," + base64.b64encode(request.png).decode()}
    return [{"type": "image_url", "image_url": image}, {"type": "text", "text": request.prompt}]
