"""Where a webhook may go."""

from collections.abc import Iterable
from contextlib import suppress

import httpx

from layout.errors import BadOption
from workers.network import outbound

MAX_URL_LENGTH = 2000


def check(text: str, allow: Iterable[str]) -> None:
    """Refuses, at submission, a URL that is not allowed. A name that does not resolve yet is checked later."""
    with suppress(OSError):
        addresses(parse(text), allow)


def parse(text: str) -> httpx.URL:
    if len(text) <= MAX_URL_LENGTH and (url := outbound.http_url(text)):
        return url
    raise BadOption(
        "bad_webhook_url", f"`webhook_url` must be an http or https URL of up to {MAX_URL_LENGTH} characters."
    )


def addresses(url: httpx.URL, allow: Iterable[str]) -> list[str]:
    if permitted := outbound.permitted_addresses(url, allow):
        return permitted
    advice = "To permit it, add it to WHITEOUT_WEBHOOK_ALLOW."
    raise BadOption("webhook_not_allowed", f"`webhook_url` leads to a private address. {advice}")
