"""The queue of tasks, which lives in the database. The broker only tells a worker that one is there for it.

later ──due──> ready ──dispatched──> sent ──claimed──> held ──> deleted, with its outcome
                 ^────────────────────┴──lease ran out───┘
"""

from collections.abc import Collection, Sequence
from typing import Any, Literal

from sqlalchemy import ColumnElement, Select, delete, func, insert, select, update
from sqlalchemy.orm import Session

from layout.errors import Cancelled
from workers.store.database import Now, now
from workers.store.tables import Task

Kind = Literal[
    "fetch", "open", "page", "native", "finish", "extract", "extract_native", "erase", "purge", "vacuum", "deliver"
]
Lane = Literal["pages", "native", "fetches", "files", "webhooks"]
LANES: dict[Kind, Lane] = {
    "fetch": "fetches",
    "open": "files",
    "page": "pages",
    "native": "native",
    "finish": "files",
    "extract": "pages",
    "extract_native": "native",  # the lane for pages is shut where there is no model to read them
    "erase": "files",
    "purge": "files",
    "vacuum": "files",
    "deliver": "webhooks",
}
ENDINGS = ("finish", "extract", "extract_native")  # a job's last task, which goes before all others
IN_FLIGHT = ("sent", "held")

Work = tuple[str | None, str]  # a job's id, and the target


def add(session: Session, kind: Kind, owner: str, flow: str, work: Sequence[Work], delay: float = 0) -> None:
    """Each task takes its flow's next turn. A new flow starts at the turn now being served, and not at the back."""
    if not work:
        return
    lane = LANES[kind]
    last = session.scalar(select(func.max(Task.turn)).where(Task.flow == flow, Task.lane == lane))
    first = 0 if kind in ENDINGS else max(_turn_served(session, lane, owner), last or 0) + 1
    state, due_at = "later" if delay else "ready", now(session) + delay
    shared = {"kind": kind, "lane": lane, "owner": owner, "flow": flow, "state": state, "due_at": due_at}
    rows = [{"job_id": job, "target": target, "turn": turn, **shared} for turn, (job, target) in enumerate(work, first)]
    session.execute(insert(Task), rows)


def add_erasures(session: Session, prefixes: Sequence[str], delay: float = 0) -> None:
    add(session, "erase", "", "erasures", [(None, prefix) for prefix in prefixes], delay)


def drop(session: Session, *which: ColumnElement[bool]) -> None:
    """Whoever holds one of them notices, and stops."""
    session.execute(delete(Task).where(*which), execution_options={"synchronize_session": False})


def claim(session: Session, task_id: int, token: str, seconds: float) -> Task | None:
    """Nothing, if the message is stale or a double."""
    held = {"state": "held", "token": token, "due_at": Now() + seconds}
    return session.scalar(update(Task).where(Task.id == task_id, Task.state == "sent").values(held).returning(Task))


def renew(session: Session, tokens: Collection[str], seconds: float) -> None:
    change(session, select(Task.id).where(Task.state == "held", Task.token.in_(tokens)), due_at=Now() + seconds)


def still_held(session: Session, tokens: Collection[str]) -> set[str | None]:
    return set(session.scalars(select(Task.token).where(Task.state == "held", Task.token.in_(tokens))))


def complete(session: Session, task: Task) -> None:
    """Raises `Cancelled` if the task is no longer ours, so that its outcome is stored once and only once."""
    if not session.scalar(delete(Task).where(Task.id == task.id, Task.token == task.token).returning(Task.id)):
        raise taken_away()


def postpone(session: Session, task: Task, delay: float, losses: int = 0, failures: int = 0) -> None:
    """Give a held task back. It keeps its turn."""
    counts = {"losses": task.losses + losses, "failures": task.failures + failures}
    back = update(Task).values(state="later", token=None, due_at=Now() + delay, **counts)
    if not session.scalar(back.where(Task.id == task.id, Task.token == task.token).returning(Task.id)):
        raise taken_away()


def wake(session: Session, *which: ColumnElement[bool]) -> None:
    """Makes postponed tasks due now."""
    woken = update(Task).where(Task.state == "later", *which).values(due_at=Now())
    session.execute(woken, execution_options={"synchronize_session": False})


def change(session: Session, chosen: Select[Any], **values: Any) -> list[Task]:
    """Update tasks, but for those that are locked. Waiting for them could deadlock with a cancel."""
    if not (ids := list(session.scalars(chosen.with_for_update(skip_locked=True)))):
        return []
    return list(session.scalars(update(Task).where(Task.id.in_(ids)).values(values).returning(Task)))


def taken_away() -> Cancelled:
    return Cancelled("cancelled", "The task was cancelled, or given to another worker.")


def _turn_served(session: Session, lane: Lane, owner: str) -> int:
    ours = Task.lane == lane, Task.owner == owner, Task.kind.not_in(ENDINGS)
    running = session.scalar(select(func.max(Task.turn)).where(Task.state.in_(IN_FLIGHT), *ours))
    waiting = session.scalar(select(Task.turn).where(Task.state == "ready", *ours).order_by(Task.turn).limit(1))
    return max(running or 0, (waiting or 1) - 1)
