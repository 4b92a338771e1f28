"""A job's entity tag, by which a caller says which result it has seen, so that it never changes or approves another."""

import re

from layout.errors import Conflict
from workers.jobs.views import UNFINISHED
from workers.store.tables import JobRow

# A proxy that compresses an answer may turn its tag "1" into W/"1" or "1-gzip".
_TAG = re.compile(r"\*|\b\d+(?:-unfinished|-original|\b)")


def etag(job: JobRow, original: bool = False) -> str:
    """Returns the quoted revision. A result that is unfinished, or lacks its corrections, has another tag."""
    suffix = "-unfinished" if job.state in UNFINISHED else "-original" if original and job.is_corrected else ""
    return f'"{job.revision}{suffix}"'


def check_match(job: JobRow, if_match: str | None) -> None:
    """Raises `stale_revision` unless the header is absent or names the job's tag."""
    if if_match is not None and not {"*", etag(job).strip('"')}.intersection(_TAG.findall(if_match)):
        advice = "Look at its result again before you change or approve it."
        raise Conflict("stale_revision", f"The job has changed since you read it. {advice}")
