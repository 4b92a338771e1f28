"""Errors as a result tells of them."""

from layout.errors import WhiteoutError
from layout.result import Problem

# Codes that no page is to blame for, those that may be the server's fault, and those that hardly two pages earn.
OUT_OF_REACH = ("model_unreachable", "model_unauthorized", "model_not_found", "model_unpaid", "model_drops_tags")
SERVER_TROUBLE = (*OUT_OF_REACH, "model_error", "model_rate_limited", "model_bad_answer")
TURNED_AWAY = ("model_unpaid", "model_drops_tags", "model_rate_limited", "model_bad_answer")


def problem_of(error: Exception) -> Problem:
    if isinstance(error, WhiteoutError):
        return Problem(code=error.code, detail=error.detail)
    return Problem(code="internal_error", detail=f"Whiteout failed on this: {error!r}")
