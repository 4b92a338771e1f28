"""What a service may fetch for a caller."""

import re
from collections.abc import Iterable
from contextlib import suppress

import httpx

from layout.errors import BadOption
from workers.config.service_settings import ServiceSettings
from workers.fetching.address import Address, S3Address
from workers.network import outbound

ADVICE = "To permit it, add it to WHITEOUT_FETCH_ALLOW."


def check(address: Address, settings: ServiceSettings) -> None:
    """Refuses, at submission, an address that is not allowed. A name that does not resolve yet is checked later."""
    if isinstance(address, S3Address):
        check_object(address, settings)
    else:
        with suppress(OSError):
            addresses(address.url, settings.fetch_allow)


def addresses(url: httpx.URL, allow: Iterable[str]) -> list[str]:
    if permitted := outbound.permitted_addresses(url, allow):
        return permitted
    raise _refusal(f"leads to a private address. {ADVICE}")


def check_object(address: S3Address, settings: ServiceSettings) -> None:
    # Some servers tidy a key as they would a path, which could take it out of its prefix.
    if "\\" in address.key or {"", ".", ".."}.intersection([address.bucket, *address.key.split("/")]):
        raise _refusal("has a backslash in its key, or a part that is empty, . or ..")
    if _is_under(address.text.casefold(), re.sub(r"(?<!:)/+", "/", settings.storage_url or "").casefold()):
        raise _refusal("is in the service's own storage, which is never fetched from.")
    if not any(_is_under(address.text, entry) for entry in settings.fetch_allow):
        raise _refusal(f"is in no bucket and prefix that may be read. {ADVICE}")


def _is_under(text: str, prefix: str) -> bool:
    return prefix.startswith("s3://") and f"{text}/".startswith(prefix.rstrip("/") + "/")


def _refusal(why: str) -> BadOption:
    return BadOption("fetch_not_allowed", f"`file_url` {why}")
