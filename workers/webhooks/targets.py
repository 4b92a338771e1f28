"""Where a webhook may go."""

from collections.abc import Iterable
from contextlib import suppress

import httpx

from layout.errors import BadOption
from workers.network import outbound

LONGEST_URL = 2000


def check(text: str, allow: Iterable[str]) -> None:
    """At submission. A name that does not resolve now may later, and is checked then."""
    with suppress(OSError):
        addresses(parse(text), allow)


def parse(text: str) -> httpx.URL:
    if len(text) <= LONGEST_URL and (url := outbound.http_url(text)):
        return url
    raise BadOption("bad_webhook_url", f"`webhook_url` must be an http or https URL of up to {LONGEST_URL} characters.")


def addresses(url: httpx.URL, allow: Iterable[str]) -> list[str]:
    if permitted := outbound.permitted_addresses(url, allow):
        return permitted
    advice = "To permit it, add it to WHITEOUT_WEBHOOK_ALLOW."
    raise BadOption("webhook_not_allowed", f"`webhook_url` leads to a private address. {advice}")
