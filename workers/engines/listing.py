"""What a server says of its models: which one to read with, and how long its context is."""

from contextlib import suppress
from typing import Any

import httpx

from layout.errors import ModelUnavailable
from workers.engines.profiles import is_vision_model
from workers.engines.server_errors import refusal, unreachable

CONTEXT_KEYS = ("max_model_len", "context_length", "context_window", "max_context_length", "n_ctx")
MAX_NAMES_SHOWN = 30
_UNREADABLE = (ValueError, KeyError, TypeError, AttributeError)


def find_model(http: httpx.Client, url: str, wanted: str | None, current: str | None = None) -> str:
    """Returns the model to use, and checks the address and the key. `current`, an earlier choice, stays if listed."""
    try:
        response = http.get(f"{url}/models")
    except httpx.HTTPError as error:
        raise unreachable(url, error) from error
    if response.status_code in (401, 403) or (_is_failure(response.status_code) and not wanted):
        raise refusal(url, response)
    names: list[str] = []
    with suppress(*_UNREADABLE):
        names = list(dict.fromkeys(str(model["id"]) for model in response.json()["data"]))
    return wanted or (current if current and current in names else _choose(names))


def context_length(http: httpx.Client, url: str, model: str) -> int | None:
    """Returns the context's length in tokens, if the server tells. Ollama tells only while the model is loaded."""
    root = url.removesuffix("/v1")
    for place in (f"{url}/models", f"{root}/api/ps", f"{root}/props"):  # most servers, Ollama, llama.cpp
        with suppress(httpx.HTTPError, *_UNREADABLE):
            if length := _context_in(http.get(place).json(), model):
                return length
    return None


def _is_failure(status: int) -> bool:
    return status >= 500 or status in (402, 429)


def _choose(names: list[str]) -> str:
    if not names:
        raise ModelUnavailable(
            "model_not_found", "The model server lists no model. Check the URL, or name one with --model."
        )
    able = [name for name in names if is_vision_model(name)]
    if len(names) == 1 or len(able) == 1:
        return (able or names)[0]
    ordered = [*able, *(name for name in names if name not in able)]
    shown = ", ".join(ordered[:MAX_NAMES_SHOWN]) + (", ..." if ordered[MAX_NAMES_SHOWN:] else "")
    raise ModelUnavailable(
        "model_not_found", f"The model server lists {len(names)} models: {shown}. Name one with --model."
    )


def _context_in(body: dict[str, Any], model: str) -> int | None:
    listed = body.get("data") or body.get("models") or []
    ours = (entry for entry in listed if entry.get("id", entry.get("name")) in (model, f"{model}:latest"))
    entry = next(ours, None) or body.get("default_generation_settings") or {}
    return next((int(entry[key]) for key in CONTEXT_KEYS if entry.get(key)), None)
