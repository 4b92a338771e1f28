"""Reading a request's body: only once its caller is known, and counting the bytes as they arrive."""

import asyncio
import json
from collections.abc import AsyncIterator
from contextlib import asynccontextmanager
from dataclasses import replace
from typing import Annotated, Any

from fastapi import Header, Request
from pydantic_core import from_json
from starlette.concurrency import run_in_threadpool
from starlette.datastructures import FormData, UploadFile
from starlette.exceptions import HTTPException
from starlette.types import Message

from layout.errors import BadOption, TooLarge
from service.api.fields import Fields, fields_of
from service.api.problems import Stalled
from workers.config.options import Options
from workers.config.service_settings import MB
from workers.containers.zips import MOST_FILES
from workers.fetching import guard
from workers.fetching.address import Address, address_of
from workers.jobs import intake
from workers.jobs.archives import Upload
from workers.jobs.intake import Order
from workers.monitoring.readiness import service_has_model, service_mode
from workers.store.files import check_room, disk_errors
from workers.store.store import Store
from workers.webhooks import targets

MOST_ADDRESSES = 100
MOST_FIELDS = 50 + MOST_ADDRESSES
FIELDS_BYTES = MB

IdempotencyKey = Annotated[
    str | None, Header(max_length=255, description="The same key gives the same answer, and no second job.")
]
IfMatch = Annotated[
    str | None, Header(description="The `ETag` of the result that you read. 412 if the job has changed since.")
]


@asynccontextmanager
async def order_of(
    request: Request, store: Store, owner: str, key: str | None, file_field: str
) -> AsyncIterator[tuple[Order, list[Upload | Address]]]:
    most = store.settings.upload_bytes
    body = limited(request, most, f"WHITEOUT_MAX_UPLOAD_MB ({most / MB:g} MB)")
    check_room(store.scratch.folder, 2 * _declared(request))  # as it arrives, and again under a name
    if not key:  # a repeat of an accepted request is answered even when the queue is full
        await run_in_threadpool(intake.check_room, store, owner, 1, 0)
    async with _form(body) as form:
        uploads = await _uploads(form, store, file_field)
        others = [(name, part) for name, part in form.multi_items() if name != file_field or isinstance(part, str)]
        fields = await _fields([(name, part) for name, part in others if name != "file_url"])
        await check(store, fields)
        usual = service_mode(store.settings, bool(fields.options.get("model_only")))
        options = replace(Options(usual), **fields.options)
        yield Order(owner, options, base_url(request, store), fields.webhook_url, fields.echo, key), uploads


async def _uploads(form: FormData, store: Store, file_field: str) -> list[Upload | Address]:
    files = [part for part in form.getlist(file_field) if isinstance(part, UploadFile)]
    uploads: list[Upload | Address] = [
        Upload(file.filename or "upload", file.file) for file in files if file.filename or file.size
    ]
    uploads += await _addresses(form, store)
    if not uploads:
        how = f"as multipart/form-data, as curl -F {file_field}=@claim.pdf does"
        strays = [name for name, part in form.multi_items() if isinstance(part, UploadFile) and name != file_field]
        where = f"`{file_field}`" + (f", not {strays[0][:100]!r}" if strays else "")
        raise BadOption("file_needed", f"Send a file in the field {where}, {how}, or its address in `file_url`.")
    return uploads


async def changes(request: Request, store: Store) -> tuple[dict[str, Any], dict[str, Any]]:
    """The options and the columns that a retry's body sets."""
    fields = await _fields_alone(request)
    await check(store, fields)
    columns = {"webhook_url": fields.webhook_url} if fields.webhook_url else {}
    return fields.options, columns | ({"echo": fields.echo} if fields.metadata else {})


async def _fields_alone(request: Request) -> Fields:
    """From a form, a JSON object or no body at all."""
    body = limited(request, FIELDS_BYTES, "1 MB")
    if "form" in request.headers.get("content-type", "").lower():
        async with _form(body) as form:
            return await _fields(form.multi_items())
    try:
        given = from_json(await body.body() or b"{}")
    except ValueError as error:
        raise BadOption("bad_body", f"The body is neither a form nor JSON ({error}).") from None
    if not isinstance(given, dict):
        raise BadOption("bad_body", "A JSON body must be an object of fields.")
    if given.get("metadata") is not None:
        given["metadata"] = json.dumps(given["metadata"], ensure_ascii=False)
    return await run_in_threadpool(fields_of, given.items())


async def check(store: Store, fields: Fields) -> None:
    needs_model = fields.options.get("mode") in ("model", "auto") or fields.options.get("model_only")
    if needs_model and not service_has_model(store.settings):
        advice = "so `mode` must be native, without `model_only`. It needs WHITEOUT_VLM_URL."
        raise BadOption("no_model", f"This service has no model, {advice}")
    if fields.webhook_url:
        await run_in_threadpool(targets.check, fields.webhook_url, store.settings.webhook_allow)


def base_url(request: Request, store: Store) -> str:
    return store.settings.public_url or str(request.base_url).rstrip("/")


def documented(file_field: str | None = None, many: bool = False) -> dict[str, Any]:
    """For OpenAPI, which cannot see a body that the route reads itself."""
    schema: dict[str, Any] = Fields.model_json_schema() | {"additionalProperties": False}
    for field in schema["properties"].values():
        field.update(field.pop("anyOf", [{}])[0])  # a form has no null
        if field["default"] is None:
            del field["default"]
    as_text = {"type": "string", "contentMediaType": "application/schema+json"}
    schema["properties"]["schema"] = as_text | {"description": schema["properties"]["schema"]["description"]}
    if file_field:
        file = {"type": "string", "format": "binary", "contentMediaType": "application/octet-stream"}
        files = {"type": "array", "items": file, "minItems": 1} if many else file
        address = {"type": "string", "examples": ["https://example.com/claim.pdf"]}
        addresses = {"type": "array", "items": address, "maxItems": MOST_ADDRESSES} if many else address
        meaning = {"description": f"An http, https or s3 address to fetch, in place of `{file_field}`."}
        schema["properties"] = {file_field: files, "file_url": addresses | meaning} | schema["properties"]
    return {"requestBody": {"required": bool(file_field), "content": {"multipart/form-data": {"schema": schema}}}}


@asynccontextmanager
async def _form(request: Request) -> AsyncIterator[FormData]:
    try:
        with disk_errors():
            form = await request.form(max_files=MOST_FILES, max_fields=MOST_FIELDS)
    except HTTPException as error:
        if "Too many files" in error.detail:
            raise TooLarge("too_many_files", f"A request takes {MOST_FILES} files. Split it.") from None
        raise BadOption("bad_body", f"The form cannot be read: {error.detail}") from None
    except (ValueError, LookupError) as error:
        raise BadOption("bad_body", f"The form cannot be read ({type(error).__name__}).") from None
    try:
        yield form
    finally:
        await form.close()


async def _addresses(form: FormData, store: Store) -> list[Address]:
    texts = [str(await _content("file_url", part)) for part in form.getlist("file_url")]
    addresses = [address_of(text) for text in texts if text.strip()]
    if len(addresses) > MOST_ADDRESSES:
        raise TooLarge("too_many_files", f"A request takes {MOST_ADDRESSES} of `file_url`. Split it.")
    for address in addresses:
        await run_in_threadpool(guard.check, address, store.settings)
    return addresses


async def _fields(parts: list[tuple[str, str | UploadFile]]) -> Fields:
    """On a thread, since a large schema takes up to a second to check."""
    return await run_in_threadpool(fields_of, [(name, await _content(name, part)) for name, part in parts])


async def _content(name: str, part: str | UploadFile) -> str | bytes:
    """Some clients send a field as a file. A schema's own bytes tell its encoding."""
    if isinstance(part, str):
        return part
    content = await part.read(FIELDS_BYTES)
    return content if name == "schema" else content.decode("utf-8-sig", "replace")


def limited(request: Request, most: int, limit: str) -> Request:
    refusal, seen = TooLarge("too_large", f"The request is larger than {limit}."), 0
    if _declared(request) > most:
        raise refusal
    seconds = request.app.state.parts.store.settings.upload_stall_seconds

    async def receive() -> Message:
        nonlocal seen
        try:
            async with asyncio.timeout(seconds):
                message = await request.receive()
        except TimeoutError:
            silence = f"WHITEOUT_UPLOAD_STALL_SECONDS ({seconds:g} s)"
            raise Stalled("upload_stalled", f"Nothing of the request came for {silence}. Send it again.") from None
        seen += len(message.get("body", b""))
        if seen > most:
            raise refusal
        return message

    return Request(request.scope, receive)


def _declared(request: Request) -> int:
    return int(request.headers.get("content-length", 0))
