"""A model behind an OpenAI-style URL, such as Qwen3-VL on vLLM. Hanging up stops its generation."""

import base64
import json
import re
import time
from collections.abc import Generator, Iterator, Sequence
from contextlib import closing, suppress
from typing import Any, Literal

import httpx

from workers.engines.balance import Servers
from workers.engines.seam import Chunk, Finish, Request
from workers.engines.server_errors import refusal, stream_error, unreachable
from workers.errors import Cancelled, ModelBusy, ModelError, ModelUnavailable
from workers.hangup import FRESH_CONNECTIONS, hang_up

CONNECT_SECONDS = 10
LEAST_CAP = 512  # tokens: a context with less room than this is too small to read with
CHARACTERS_PER_TOKEN = 8  # at most, for a server that reports no usage
FINISHES: dict[str, Finish] = {"length": "length", "repetition": "repetition", "abort": "length"}

# A server takes what is not sent from the model's generation config, and penalties damage tables.
GREEDY = {"stream": True, "temperature": 0, "top_p": 1, "presence_penalty": 0, "frequency_penalty": 0}
VLLM_ONLY = {
    "repetition_penalty": 1.0,
    "skip_special_tokens": False,  # DocTags are special tokens
    "spaces_between_special_tokens": False,
    "stream_options": {"include_usage": True, "continuous_usage_stats": True},
}
_OWN_FIELDS = re.compile("|".join([*VLLM_ONLY, "continuous_usage_stats", "unrecognized", "extra inputs"]), re.I)
_OVERFLOW = re.compile("context length|max_model_len|max_tokens|max_completion_tokens", re.I)
_END_TOKENS = re.compile(r"<\|(?:im_end|endoftext|end_of_text)\|>")


class ServerEngine:
    kind: Literal["server"] = "server"

    def __init__(self, urls: Sequence[str], model: str | None = None, api_key: str | None = None) -> None:
        self._client = httpx.Client(
            headers={"Authorization": f"Bearer {api_key}"} if api_key else {},
            limits=FRESH_CONNECTIONS,
        )
        self._urls, self._wanted, self._servers = urls, model, Servers(urls)
        self._extras: dict[str, Any] = VLLM_ONLY
        self._cap: int | None = None
        try:
            self.check()
        except ModelError:
            self.close()
            raise

    def stream(self, request: Request) -> Generator[Chunk, None, None]:
        """A server that fails before its first token passes the request on to the next."""
        tried: list[str] = []
        while True:
            begun = False
            try:
                with self._servers.take(but=tried) as url, closing(self._stream_from(url, request)) as chunks:
                    tried.append(url)
                    for chunk in chunks:
                        begun = True
                        yield chunk
                return
            except ModelUnavailable:
                if begun or len(tried) == len(self._servers):
                    raise

    def check(self) -> None:
        self.model = self._find_model(self._urls, self._wanted)

    def close(self) -> None:
        self._client.close()

    def _stream_from(self, url: str, request: Request) -> Generator[Chunk, None, None]:
        deadline, tokens = time.monotonic() + request.seconds, 0
        try:
            with hang_up(deadline, request.stop) as watch, closing(self._send(url, request, watch)) as response:
                for chunk in chunks_of(response.iter_lines()):
                    tokens = chunk.tokens
                    yield chunk
        except (httpx.HTTPError, ModelError) as error:
            if request.stop.is_set():
                raise Cancelled("cancelled", "Reading was stopped.") from None
            if time.monotonic() >= deadline and not isinstance(error, httpx.ConnectTimeout):
                yield Chunk("", tokens, "timeout")
            elif isinstance(error, httpx.HTTPError):
                raise unreachable(url, error) from error
            else:
                raise

    def _find_model(self, urls: Sequence[str], wanted: str | None) -> str:
        """Check the address, the key and the name before any page is rendered. One good server is enough."""
        for url in urls[:-1]:
            with suppress(ModelBusy):
                return self._model_at(url, wanted)
        return self._model_at(urls[-1], wanted)

    def _model_at(self, url: str, wanted: str | None) -> str:
        try:
            response = self._client.get(f"{url}/models", timeout=CONNECT_SECONDS)
        except httpx.HTTPError as error:
            raise unreachable(url, error) from error
        if response.status_code in (401, 403) or (response.status_code >= 500 and not wanted):
            raise refusal(url, response)
        names: list[str] = []
        with suppress(ValueError, KeyError, TypeError):
            names = [str(model["id"]) for model in response.json()["data"]]
        if not wanted and not names:
            raise ModelUnavailable(
                "model_not_found", "The model server lists no model. Check the URL, or name one with --model."
            )
        return wanted or names[0]

    def _send(self, url: str, request: Request, watch: dict[str, Any]) -> httpx.Response:
        """Open the stream. What the server turns out to refuse is left out, now and from then on."""
        image = {"url": "data:image/png;base64," + base64.b64encode(request.png).decode()}
        content = [{"type": "image_url", "image_url": image}, {"type": "text", "text": request.prompt}]
        body = {"model": self.model, "messages": [{"role": "user", "content": content}], **GREEDY}
        while True:
            extras, cap = self._extras, min(request.max_tokens, self._cap or request.max_tokens)
            response = open_chat(self._client, url, {**body, **extras, "max_tokens": cap}, request.seconds, watch)
            if response.is_success:
                return response
            if response.status_code in (400, 422) and _OVERFLOW.search(response.text) and cap >= 2 * LEAST_CAP:
                self._cap = cap * 3 // 4
            elif response.status_code in (400, 422) and _OWN_FIELDS.search(response.text) and extras:
                self._extras = {}
            else:
                raise refusal(url, response)


def open_chat(
    client: httpx.Client, url: str, fields: dict[str, Any], seconds: float, watch: dict[str, Any]
) -> httpx.Response:
    """An open stream, or a refusal that has been read and closed."""
    timeout = httpx.Timeout(seconds, connect=CONNECT_SECONDS)
    post = client.build_request("POST", f"{url}/chat/completions", json=fields, timeout=timeout, extensions=watch)
    response = client.send(post, stream=True)
    if not response.is_success:
        with closing(response):
            response.read()
    return response


def chunks_of(lines: Iterator[str]) -> Iterator[Chunk]:
    tokens = 0
    finish: Finish | None = None
    for line in lines:
        if not line.startswith("data:"):
            continue
        if line[5:].strip() == "[DONE]":
            finish = finish or "stop"
            break
        text, reason, counted = _event(line[5:])
        tokens = counted or tokens + max(bool(text), len(text) // CHARACTERS_PER_TOKEN)
        finish = FINISHES.get(reason, "stop") if reason else finish
        if text:
            yield Chunk(_END_TOKENS.sub("", text), tokens)
    if not finish:
        raise ModelBusy("model_error", "The model server ended its stream in mid-answer.")
    yield Chunk("", tokens, finish)


def _event(data: str) -> tuple[str, str, int]:
    """An event's text, finish reason and token count, each empty if it has none."""
    try:
        event = json.loads(data)
        if event.get("error") or event.get("object") == "error":
            raise stream_error(event)
        choice = (event.get("choices") or [{}])[0]
        text = str((choice.get("delta") or {}).get("content") or "")
        counted = int((event.get("usage") or {}).get("completion_tokens") or 0)
        return text.encode(errors="replace").decode(), str(choice.get("finish_reason") or ""), counted
    except (ValueError, AttributeError, TypeError, KeyError):
        raise ModelError("model_error", "The model server's stream is not OpenAI-style chat events.") from None
