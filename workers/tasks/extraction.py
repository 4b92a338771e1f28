"""The last task of a job that has a schema: assemble its result, and fill the schema from that."""

import logging
from contextlib import closing

from layout.errors import BadOption, ModelError
from layout.result import Problem
from workers.engines.outages import hide_addresses
from workers.extraction.choose import model_if_any
from workers.extraction.extract import fill_schema, with_failure
from workers.extraction.own import with_examples, with_matched
from workers.jobs import results
from workers.problems import SERVER_TROUBLE, TURNED_AWAY, problem_of
from workers.queue.leases import Lease
from workers.render.processes import Renderers
from workers.tasks import files
from workers.tasks.sources import JobSources

log = logging.getLogger(__name__)

WAIT_SECONDS = 3  # between two tries of a model that is away
MOST_FAILURES = 3  # of a server that is there, and fails the request


def extract(lease: Lease, renderers: Renderers) -> None:
    job, settings = files.job_of(lease), lease.store.settings
    if isinstance(job.options["schema"], str):
        return files.store_with_builtin(lease, job, renderers)
    tries_while_away = settings.schema_seconds / WAIT_SECONDS
    try:
        model = model_if_any(settings)
    except (BadOption, ModelError) as refusal:
        is_worth_a_wait = isinstance(refusal, ModelError) and lease.task.failures < tries_while_away
        return _wait(lease, refusal.code) if is_worth_a_wait else give_up(lease, problem_of(refusal))
    read, schema = results.packed_pages(lease.store, job).assembled(), job.options["schema"]
    examples = JobSources(lease, job, renderers).examples(read, schema)
    if not model:
        return files.store_result(lease, job, with_matched(read, schema, examples, job.options.get("min_confidence")))
    with closing(model):
        result = fill_schema(read, schema, model, lease.stop)
    error = result.extraction.error if result.extraction else None
    if error and error.code in SERVER_TROUBLE:
        is_away = error.code in ("model_unreachable", *TURNED_AWAY)
        most = tries_while_away if is_away else min(MOST_FAILURES, tries_while_away)
        if lease.task.failures + 1 < most:
            return _wait(lease, error.code)
    if result.extraction:
        hide_addresses(
            [error, *(flag for flag in result.extraction.flags if error and flag.code == error.code)], settings
        )
    return files.store_result(lease, job, with_examples(read, result, schema, examples))


def give_up(lease: Lease, error: Problem) -> None:
    """The job keeps its tables."""
    job = files.job_of(lease)
    hide_addresses([error], lease.store.settings)
    files.store_result(lease, job, with_failure(results.packed_pages(lease.store, job).assembled(), error))


def _wait(lease: Lease, code: str) -> None:
    if not lease.task.failures:
        log.warning("an extraction waits for its model", extra={"code": code})
    lease.postpone(WAIT_SECONDS, failures=1)
