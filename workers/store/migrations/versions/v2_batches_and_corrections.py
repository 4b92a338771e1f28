"""Format 2: the names of a batch's deleted files, and jobs' corrections."""

import sqlalchemy as sa
from alembic import op

revision = "2"
down_revision = "1"


def upgrade() -> None:
    op.create_table(
        "deleted_files",
        sa.Column("batch_id", sa.Text, sa.ForeignKey("batches.id", ondelete="CASCADE"), primary_key=True),
        sa.Column("serial", sa.BigInteger, primary_key=True),
        sa.Column("name", sa.Text, nullable=False),
    )
    op.add_column("jobs", sa.Column("original_key", sa.Text))
    op.add_column("jobs", sa.Column("is_corrected", sa.Boolean, nullable=False, server_default=sa.false()))
