"""Rewriting an SQLite database after deletions, so that no stray copy of a deleted row stays in its file."""

from sqlalchemy import select
from sqlalchemy.orm import Session

from workers import queue
from workers.store.database import Database
from workers.store.tables import Task

BYTES_PER_SECOND = 1 << 20  # of the wait before it, which keeps writers from being held up for over 2% of the time
LARGEST_BYTES = 128 << 20  # which takes about 2 s; a larger file would hold uploads and workers up too long


def queue_vacuum(session: Session, database: Database) -> None:
    """Queues one rewrite for all the deletions until it is due."""
    if not database.file or (size := database.file.stat().st_size) > LARGEST_BYTES:
        return
    if not session.scalar(select(Task.id).where(Task.flow == "vacuum", Task.state != "held").limit(1)):
        queue.add(session, "vacuum", "", "vacuum", [(None, "")], size / BYTES_PER_SECOND)
