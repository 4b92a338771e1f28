"""Every error that Whiteout explains to its user.

WhiteoutError
├── BadOption        the call is wrong
├── RefusedFile      the file cannot be opened
├── RenderFailed     one page crashed, hung or broke the renderer
├── Cancelled        the caller gave up
├── NotFound         no such job, or someone else's
├── Conflict         the job is in no state for that
├── TooLarge         more than one request may bring
├── QueueFull        come back later
├── Unavailable      the database, the storage or the broker fails, for now
└── ModelError       one request failed
    └── ModelUnavailable    and so would any other
        └── ModelBusy       for now: it is worth waiting
"""

from layout.result import Problem

# Codes that no page is to blame for, those that may be the server's fault, and those that hardly two pages earn.
OUT_OF_REACH = ("model_unreachable", "model_unauthorized", "model_not_found", "model_unpaid")
SERVER_TROUBLE = (*OUT_OF_REACH, "model_error", "model_rate_limited", "model_bad_answer")
TURNED_AWAY = ("model_unpaid", "model_rate_limited", "model_bad_answer")


class WhiteoutError(Exception):
    """A stable `code`, and a one-line `detail` that names the cause."""

    def __init__(self, code: str, detail: str) -> None:
        super().__init__(code, detail)
        self.code = code
        self.detail = " ".join(detail.split())

    def __str__(self) -> str:
        return self.detail


class BadOption(WhiteoutError):
    pass


class RefusedFile(WhiteoutError):
    pass


class RenderFailed(WhiteoutError):
    pass


class Cancelled(WhiteoutError):
    pass


class NotFound(WhiteoutError):
    pass


class Conflict(WhiteoutError):
    pass


class TooLarge(WhiteoutError):
    pass


class QueueFull(WhiteoutError):
    pass


class Unavailable(WhiteoutError):
    pass


class ModelError(WhiteoutError):
    pass


class ModelUnavailable(ModelError):
    pass


class ModelBusy(ModelUnavailable):
    retry_after = 0.0  # seconds, where the server named a wait


def problem_of(error: Exception) -> Problem:
    if isinstance(error, WhiteoutError):
        return Problem(code=error.code, detail=error.detail)
    return Problem(code="internal_error", detail=f"Whiteout failed on this: {error!r}")
