"""A model server's failures, sorted by what to do about them and put in one line."""

from contextlib import suppress
from typing import Any

import httpx

from layout.errors import ModelBusy, ModelError, ModelUnavailable
from workers.network.retry_after import retry_after

MAX_RETRY_AFTER = 60  # seconds
MAX_QUOTE_LENGTH = 300  # characters of the server's own message
REPEAT_LIMIT = "token repeat limit"  # in Ollama's error


class ContextFull(ModelError):
    """The prompt leaves no room for an answer."""


class RepeatLimit(ModelError):
    """The server gave up on a model that repeated one token."""

    def __init__(self) -> None:
        super().__init__("model_error", "The model server stopped the model for repeating itself.")


def unreachable(url: str, error: httpx.HTTPError) -> ModelBusy:
    cause = str(error).rstrip(".") or type(error).__name__
    if isinstance(error, httpx.ConnectError | httpx.ConnectTimeout):
        advice = "Start it, or correct WHITEOUT_VLM_URL."
        return ModelBusy("model_unreachable", f"Cannot reach the model server at {shown(url)} ({cause}). {advice}")
    return ModelBusy("model_error", f"The connection to the model server at {shown(url)} broke ({cause}).")


def stalled(url: str, seconds: float) -> ModelBusy:
    return ModelBusy("model_error", f"The model server at {shown(url)} was silent for {seconds:.0f} s.")


def nonsense() -> ModelBusy:
    said = "The model server answered 200, but not with a stream of OpenAI-style chat events."
    return ModelBusy("model_bad_answer", f"{said} Check WHITEOUT_VLM_URL, and any proxy before the server.")


def tags_dropped(url: str) -> ModelUnavailable:
    said = f"The model server at {shown(url)} drops special tokens, and with them the DocTags that mark text and cells."
    advice = "Start llama.cpp with --special. Another server must honour skip_special_tokens: false."
    return ModelUnavailable("model_drops_tags", f"{said} {advice}")


def field_refused(error: ModelError, names: list[str], setting: str) -> ModelError:
    return ModelError("field_refused", f"{error.detail} Correct or remove {', '.join(names)} in {setting}.")


def refusal(url: str, response: httpx.Response) -> ModelError:
    status, message = response.status_code, response.text[:MAX_QUOTE_LENGTH]
    with suppress(ValueError, AttributeError, IndexError, RecursionError):
        body = response.json()
        message = _message(body[0] if isinstance(body, list) else body)  # Gemini's is a list
    said = f"The model server at {shown(url)} answered {status}: {message.rstrip('.') or response.reason_phrase}."
    if REPEAT_LIMIT in message:
        return RepeatLimit()
    if status in (401, 403):
        return ModelUnavailable("model_unauthorized", f"{said} Check WHITEOUT_VLM_API_KEY.")
    if status == 402:
        return ModelUnavailable("model_unpaid", f"{said} Check the account's credit.")
    if status == 404 or response.is_redirect:
        return ModelUnavailable("model_not_found", f"{said} Check WHITEOUT_VLM_URL and WHITEOUT_MODEL.")
    if status < 500 and status not in (408, 429):
        return ModelError("model_refused", said)
    busy = ModelBusy("model_rate_limited" if status == 429 else "model_error", said)
    busy.retry_after = retry_after(response, MAX_RETRY_AFTER)
    return busy


def stream_error(event: dict[str, Any]) -> ModelError:
    """Returns the error that came as an event in a 200 stream."""
    error = event["error"] if isinstance(event.get("error"), dict) else event
    said = f"The model server failed in mid-answer: {_message(event)}"
    if REPEAT_LIMIT in said:
        return RepeatLimit()
    return ModelError("model_refused", said) if error.get("code") in (400, 422) else ModelBusy("model_error", said)


def _message(body: dict[str, Any]) -> str:
    error = body.get("error") or body
    return str(error.get("message") or error.get("detail") or error if isinstance(error, dict) else error)[
        :MAX_QUOTE_LENGTH
    ]


def shown(url: str) -> str:
    return str(httpx.URL(url).copy_with(userinfo=b""))
