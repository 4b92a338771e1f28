"""Every error as an RFC 9457 problem document."""

import logging
from collections.abc import Mapping, Sequence
from http import HTTPStatus
from typing import Any

from fastapi import FastAPI, Request, Response
from fastapi.exceptions import RequestValidationError
from pydantic import BaseModel, Field
from starlette.exceptions import HTTPException
from starlette.requests import ClientDisconnect

from layout import errors
from layout.errors import BadOption, WhiteoutError
from workers.config.options import as_fields
from workers.store.tables import storable

log = logging.getLogger(__name__)

MEDIA_TYPE = "application/problem+json"
RETRY_AFTER = {429: "10", 503: "10"}
LONGEST_DETAIL = 1000


class Unauthorized(WhiteoutError):
    pass


class Stalled(WhiteoutError):
    pass


class ProblemDocument(BaseModel):
    type: str = "about:blank"
    title: str = Field(examples=["Unprocessable Entity"])
    status: int = Field(examples=[422])
    code: str = Field(description="Stable: branch on this.", examples=["password_needed"])
    detail: str = Field(examples=["The PDF needs a password. Give it with `password`."])


BY_KIND: dict[type, int] = {
    Unauthorized: 401, errors.NotFound: 404, errors.Conflict: 409, errors.TooLarge: 413,
    errors.QueueFull: 429, errors.Unavailable: 503, Stalled: 408,
}  # fmt: skip
BY_CODE = {
    "unsupported_type": 415, "file_empty": 415, "too_many_pages": 413, "image_too_large": 413, "stale_revision": 412,
    "too_large": 413,
}  # fmt: skip
MEANINGS = {
    401: "No key, or a wrong one.",
    403: "A service with no keys was called from another site.",
    404: "There is no such thing, or it is someone else's.",
    408: "The request's body stopped coming.",
    409: "It is in no state for that.",
    412: "The job has changed since the revision in `If-Match`.",
    413: "Too many bytes, files, pages or pixels.",
    415: "The file is not a document.",
    422: "A bad option, password or file.",
    429: "The queue is full. Come back after `Retry-After`.",
    503: "The database or the storage fails, or is full.",
}


def documented(*statuses: int) -> dict[int | str, dict[str, Any]]:
    content = {MEDIA_TYPE: {"schema": {"$ref": "#/components/schemas/ProblemDocument"}}}
    return {status: {"description": MEANINGS[status], "content": content} for status in statuses}


def invalid(found: Sequence[Mapping[str, Any]]) -> BadOption:
    """Pydantic's first complaint, without the value, which may be a password."""
    name, cause = found[0]["loc"][-1] if found[0]["loc"] else "body", found[0]["msg"].removeprefix("Value error, ")
    return BadOption("bad_option", f"`{name}` is not valid: {cause[0].lower()}{cause[1:]}.")


def answer_with_problems(app: FastAPI) -> None:
    for kind in (WhiteoutError, RequestValidationError, HTTPException, ClientDisconnect, Exception):
        app.add_exception_handler(kind, _answer)


async def _answer(request: Request, error: Exception) -> Response:
    if isinstance(error, RequestValidationError):
        error = invalid(error.errors())
    if isinstance(error, WhiteoutError):
        status = BY_CODE.get(error.code) or BY_KIND.get(type(error), 422)
        if status == 503:
            log.warning("a request was refused: %s", error, extra={"code": error.code})
        return problem_response(status, error.code, as_fields(error.detail))
    if isinstance(error, HTTPException):
        code = HTTPStatus(error.status_code).name.lower()
        return problem_response(
            error.status_code, code, f"{error.detail}. The routes are listed at /docs.", error.headers
        )
    if isinstance(error, ClientDisconnect):
        return problem_response(400, "upload_broken", "The connection closed before the request was complete.")
    return problem_response(500, "internal_error", f"Whiteout failed ({type(error).__name__}). Its log has more.")


def problem_response(status: int, code: str, detail: str, headers: Mapping[str, str] | None = None) -> Response:
    headers = dict(headers or {})
    if status in RETRY_AFTER:
        headers["Retry-After"] = RETRY_AFTER[status]
    if status == 408:
        headers["Connection"] = "close"
    if status == 401:
        headers["WWW-Authenticate"] = "Bearer"
    detail = storable(detail[:LONGEST_DETAIL])
    problem = ProblemDocument(title=HTTPStatus(status).phrase, status=status, code=code, detail=detail)
    return Response(problem.model_dump_json(), status, headers, MEDIA_TYPE)
