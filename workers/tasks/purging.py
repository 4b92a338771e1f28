"""The tasks that finish a deletion in the database: erasing a batch's rows, and rewriting an SQLite file."""

from sqlalchemy.orm import Session

from layout.errors import Unavailable
from workers import queue
from workers.jobs import stopping
from workers.jobs.vacuuming import queue_vacuum
from workers.queue.leases import Lease
from workers.store.files import check_room

NO_ROOM_SECONDS = 600


def purge(lease: Lease) -> None:
    """Erases a deleted batch some jobs at a time, so that other writers get their turn."""
    while lease.commit(lambda session: stopping.purge_some(session, lease.task.target)):
        if lease.stop.is_set():
            raise queue.taken_away()
        lease.store.database.let_others_write()

    def complete(session: Session) -> None:
        queue.complete(session, lease.task)
        queue_vacuum(session, lease.store.database)

    lease.commit(complete)
    lease.store.database.erase_log()


def vacuum(lease: Lease) -> None:
    """Rewrites the database once the disk has room for two copies of it."""
    database = lease.store.database
    try:
        if database.file:
            check_room(database.file.parent, 2 * database.file.stat().st_size)
        database.vacuum()
    except Unavailable as error:
        if error.code != "storage_full":
            raise
        return lease.postpone(NO_ROOM_SECONDS)
    return lease.commit(lambda session: queue.complete(session, lease.task))
