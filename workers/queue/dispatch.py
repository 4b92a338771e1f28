"""Choosing which tasks run next. No more are sent than there are free slots, so the broker holds no backlog."""

import math
import random
from collections import Counter
from collections.abc import Iterator

from sqlalchemy import func, select
from sqlalchemy.orm import Session

from workers.queue import IN_FLIGHT, change, heartbeats
from workers.store.database import Now, lock
from workers.store.tables import Task

SENT_SECONDS = 10  # a message that no one has claimed by then is taken as lost
SUSPECT = 2  # losses: such tasks run one at a time, so that one which kills workers does not take the rest along
RECEIVER_SHARE = 0.25  # of the webhook slots, for one host
KEPT_FREE = 1  # of the native slots, for an owner with nothing in flight, who would wait out another's scan
AT_ONCE = 500


def any_due(session: Session) -> bool:
    due = select(Task.id).where(Task.state.in_(("later", "ready", *IN_FLIGHT)), Task.due_at <= Now() + 0.001)
    return session.scalar(due.limit(1)) is not None


def revive(session: Session) -> list[Task]:
    """Take back the tasks of workers that have gone silent."""
    expired = select(Task.id).where(Task.state == "held", Task.due_at < Now())
    return change(session, expired, state="ready", token=None, losses=Task.losses + 1)


def next_tasks(session: Session, ready_since: dict[int, float] | None = None) -> list[Task]:
    """Mark tasks as sent, for the caller to publish once this is committed. `ready_since` is filled for `unsend`."""
    lock(session, "dispatch")
    due = select(Task.id).where(Task.state.in_(("later", "sent")), Task.due_at <= Now()).limit(AT_ONCE)
    change(session, due, state="ready")
    in_flight = list(session.scalars(select(Task).where(Task.state.in_(IN_FLIGHT))))
    workers, chosen = heartbeats.alive(session), []
    for lane, slots in heartbeats.slots(workers).items():
        busy = [task for task in in_flight if task.lane == lane]
        takers = {worker.id for worker in workers if lane in worker.slots}  # not those that drain, or are dead
        free = slots - sum(not task.token or task.token.rpartition("/")[0] in takers for task in busy)
        tasks = list(_fairly(session, lane, slots, free, busy))
        chosen += [task.id for task in tasks]
        if ready_since is not None:
            ready_since.update((task.id, task.due_at) for task in tasks)
    if not chosen:
        return []
    sent = change(session, select(Task.id).where(Task.id.in_(chosen)), state="sent", due_at=Now() + SENT_SECONDS)
    return sorted(sent, key=lambda task: chosen.index(task.id))


def unsend(session: Session, ready_since: dict[int, float]) -> None:
    """Tasks that could not be published are ready again, and as old as they were."""
    for task_id, since in ready_since.items():
        change(session, select(Task.id).where(Task.id == task_id, Task.state == "sent"), state="ready", due_at=since)


def _fairly(session: Session, lane: str, slots: int, free: int, busy: list[Task]) -> Iterator[Task]:
    """The owner with the least in flight goes first, and an owner's tasks go by their turns."""
    if free <= 0:
        return
    owners, flows = Counter(task.owner for task in busy), Counter(task.flow for task in busy)
    most = max(1, int(slots * RECEIVER_SHARE)) if lane == "webhooks" else math.inf
    has_suspect = any(task.losses >= SUSPECT for task in busy)
    lines = _ready(session, lane, free, [flow for flow in flows if flows[flow] >= most], has_suspect)
    while free and (waiting := [owner for owner in lines if lines[owner]]):
        task = lines[min(waiting, key=lambda owner: (owners[owner], random.random()))].pop(0)
        if lane == "native" and free <= KEPT_FREE and owners[task.owner]:
            return
        if flows[task.flow] < most and not (has_suspect and task.losses >= SUSPECT):
            has_suspect |= task.losses >= SUSPECT
            owners[task.owner] += 1
            flows[task.flow] += 1
            free -= 1
            yield task


def _ready(session: Session, lane: str, free: int, full: list[str], has_suspect: bool) -> dict[str, list[Task]]:
    """Each owner's next tasks, less those of the flows that are `full`."""
    ready = select(Task).where(Task.state == "ready", Task.lane == lane).order_by(Task.turn, Task.id).limit(free)
    ready = ready.where(Task.flow.not_in(full))
    ready = ready.where(Task.losses < SUSPECT) if has_suspect else ready
    return {owner: list(session.scalars(ready.where(Task.owner == owner))) for owner in _owners(session, lane)}


def _owners(session: Session, lane: str) -> Iterator[str]:
    """By hops along the index: DISTINCT would read every waiting task."""
    first = select(func.min(Task.owner)).where(Task.state == "ready", Task.lane == lane)
    owner = session.scalar(first)
    while owner is not None:
        yield owner
        owner = session.scalar(first.where(Task.owner > owner))
