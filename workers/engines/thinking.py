"""Asking a model not to think, except where the request would spoil its answer.

Some models always think. A server that is told otherwise then fails to part their reasoning from their answer: vLLM
sends both as content, and Ollama may send the answer as reasoning.
"""

import re
from collections.abc import Callable, Iterator
from typing import Any

from layout.errors import ModelBusy, ModelError
from workers.engines.base import StreamChunk

# OpenAI, Gemini and Ollama take the first. The second goes to the chat template on vLLM and llama.cpp.
NO_THINKING: dict[str, Any] = {"reasoning_effort": "none", "chat_template_kwargs": {"enable_thinking": False}}

# Ollama's qwen3-vl tags are the Thinking models, unless they say "instruct".
_THINKING_ONLY = re.compile(r"think(?:ing)?(?![a-z])|reason|q[vw]q|\br1\b|qwen3-vl(?:$|:(?!.*instruct))", re.I)
_THINKING_FIELD = re.compile("reasoning|think")
_REFUSAL = re.compile(
    r"reasoning.?effort|reasoning is mandatory|enable_thinking|chat_template_kwargs|thinking.(?:mode|budget|level)",
    re.I,
)


class ThinkingRequired(ModelBusy):
    """The request failed because it asked for no thinking. It will not ask when it is sent again."""

    def __init__(self) -> None:
        super().__init__("model_error", "The model gave no answer when it was asked not to think.")


def no_thinking_fields(model: str, extra_body: dict[str, Any]) -> dict[str, Any]:
    """Returns the fields that turn thinking off.

    There are none if the model's name shows that it always thinks, or if the user's own fields say how much to think.
    """
    template = extra_body.get("chat_template_kwargs")
    names = [*extra_body, *(template if isinstance(template, dict) else ())]
    return {} if _THINKING_ONLY.search(model) or any(map(_THINKING_FIELD.search, names)) else NO_THINKING


def refuses_no_thinking(error: ModelError) -> bool:
    """Returns whether a 5xx or an error event is about the fields that turn thinking off."""
    return error.code in ("model_error", "model_refused") and bool(_REFUSAL.search(error.detail))


def watch_for_thinking(chunks: Iterator[StreamChunk], on_thinking: Callable[[], None]) -> Iterator[StreamChunk]:
    """Passes on the answer to a request for no thinking. Raises `ThinkingRequired` if it is reasoning alone."""
    has_reasoning = has_content = False
    for chunk in chunks:
        has_content |= bool(chunk.text.strip())
        if chunk.reasoning.strip():
            has_reasoning = True
            on_thinking()
        if chunk.finish == "stop" and has_reasoning and not has_content:
            raise ThinkingRequired
        yield chunk
