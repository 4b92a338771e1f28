"""A flag for each setting. They are listed here as text, so that `--help` need not load what checks them."""

import inspect
from collections.abc import Callable
from typing import Annotated, TypeVar

from typer import Option

F = TypeVar("F", bound=Callable[..., None])

READING = {
    "mode": ("MODE", "model: it reads every page. auto: only those that are in doubt without it. native: none."),
    "vlm_url": ("URL", "An OpenAI-style base URL, several with commas, or embedded."),
    "model": ("NAME", "By default the server's only vision model."),
    "vlm_api_key": ("KEY", "The model server's key."),
    "vlm_extra_body": ("JSON", "An object of fields to add to each request. A null removes one of Whiteout's."),
    "dialect": ("NAME", "qwen, chandra, dots, deepseek, markdown or doctags; by default from the model's name."),
    "prompt": ("TEXT", "Replaces the profile's prompt for a page."),
    "concurrency": ("N", "Requests in flight: 32 for a server, 1 embedded."),
    "page_tokens": ("N", "A page's budget of tokens: 16000."),
    "page_seconds": ("N", "And of seconds: 300 on a server, 900 embedded."),
    "render_seconds": ("N", "The time in which a page must render: 180."),
    "max_pages": ("N", "The most pages to read of one file: 5000."),
    "schema_url": ("URL", "The server whose model fills a schema; by default that of --vlm-url."),
    "schema_model": ("NAME", "That model; by default the server's first."),
    "schema_api_key": ("KEY", "That server's key."),
    "schema_extra_body": ("JSON", "Fields to add to its requests; on the main server, --vlm-extra-body by default."),
    "schema_seconds": ("N", "The time in which it must answer: 300."),
}
SERVICE = {
    "data_dir": ("DIR", "By default the user's data folder."),
    "broker_url": ("URL", "redis://...; by default embedded."),
    "database_url": ("URL", "postgresql://...; by default SQLite in the data folder."),
    "storage_url": ("URL", "s3://bucket/prefix or a folder; by default in the data folder."),
    "api_keys": ("PAIRS", "owner:key pairs with commas."),
    "public_url": ("URL", "The base of links in webhooks and in Markdown."),
    "max_upload_mb": ("N", "The size of a request: 512."),
    "upload_stall_seconds": ("N", "After which an upload that sends nothing is dropped: 60."),
    "fetch_allow": ("LIST", "Private hosts, networks and s3://bucket/prefixes that a file_url may name, with commas."),
    "fetch_seconds": ("N", "The time in which a file_url must arrive: 300."),
    "max_queue": ("N", "Unfinished jobs for each owner: 50000."),
    "retention_days": ("N", "Delete jobs this long after they end. By default never."),
    "webhook_secret": ("SECRET", "whsec_...; by default made once, and kept in the database."),
    "webhook_allow": ("HOSTS", "Private hosts or networks that webhooks may reach, with commas."),
    "webhook_max_kb": ("N", "Past this size a webhook leaves its tables out: 256."),
    "webhook_seconds": ("N", "The time in which a receiver must answer: 15."),
    "webhook_waits": ("LIST", "Seconds between tries, with commas. By default three days in all."),
    "lease_seconds": ("N", "After which a silent worker's tasks go to others: 30."),
    "drain_seconds": ("N", "How long a stopping worker goes on with its pages: 120."),
    "log_level": ("LEVEL", "debug, info (default), warning or error."),
}


def with_flags(flags: dict[str, tuple[str, str]]) -> Callable[[F], F]:
    """Give a command these options in place of its `**flags`."""

    def add(command: F) -> F:
        signature = inspect.signature(command)
        added = [
            inspect.Parameter(
                name,
                inspect.Parameter.KEYWORD_ONLY,
                default=None,
                annotation=Annotated[str | None, Option(f"--{name.replace('_', '-')}", metavar=kind, help=meaning)],
            )
            for name, (kind, meaning) in flags.items()
        ]
        own = list(signature.parameters.values())[:-1]
        vars(command)["__signature__"] = signature.replace(parameters=[*own, *added])
        return command

    return add
