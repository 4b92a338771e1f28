"""A model behind an OpenAI-style URL, constrained by a JSON Schema. It is never asked for free text."""

import re
import threading
from collections.abc import Generator, Sequence
from contextlib import closing
from typing import Any

from layout.errors import ModelError
from workers.engines.base import StreamChunk
from workers.engines.chat import Chat, ChatClient
from workers.engines.fields import GRAMMAR, GREEDY, NO_EXTRA_BODY, ExtraBody
from workers.engines.server_errors import ContextFull
from workers.engines.thinking import no_thinking_fields
from workers.extraction.asking import TOO_LONG
from workers.extraction.reasoning import without_reasoning

MAX_TOKENS = 4096  # of an answer


class JsonServer:
    def __init__(
        self,
        urls: Sequence[str],
        model: str,
        api_key: str | None,
        seconds: float,
        is_separate: bool = False,
        extra: ExtraBody = NO_EXTRA_BODY,
    ) -> None:
        """`is_separate` says that this is not the server that reads pages."""
        self._client, self._seconds = ChatClient(urls, api_key, extra), seconds
        self._optional = GREEDY | no_thinking_fields(model, extra.fields)
        self.model, self._is_separate = model, is_separate

    def stream(self, prompt: str, schema: dict[str, Any], stop: threading.Event) -> Generator[StreamChunk, None, None]:
        grammar = {"type": "json_schema", "json_schema": {"name": "extraction", "schema": schema}}
        body = {"model": self.model, "messages": [{"role": "user", "content": prompt}], "response_format": grammar}
        try:
            with closing(self._client.stream(Chat(body, self._optional, MAX_TOKENS, self._seconds, stop))) as chunks:
                for chunk in without_reasoning(chunks):
                    if chunk.finish == "timeout":
                        raise ModelError("timeout", f"The model did not finish within {self._seconds:g} s.")
                    yield chunk
        except ModelError as error:
            raise (as_schema_settings(_classified(error)) if self._is_separate else _classified(error)) from None

    def close(self) -> None:
        self._client.close()


def as_schema_settings(error: ModelError) -> ModelError:
    """Rewrites the error's advice to name the settings of the schema's own server."""
    error.detail = re.sub("WHITEOUT_(?:VLM_|(?=MODEL))", "WHITEOUT_SCHEMA_", error.detail)
    error.detail = error.detail.replace("--model", "WHITEOUT_SCHEMA_MODEL")
    return error


def _classified(error: ModelError) -> ModelError:
    """Gives a refusal its own code. Some servers answer 500 to a schema that they cannot compile: no retry helps."""
    if isinstance(error, ContextFull):
        return ModelError(TOO_LONG, f"The model's context is too small. {error.detail}")
    if error.code == "model_refused" or (error.code == "model_error" and GRAMMAR.search(error.detail)):
        return ModelError("schema_refused", f"The model server cannot hold its answer to the schema. {error.detail}")
    return error
