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
