"""Every error that Whiteout explains to its user."""


class WhiteoutError(Exception):
    """An error with a stable `code`, and a one-line `detail` that names the cause."""

    def __init__(self, code: str, detail: str) -> None:
        super().__init__(code, detail)
        self.code = code
        self.detail = " ".join(detail.split())

    def __str__(self) -> str:
        return self.detail


class BadOption(WhiteoutError):
    """An option of the call is not valid."""


class RefusedFile(WhiteoutError):
    """The file cannot be opened."""


class RenderFailed(WhiteoutError):
    """One page crashed, hung or broke the renderer."""


class Cancelled(WhiteoutError):
    """The caller gave up."""


class NotFound(WhiteoutError):
    """There is no such job, or it is someone else's."""


class Conflict(WhiteoutError):
    """The job's state does not allow the request."""


class TooLarge(WhiteoutError):
    """The request brings more than one request may."""


class QueueFull(WhiteoutError):
    """The caller should come back later."""


class Unavailable(WhiteoutError):
    """The database, the storage or the broker fails, for now."""


class ModelError(WhiteoutError):
    """One request to the model failed."""


class ModelUnavailable(ModelError):
    """A request to the model failed, and so would any other."""


class ModelBusy(ModelUnavailable):
    """The model is unavailable for now, so it is worth waiting."""

    retry_after = 0.0  # seconds, where the server named a wait


class RemoteTraceback(Exception):
    """Another process's traceback as text, to be an error's `__cause__`. It may quote the document."""
