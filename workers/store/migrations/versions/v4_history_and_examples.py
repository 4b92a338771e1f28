"""Format 4: each job's history, the examples that approvals teach, and how a batch's file was deleted."""

from datetime import datetime

import sqlalchemy as sa
from alembic import op

revision = "4"
down_revision = "3"

SERIAL = sa.BigInteger().with_variant(sa.Integer(), "sqlite")
NO_CHANGES = "'{}'"  # an item whose changes are not known has null


def upgrade() -> None:
    history = op.create_table(
        "history",
        sa.Column("id", SERIAL, nullable=False),
        sa.Column("job_id", sa.Text(), nullable=False),
        sa.Column("revision", sa.Integer(), nullable=False),
        sa.Column("at", sa.Double(), nullable=False),
        sa.Column("author", sa.Text(), nullable=False),
        sa.Column("action", sa.Text(), nullable=False),
        sa.Column("key", sa.Text(), nullable=True),
        sa.Column("changes", sa.Text(), nullable=True),
        sa.Column("reverted_to", sa.Integer(), nullable=True),
        sa.ForeignKeyConstraint(["job_id"], ["jobs.id"], name="fk_history_job_id", ondelete="CASCADE"),
        sa.PrimaryKeyConstraint("id", name="pk_history"),
        sqlite_autoincrement=True,
    )
    op.create_index("ix_history_job_id_id", "history", ["job_id", "id"])
    _record_readings_and_corrections()
    _record_approvals(history)
    op.add_column("deleted_files", sa.Column("by_hand", sa.Boolean(), nullable=False, server_default=sa.false()))
    op.create_table(
        "examples",
        sa.Column("serial", SERIAL, nullable=False),
        *(sa.Column(name, sa.Text(), nullable=False) for name in ("id", "owner", "job_id", "schema_key")),
        sa.Column("batch_id", sa.Text(), nullable=True),
        sa.Column("has_corrections", sa.Boolean(), nullable=False),
        sa.Column("signature", sa.LargeBinary(), nullable=False),
        sa.Column("content", sa.LargeBinary(), nullable=False),
        sa.Column("created_at", sa.Double(), nullable=False),
        sa.PrimaryKeyConstraint("serial", name="pk_examples"),
        sa.UniqueConstraint("id", name="uq_examples_id"),
        sqlite_autoincrement=True,
    )
    op.create_index("ix_examples_owner_schema_key_serial", "examples", ["owner", "schema_key", "serial"])
    op.create_index("ix_examples_job_id", "examples", ["job_id"])
    op.create_index("ix_examples_batch_id", "examples", ["batch_id"])


def _record_readings_and_corrections() -> None:
    """All the corrections of a job become one item. Format 2 counted none, so such a job needs one more revision."""
    op.execute("UPDATE jobs SET revision = run + 2 WHERE is_corrected AND revision < run + 2")
    insert = 'INSERT INTO history (job_id, revision, "at", author, action, "key", changes) SELECT id,'
    op.execute(
        f"{insert} CASE WHEN is_corrected THEN run + 1 ELSE revision END, COALESCE(finished_at, created_at), owner,"
        f" 'read', COALESCE(original_key, result_key), {NO_CHANGES} FROM jobs WHERE result_key IS NOT NULL"
    )
    op.execute(
        f"{insert} revision, COALESCE(retained_since, finished_at, created_at), owner, 'correct', result_key, NULL"
        " FROM jobs WHERE is_corrected AND result_key IS NOT NULL"
    )


def _record_approvals(history: sa.Table) -> None:
    reviewed = sa.text("SELECT id, revision, owner, review FROM jobs WHERE original_key IS NOT NULL")
    jobs = op.get_bind().execute(reviewed.columns(review=sa.JSON)).all()
    approved = [
        (job, datetime.fromisoformat(at).timestamp()) for job in jobs if (at := (job.review or {}).get("approved_at"))
    ]
    rows = [
        {
            "job_id": job.id,
            "revision": job.revision,
            "at": at,
            "author": job.owner,
            "action": "approve",
            "changes": "{}",
        }
        for job, at in approved
    ]
    op.bulk_insert(history, rows)
    op.execute(  # a correction was before its approval, whenever the job's retention began
        'UPDATE history SET "at" = (SELECT MIN(later."at") FROM history later'
        " WHERE later.job_id = history.job_id AND later.id >= history.id) WHERE action = 'correct'"
    )
