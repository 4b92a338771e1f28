"""The task that erases a deleted batch, some jobs at a time, so that other writers get their turn."""

from workers import queue
from workers.jobs import stopping
from workers.queue.leases import Lease


def purge(lease: Lease) -> None:
    while lease.commit(lambda session: stopping.purge_some(session, lease.task.target)):
        if lease.stop.is_set():
            raise queue.taken_away()
        lease.store.database.let_others_write()
    lease.commit(lambda session: queue.complete(session, lease.task))
