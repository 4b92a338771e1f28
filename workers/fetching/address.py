"""The address of a file. Its query and its user's name may be secrets, so only `shown` is ever told."""

from __future__ import annotations

import re
from dataclasses import dataclass, field
from typing import TYPE_CHECKING
from urllib.parse import unquote

from layout.errors import BadOption

if TYPE_CHECKING:
    import httpx

MAX_URL_LENGTH = 8000  # a URL that is signed with a session's token has about 2000 characters
_SCHEME = re.compile(r"\s*(https?|s3)://", re.I)
_OBJECT = re.compile(r"(?i:s3)://([A-Za-z0-9_.-]{1,255})/(.*[^/])")


@dataclass(frozen=True)
class WebAddress:
    text: str = field(repr=False)

    @property
    def url(self) -> httpx.URL:
        import httpx

        return httpx.URL(self.text)

    @property
    def name(self) -> str:
        path = self.url.raw_path.decode().partition("?")[0]
        return base_name(unquote(path)) or self.url.host

    @property
    def without_login(self) -> str:
        return str(self.url.copy_with(userinfo=b""))


@dataclass(frozen=True)
class S3Address:
    bucket: str
    key: str = field(repr=False)

    @property
    def text(self) -> str:
        return f"s3://{self.bucket}/{self.key}"

    @property
    def name(self) -> str:
        return base_name(self.key.partition("?")[0]) or self.bucket

    @property
    def without_login(self) -> str:
        return self.text


Address = WebAddress | S3Address


def is_address(text: str) -> bool:
    return bool(_SCHEME.match(text))


def address_of(text: str) -> Address:
    from workers.network import outbound

    text = text.strip()
    if len(text) <= MAX_URL_LENGTH and text.isprintable():
        if found := _OBJECT.fullmatch(text):
            return S3Address(found[1], found[2])
        if outbound.http_url(text):
            return WebAddress(text)
    kinds = "an http or https URL, or s3://bucket/key"
    raise BadOption("bad_file_url", f"A file's address must be {kinds}, of up to {MAX_URL_LENGTH} characters.")


def shown(text: str) -> str:
    """Returns an address without its query, fragment and login, even if it is not well formed."""
    return re.sub(r"(?<=://)[^/]*@", "", re.split(r"[?#]", text.strip())[0], count=1)


def base_name(path: str) -> str:
    return re.split(r"[/\\]", path.rstrip("/\\"))[-1].strip()
