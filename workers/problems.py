"""Errors in the form that a result reports them."""

from layout.errors import WhiteoutError
from layout.result import Problem

# No page is to blame for these codes.
OUT_OF_REACH = ("model_unreachable", "model_unauthorized", "model_not_found", "model_unpaid", "model_drops_tags")
# These may be the server's fault.
SERVER_TROUBLE = (*OUT_OF_REACH, "model_error", "model_rate_limited", "model_bad_answer")
# If two different pages get one of these, the server is most likely at fault.
TURNED_AWAY = ("model_unpaid", "model_drops_tags", "model_rate_limited", "model_bad_answer")


def problem_of(error: BaseException) -> Problem:
    if isinstance(error, WhiteoutError):
        return Problem(code=error.code, detail=error.detail)
    return Problem(code="internal_error", detail=f"Whiteout failed on this: {error!r}")
