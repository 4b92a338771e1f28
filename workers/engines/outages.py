"""Trouble with the model as a service's callers are told of it: the cause, and no address."""

import re
from collections.abc import Iterable
from urllib.parse import urlsplit

from layout.result import Flag, Problem
from workers.config.settings import Settings

CAUSES = {
    "no_workers": "No worker is alive.",
    "no_model": "No worker has a model.",
    "model_loading": "The model is loading.",
    "model_broken": "The model cannot be loaded.",
    "model_unreachable": "The model server cannot be reached.",
    "model_unauthorized": "The model server refuses the service's key.",
    "model_not_found": "The model is not found.",
    "model_unpaid": "The model server asks for payment (402).",
    "model_rate_limited": "The model server refuses requests as too many (429).",
    "model_bad_answer": "The model server's answers are not OpenAI-style chat events.",
    "model_drops_tags": "The model server drops DocTags. llama.cpp must be started with --special.",
    "model_error": "The model server fails, or does not answer.",
}
_OURS = re.compile(r"(?<=server) at https?://\S+")
_ANY = r"https?://[^\s'\")]+|\b\d{1,3}(?:\.\d{1,3}){3}(?::\d+)?"


def cause(code: str) -> Problem:
    return Problem(code=code, detail=CAUSES.get(code, "The model cannot be used."))


def hide_addresses(problems: Iterable[Problem | Flag | None], settings: Settings) -> None:
    """Removes addresses from the details, in place. A server's or a certificate's message may name its host too."""
    urls = [urlsplit(url) for url in f"{settings.vlm_url},{settings.schema_url or ''}".split(",")]
    names = [name for url in urls if (host := url.hostname) for name in _names(host, url.port)]
    address = re.compile("|".join([_ANY, *map(re.escape, names)]), re.I)
    for problem in filter(None, problems):
        problem.detail = address.sub("[address]", _OURS.sub("", problem.detail))


def _names(host: str, port: int | None) -> list[str]:
    """Returns the ways that a message may name a host. A bare one with no dot, such as `model`, may be a plain word."""
    return [f"{host}:{port}", host if "." in host else f"'{host}'"]
