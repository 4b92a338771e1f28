"""Settings, from flags, `WHITEOUT_*` variables or a `.env` file, in that order."""

from typing import Any, TypeVar
from urllib.parse import urlsplit

from pydantic import Field, SecretStr, ValidationError, field_validator
from pydantic_settings import BaseSettings, SettingsConfigDict

from workers.engines.profiles import DialectName
from workers.errors import BadOption
from workers.options import MODES

EMBEDDED = "embedded"


class Settings(BaseSettings):
    model_config = SettingsConfigDict(
        env_prefix="WHITEOUT_", env_file=".env", env_file_encoding="utf-8-sig", env_ignore_empty=True, extra="ignore"
    )

    mode: str | None = None
    vlm_url: str = EMBEDDED
    model: str | None = None
    vlm_api_key: SecretStr | None = None
    dialect: DialectName | None = None
    concurrency: int | None = Field(None, ge=1, le=1024)
    page_tokens: int = Field(16_000, ge=32)
    page_seconds: float | None = Field(None, gt=0, le=86_400)
    render_seconds: float = Field(180, gt=0, le=86_400)  # a dense scan takes about 7
    max_pages: int = Field(5000, ge=1)

    @property
    def is_embedded(self) -> bool:
        return self.vlm_url == EMBEDDED

    @property
    def names_a_model(self) -> bool:
        return "vlm_url" in self.model_fields_set

    @property
    def requests_in_flight(self) -> int:
        return self.concurrency or (1 if self.is_embedded else 32)

    @property
    def seconds_per_page(self) -> float:
        return self.page_seconds or (900 if self.is_embedded else 300)

    @field_validator("dialect", mode="before")
    @classmethod
    def _any_case(cls, value: Any) -> Any:
        return value.lower() if isinstance(value, str) else value

    @field_validator("mode")
    @classmethod
    def _a_mode(cls, value: str | None) -> str | None:
        if value is not None and value.lower() not in MODES:
            raise ValueError(f"there is no {value[:100]!r}: choose from {', '.join(MODES)}")
        return value and value.lower()

    @field_validator("vlm_url")
    @classmethod
    def _base_urls(cls, value: str) -> str:
        return EMBEDDED if value.strip().lower() == EMBEDDED else ",".join(map(_base_url, value.split(",")))

    @field_validator("vlm_api_key")
    @classmethod
    def _fits_a_header(cls, value: SecretStr | None) -> SecretStr | None:
        key = value.get_secret_value().strip() if value else ""
        if not (key.isascii() and key.isprintable()):
            raise ValueError("it must be printable ASCII")
        return SecretStr(key) if key else None


def load_settings(**flags: Any) -> Settings:
    return load(Settings, flags)


S = TypeVar("S", bound=Settings)


def load(kind: type[S], flags: dict[str, Any]) -> S:
    try:
        return kind(**{name: value for name, value in flags.items() if value is not None})
    except UnicodeDecodeError:
        raise BadOption("bad_setting", "The .env file is not UTF-8. Save it as UTF-8.") from None
    except ValidationError as error:
        first = error.errors()[0]
        name, cause = str(first["loc"][0]), first["msg"].removeprefix("Value error, ")
        shown = f"--{name.replace('_', '-')}" if flags.get(name) is not None else f"WHITEOUT_{name.upper()}"
        raise BadOption("bad_setting", f"{shown} is not valid: {cause[0].lower()}{cause[1:]}.") from None


def _base_url(text: str) -> str:
    url = text.strip().rstrip("/").removesuffix("/chat/completions")
    parts = urlsplit(url)
    if parts.scheme not in ("http", "https") or not parts.hostname or parts.port == 0 or not url.isprintable():
        raise ValueError("give a URL such as http://localhost:8000/v1, or the word embedded")
    return url if parts.path else f"{url}/v1"
