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
