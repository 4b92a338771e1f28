"""How the service stands, in numbers."""

from collections import defaultdict
from dataclasses import dataclass
from typing import get_args

from sqlalchemy import case, func, select
from sqlalchemy.orm import InstrumentedAttribute, Session

from workers.queue import Lane, heartbeats
from workers.queue.dispatch import SENT_SECONDS
from workers.store.database import now
from workers.store.tables import Counter, DeliveryRow, JobRow, Task


@dataclass(frozen=True)
class Figures:
    totals: dict[str, dict[str, float]]  # by name and label
    unfinished_jobs: dict[str, int]
    deliveries: dict[str, int]
    queue_length: dict[str, int]
    queue_age: dict[str, float]
    slots: dict[str, int]
    workers: int
    model_problems: dict[str, int]  # workers, by code
    servers_out: int


def of(session: Session) -> Figures:
    totals: dict[str, dict[str, float]] = defaultdict(dict)
    for counter in session.scalars(select(Counter)):
        totals[counter.name][counter.label] = counter.value
    at, lanes, workers = now(session), get_args(Lane), heartbeats.alive(session)
    length, age, slots = dict.fromkeys(lanes, 0), dict.fromkeys(lanes, 0.0), heartbeats.slots(workers)
    is_sent = Task.state == "sent"  # and not yet claimed
    waiting = is_sent | (Task.state.in_(("ready", "later")) & (Task.due_at <= at))
    oldest = func.min(case((is_sent, Task.due_at - SENT_SECONDS), else_=Task.due_at))
    by_lane = select(Task.lane, func.count(), oldest).where(waiting).group_by(Task.lane)
    for lane, count, since in session.execute(by_lane):
        length[lane], age[lane] = count, max(0.0, round(at - since, 3))
    jobs = _counts(session, JobRow.state, ("queued", "running"))
    deliveries = _counts(session, DeliveryRow.state, ("pending", "failed"))
    healths = [heartbeats.health(worker) for worker in workers]
    codes = [health.problem for health in healths if health.problem]
    return Figures(
        totals, jobs, deliveries, length, age, {lane: slots[lane] for lane in lanes}, len(workers),
        {code: codes.count(code) for code in codes}, max((health.servers_out for health in healths), default=0),
    )  # fmt: skip


def _counts(session: Session, column: InstrumentedAttribute[str], values: tuple[str, ...]) -> dict[str, int]:
    found = session.execute(select(column, func.count()).where(column.in_(values)).group_by(column))
    return dict.fromkeys(values, 0) | dict(found.all())
