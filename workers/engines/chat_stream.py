"""A chat completion's server-sent events, as chunks."""

import json
import re
from collections.abc import Iterator
from dataclasses import dataclass
from typing import Any

import httpx
from httpx_sse import EventSource

from layout.errors import ModelBusy
from workers.engines.base import Finish, StreamChunk
from workers.engines.server_errors import RepeatLimit, nonsense, stream_error, tags_dropped

CHARACTERS_PER_TOKEN = 8  # at most, for a server that reports no usage
EQUAL_TOKENS = 25  # in a row. Ollama hangs up after about 30, and compares them without their whitespace.
# In DocTags a box follows its element's tag. The tag is a special token, and the box is plain text.
BARE_BOX = "<loc_"
FINISHES: dict[str, Finish] = {"length": "length", "repetition": "repetition", "abort": "length"}
_END_TOKENS = re.compile(r"<\|(?:im_end|endoftext|end_of_text)\|>")


@dataclass(frozen=True)
class Delta:
    """One event. Each field is empty if the event has none."""

    text: str
    reasoning: str
    finish_reason: str
    tokens: int
    is_chat: bool


def chunks_of(response: httpx.Response) -> Iterator[StreamChunk]:
    """Yields the answer's chunks, the last with a `finish`.

    Raises `RepeatLimit` if the server gave up on a run of equal tokens, and `ModelUnavailable` if it drops DocTags.
    """
    response.headers["Content-Type"] = "text/event-stream"  # which not every server says
    tokens, run, last, is_done = 0, 0, "", False
    finish: Finish | None = None
    is_chat, opening = False, ""
    try:
        for data in filter(None, (event.data.strip() for event in EventSource(response).iter_sse())):
            if is_done := data == "[DONE]":
                break
            delta = _delta(data)
            is_chat |= delta.is_chat
            opening = (opening + delta.text).lstrip()[: len(BARE_BOX)]
            if opening == BARE_BOX:
                raise tags_dropped(str(response.url).removesuffix("/chat/completions"))
            written = delta.reasoning + delta.text
            tokens = delta.tokens or tokens + max(bool(written), len(written) // CHARACTERS_PER_TOKEN)
            finish = FINISHES.get(delta.finish_reason, "stop") if delta.finish_reason else finish
            if written:
                run, last = run + 1 if written.strip() == last else 1, written.strip()
                yield StreamChunk(_END_TOKENS.sub("", delta.text), tokens, reasoning=delta.reasoning)
    except httpx.TransportError:
        if not finish and run < EQUAL_TOKENS:
            raise
    if not is_chat:
        raise nonsense()
    if not finish and run >= EQUAL_TOKENS:
        raise RepeatLimit
    if not finish and not is_done:
        raise ModelBusy("model_error", "The model server ended its stream in mid-answer.")
    yield StreamChunk("", tokens, finish or "stop")


def _delta(data: str) -> Delta:
    try:
        event = json.loads(data)
        if event.get("error") or event.get("object") == "error":
            raise stream_error(event)
        choice = (event.get("choices") or [{}])[0]
        delta = choice.get("delta") or {}
        content = delta.get("content")
        thoughts = [part.get("thinking") for part in content if _is_thought(part)] if isinstance(content, list) else []
        reasoning = _text(delta.get("reasoning") or delta.get("reasoning_content") or thoughts)
        tokens = int((event.get("usage") or {}).get("completion_tokens") or 0)
        return Delta(_text(content), reasoning, str(choice.get("finish_reason") or ""), tokens, "choices" in event)
    except (ValueError, AttributeError, TypeError, KeyError, OverflowError, RecursionError):
        raise nonsense() from None


def _is_thought(part: Any) -> bool:
    return isinstance(part, dict) and part.get("type") == "thinking"


def _text(content: Any) -> str:
    """Returns the text of a string, a part, or a list of parts."""
    if isinstance(content, list):
        return "".join(map(_text, content))
    if isinstance(content, dict):
        return _text(content.get("text"))
    return str(content or "").encode(errors="replace").decode()
