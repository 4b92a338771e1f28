"""Fills a built-in schema from a result, and from the XML invoice in its file."""

import logging
from collections.abc import Callable

from layout.errors import Cancelled, NotFound, Unavailable
from layout.extraction.builtin.fill import fill_builtin
from layout.result import Result
from workers.extraction.extract import with_failure
from workers.problems import problem_of

log = logging.getLogger(__name__)


def with_builtin(result: Result, name: str, attachment: Callable[[], bytes | None]) -> Result:
    """Returns the result with the named schema filled. If that fails, the tables are still kept."""
    try:
        return fill_builtin(result, name, None if name == "bank_statement" else attachment())
    except (Cancelled, NotFound, Unavailable):
        raise
    except Exception as error:
        log.debug("the extraction failed", exc_info=True)
        return with_failure(result, problem_of(error))
