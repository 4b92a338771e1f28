"""Format 2: the names of a batch's deleted files."""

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
