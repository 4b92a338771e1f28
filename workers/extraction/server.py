"""A model behind an OpenAI-style URL, held to a JSON Schema. It is never asked for free text."""

import re
import threading
import time
from collections.abc import Generator, Sequence
from contextlib import closing
from typing import Any

import httpx

from workers.engines.balance import Servers
from workers.engines.seam import Chunk
from workers.engines.server import GREEDY, chunks_of, open_chat
from workers.engines.server_errors import refusal, unreachable
from workers.errors import Cancelled, ModelError
from workers.extraction.asking import TOO_LONG
from workers.hangup import FRESH_CONNECTIONS, hang_up

CAPS = (4096, 2048, 1024, 512)  # tokens of an answer: the next is tried if the context has no room for one
VLLM_ONLY = {"repetition_penalty": 1.0, "stream_options": {"include_usage": True, "continuous_usage_stats": True}}
_OWN_FIELDS = re.compile("|".join([*VLLM_ONLY, "continuous_usage_stats", "unrecognized", "extra inputs"]), re.I)
_OVERFLOW = re.compile("context (?:length|size|window)|max_model_len|max_tokens|max_completion_tokens|too long", re.I)
_GRAMMAR = re.compile("schema|grammar|response_format|structured.output|guided", re.I)


class JsonServer:
    def __init__(
        self, urls: Sequence[str], model: str, api_key: str | None, seconds: float, is_apart: bool = False
    ) -> None:
        """`is_apart` if this is not the server that reads pages."""
        headers = {"Authorization": f"Bearer {api_key}"} if api_key else {}
        self._client = httpx.Client(headers=headers, limits=FRESH_CONNECTIONS)
        self._servers, self._seconds, self._extras = Servers(urls), seconds, VLLM_ONLY
        self.model, self._is_apart = model, is_apart

    def stream(self, prompt: str, schema: dict[str, Any], stop: threading.Event) -> Generator[Chunk, None, None]:
        held = {"type": "json_schema", "json_schema": {"name": "extraction", "schema": schema}}
        body = {"model": self.model, "messages": [{"role": "user", "content": prompt}], "response_format": held}
        deadline = time.monotonic() + self._seconds
        with self._servers.take(but=()) as url:
            try:
                with hang_up(deadline, stop) as watch, closing(self._send(url, body | GREEDY, watch)) as response:
                    yield from chunks_of(response.iter_lines())
            except (httpx.HTTPError, ModelError) as error:
                if stop.is_set():
                    raise Cancelled("cancelled", "The extraction was stopped.") from None
                if time.monotonic() >= deadline and not isinstance(error, httpx.ConnectTimeout):
                    raise ModelError("timeout", f"The model did not finish within {self._seconds:g} s.") from None
                failure = unreachable(url, error) if isinstance(error, httpx.HTTPError) else _sorted(error)
                raise (as_schema_settings(failure) if self._is_apart else failure) from None

    def close(self) -> None:
        self._client.close()

    def _send(self, url: str, body: dict[str, Any], watch: dict[str, Any]) -> httpx.Response:
        caps = list(CAPS)
        while True:
            extras = self._extras
            response = open_chat(self._client, url, {**body, **extras, "max_tokens": caps[0]}, self._seconds, watch)
            if response.is_success:
                return response
            error, is_bad = refusal(url, response), response.status_code in (400, 413, 422)
            if is_bad and _OWN_FIELDS.search(response.text) and extras:
                self._extras = {}
            elif not (is_bad and _OVERFLOW.search(error.detail)):
                raise error
            elif not (caps := caps[1:]):
                raise ModelError(TOO_LONG, f"The model's context is too small. {error.detail}")


def as_schema_settings(error: ModelError) -> ModelError:
    """With advice that names the settings of the schema's own server."""
    error.detail = re.sub("WHITEOUT_(?:VLM_|(?=MODEL))", "WHITEOUT_SCHEMA_", error.detail)
    error.detail = error.detail.replace("--model", "WHITEOUT_SCHEMA_MODEL")
    return error


def _sorted(error: ModelError) -> ModelError:
    """Some servers answer 500 to a schema that they cannot compile, and no waiting will mend that."""
    if error.code == "model_refused" or (error.code == "model_error" and _GRAMMAR.search(error.detail)):
        return ModelError("schema_refused", f"The model server cannot hold its answer to the schema. {error.detail}")
    return error
