"""Which workers are alive, how many tasks each takes at once, and whether each has a model."""

from collections import Counter
from collections.abc import Mapping
from dataclasses import dataclass

from sqlalchemy import delete, select
from sqlalchemy.orm import Session

from workers.queue import Lane, change
from workers.store.database import Now, now
from workers.store.tables import Task, WorkerRow

SILENT_SECONDS = 15  # after which a worker's slots are no longer filled
FORGOTTEN_SECONDS = 3600


@dataclass(frozen=True)
class Health:
    """Of a worker's model. It is stored as the problem's code, and then ` out=N` if any servers are out."""

    problem: str | None
    servers_out: int = 0

    def encoded(self) -> str | None:
        return f"{self.problem or ''} out={self.servers_out}" if self.servers_out else self.problem


def health(worker: WorkerRow) -> Health:
    problem, _, out = (worker.model_problem or "").partition(" out=")
    return Health(problem or None, int(out or 0))


def outage(workers: list[WorkerRow]) -> str | None:
    """Why no worker reads pages with a model, if none does."""
    problems = [health(worker).problem for worker in workers]
    if not all(problems):
        return None
    return min(filter(None, problems), key=lambda code: code == "no_model", default="no_workers")


def check_in(session: Session, worker_id: str, slots: Mapping[Lane, int], model_problem: str | None) -> None:
    session.merge(WorkerRow(id=worker_id, seen_at=now(session), slots=dict(slots), model_problem=model_problem))


def check_out(session: Session, worker_id: str, losses: int = 0) -> None:
    """Whatever it still holds is free at once."""
    held = select(Task.id).where(Task.state == "held", Task.token.startswith(f"{worker_id}/"))
    change(session, held, state="ready", token=None, due_at=Now(), losses=Task.losses + losses)
    session.execute(
        delete(WorkerRow).where((WorkerRow.id == worker_id) | (WorkerRow.seen_at < Now() - FORGOTTEN_SECONDS))
    )


def alive(session: Session) -> list[WorkerRow]:
    return list(session.scalars(select(WorkerRow).where(WorkerRow.seen_at > Now() - SILENT_SECONDS)))


def slots(workers: list[WorkerRow]) -> Counter[str]:
    return sum((Counter(worker.slots) for worker in workers), Counter())
