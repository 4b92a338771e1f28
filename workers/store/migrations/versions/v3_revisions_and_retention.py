"""Format 3: a job's revision, its result from before a retry, and the time from which its retention counts."""

import sqlalchemy as sa
from alembic import op

revision = "3"
down_revision = "2"


def upgrade() -> None:
    op.add_column("jobs", sa.Column("revision", sa.Integer, nullable=False, server_default="1"))
    op.add_column("jobs", sa.Column("previous_key", sa.Text))
    op.add_column("jobs", sa.Column("retained_since", sa.Double))
    op.create_index("ix_jobs_retained_since", "jobs", ["retained_since"])
    op.execute(
        "UPDATE jobs SET retained_since = CASE WHEN batch_id IS NULL THEN finished_at"
        " ELSE (SELECT batches.finished_at FROM batches WHERE batches.id = jobs.batch_id) END"
    )
    _supersede_withdrawn_approvals()


def _supersede_withdrawn_approvals() -> None:
    """Keeps an unsent `job.approved` only if it is the last of a job that is still approved."""
    op.execute(
        "UPDATE deliveries SET state = 'superseded', next_attempt_at = NULL"
        " WHERE type = 'job.approved' AND state = 'pending' AND ("
        "  EXISTS (SELECT 1 FROM deliveries later WHERE later.job_id = deliveries.job_id"
        "   AND later.type = 'job.approved' AND later.created_at > deliveries.created_at)"
        "  OR NOT EXISTS (SELECT 1 FROM jobs WHERE jobs.id = deliveries.job_id"
        """   AND CAST(jobs.review AS TEXT) LIKE '%"approved_at": "%'))"""
    )
