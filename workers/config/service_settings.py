"""The settings that only the service has. `whiteout parse` neither reads nor checks them."""

import base64
import ipaddress
import re
from pathlib import Path
from typing import Annotated, Any, Literal, get_args
from urllib.parse import urlsplit

from platformdirs import user_data_path
from pydantic import Field, SecretStr, field_validator

from workers.config.settings import EMBEDDED, Settings, Variables
from workers.config.spelling import setting_choice

LogLevel = Literal["debug", "info", "warning", "error"]

MB = 1024 * 1024
WEBHOOK_WAITS = (2, 5, 10, 20, 40, 120, 300, 1800, 7200, 18_000, 36_000, 50_400, 72_000, 86_400)  # 3 days in all
_HOST = re.compile(r"[a-z0-9_-]+(\.[a-z0-9_-]+)*")
_BUCKET = re.compile(r"s3://[\w.-]+(/[^*]*)?")
_PAIR = re.compile(r"[^:,]{1,100}:[!-~]+")


class Places(Variables):
    """Where data and messages are kept."""

    data_dir: Path = Field(default_factory=lambda: user_data_path("whiteout"))
    broker_url: str | None = Field(None, repr=False)
    database_url: str | None = Field(None, repr=False)
    storage_url: str | None = None
    retention_days: float | None = Field(None, gt=0, le=1_000_000)

    @field_validator("data_dir")
    @classmethod
    def _absolute(cls, value: Path) -> Path:
        return value.expanduser().absolute()

    @field_validator("broker_url")
    @classmethod
    def _redis(cls, value: str | None) -> str | None:
        if value is None or value.lower() == EMBEDDED:
            return None
        if urlsplit(value).scheme not in ("redis", "rediss") or urlsplit(value).port == 0:
            raise ValueError("give a URL such as redis://localhost:6379/0")
        return value

    @field_validator("database_url")
    @classmethod
    def _sql(cls, value: str | None) -> str | None:
        scheme, _, rest = (value or "").partition("://")
        if scheme.partition("+")[0] in ("postgres", "postgresql"):
            return f"postgresql+psycopg://{rest}"
        if value and not (scheme == "sqlite" and rest.startswith("/") and rest not in ("/", "/:memory:")):
            raise ValueError("give a URL such as postgresql://user:password@host/whiteout or sqlite:///whiteout.db")
        return value

    @field_validator("storage_url")
    @classmethod
    def _bucket_or_folder(cls, value: str | None) -> str | None:
        if value and "://" in value and not re.match(r"s3://[\w.-]+(/|$)|file:///", value):
            raise ValueError("give a folder, or a URL such as s3://bucket/prefix with the keys in AWS_* variables")
        return value


class Intake(Variables):
    """Who may send files, and how many, how large and from where."""

    api_keys: dict[str, str] = Field({}, repr=False)  # key: owner
    public_url: str | None = None
    max_upload_mb: float = Field(512, gt=0, le=1_000_000)
    upload_stall_seconds: float = Field(60, gt=0, le=86_400)
    fetch_allow: tuple[str, ...] = ()
    fetch_seconds: float = Field(300, gt=0, le=86_400)
    max_queue: int = Field(50_000, ge=1)

    @property
    def upload_bytes(self) -> int:
        return int(self.max_upload_mb * MB)

    @field_validator("fetch_allow", mode="before")
    @classmethod
    def _commas_keeping_keys(cls, value: Any) -> Any:
        if not isinstance(value, str):
            return value
        return [part if part.startswith("s3://") else part.lower() for part in _parts(value)]

    @field_validator("public_url")
    @classmethod
    def _http(cls, value: str | None) -> str | None:
        if value and not (urlsplit(value).scheme in ("http", "https") and urlsplit(value).hostname):
            raise ValueError("give a URL such as https://whiteout.example.com")
        return value and value.rstrip("/")

    @field_validator("api_keys", mode="before")
    @classmethod
    def _pairs(cls, value: Any) -> Any:
        if not isinstance(value, str):
            return value
        pairs = _parts(value)
        if not pairs or not all(map(_PAIR.fullmatch, pairs)):
            raise ValueError("give owner:key pairs with commas between them, each key in ASCII with no spaces")
        owners = {key: owner.strip() for owner, _, key in (pair.partition(":") for pair in pairs)}
        if len(owners) < len(set(pairs)):
            raise ValueError("two owners have the same key")
        return owners

    @field_validator("fetch_allow")
    @classmethod
    def _hosts_networks_or_buckets(cls, value: tuple[str, ...]) -> tuple[str, ...]:
        for entry in value:
            if not (_is_host_or_network(entry) or _BUCKET.fullmatch(entry)):
                raise ValueError(f"{entry!r} is not a host, a network such as 10.0.0.0/8, or s3://bucket/prefix")
        return value


class Webhooks(Variables):
    """How they are signed, where they may go, and how often they are tried."""

    webhook_secret: SecretStr | None = None
    webhook_allow: tuple[str, ...] = ()
    webhook_max_kb: float = Field(256, ge=0, le=1_000_000)
    webhook_seconds: float = Field(15, gt=0, le=600)
    webhook_waits: tuple[Annotated[float, Field(ge=0, le=1e7)], ...] = WEBHOOK_WAITS

    @property
    def webhook_bytes(self) -> int:
        return int(self.webhook_max_kb * 1000)

    @field_validator("webhook_allow", "webhook_waits", mode="before")
    @classmethod
    def _commas(cls, value: Any) -> Any:
        return _parts(value.lower()) if isinstance(value, str) else value

    @field_validator("webhook_secret")
    @classmethod
    def _base64(cls, value: SecretStr | None) -> SecretStr | None:
        if value and not secret_bytes(value.get_secret_value()):
            raise ValueError("it must be whsec_ and then random bytes in base64, such as 32 of them")
        return value

    @field_validator("webhook_allow")
    @classmethod
    def _hosts_or_networks(cls, value: tuple[str, ...]) -> tuple[str, ...]:
        for entry in value:
            if not _is_host_or_network(entry):
                raise ValueError(f"{entry!r} is neither a host nor a network such as 10.0.0.0/8")
        return value


class Running(Variables):
    """A worker's leases, its draining, and the log."""

    lease_seconds: float = Field(30, ge=2, le=3600)
    drain_seconds: float = Field(120, ge=0, le=86_400)
    log_level: LogLevel = "info"

    @field_validator("log_level", mode="before")
    @classmethod
    def _a_level(cls, value: object) -> object:
        return setting_choice(value, get_args(LogLevel))


class ServiceSettings(Running, Webhooks, Intake, Places, Settings):
    """All of them, with those for reading."""


def secret_bytes(secret: str) -> bytes:
    """The key in a webhook secret, or nothing if it is not one."""
    encoded = secret.removeprefix("whsec_").rstrip("=")
    try:
        return base64.b64decode(encoded + "=" * (-len(encoded) % 4), validate=True)
    except ValueError:
        return b""


def _is_host_or_network(entry: str) -> bool:
    try:
        ipaddress.ip_network(entry, strict=False)
    except ValueError:
        return bool(_HOST.fullmatch(entry))
    return True


def _parts(text: str) -> list[str]:
    return [part.strip() for part in text.split(",") if part.strip()]
