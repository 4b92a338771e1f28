"""One worker process: a Celery lane for each kind of work, and the chores that keep them fed."""

import logging
import os
import secrets
import socket
import threading
import time
from collections.abc import Callable
from contextlib import suppress
from functools import partial

from sqlalchemy import select

from layout.errors import Unavailable
from workers.engines.choose import cores
from workers.jobs.stopping import EXPIRED_AT_ONCE, expire
from workers.queue import Lane, heartbeats
from workers.queue.broker import Broker
from workers.queue.dispatch import KEPT_FREE
from workers.queue.dispatcher import Dispatcher
from workers.queue.leases import Leases
from workers.render.processes import Renderers
from workers.store.store import Store
from workers.store.tables import Task
from workers.tasks.model import Model
from workers.tasks.runner import Runner

log = logging.getLogger(__name__)

FETCH_SLOTS, FILE_SLOTS, WEBHOOK_SLOTS = 8, 4, 32
TICK_SECONDS = 0.2  # how soon new work and cancels are noticed
CHECK_IN_SECONDS, MODEL_SECONDS, TIDY_SECONDS = 3, 3, 10
QUIET_SECONDS, LAST_SECONDS = 0.6, 10  # after its pages, a draining worker sends their results and webhooks


class Worker:
    def __init__(self, store: Store, worker_id: str | None = None) -> None:
        settings = store.settings
        self._store, self._id = store, worker_id or f"{socket.gethostname()}-{os.getpid()}-{secrets.token_hex(3)}"
        self._leases, self._model = Leases(store, self._id), Model(settings)
        self._slots: dict[Lane, int] = {
            "pages": self._model.slots.pages, "native": cores() + KEPT_FREE, "fetches": FETCH_SLOTS,
            "files": FILE_SLOTS, "webhooks": WEBHOOK_SLOTS,
        }  # fmt: skip
        self._closed: set[Lane] = set()
        renderers = Renderers(cores(), settings.render_seconds)
        self._runner = Runner(self._leases, self._model, renderers, Renderers(2, settings.render_seconds))
        self._broker = Broker(settings.broker_url, store.installation)
        self._wake, self._ended = threading.Event(), threading.Event()
        self._checked_in: tuple[float, object] = (0, None)

    def run(self, drain: threading.Event, hurry: threading.Event) -> bool:
        """Work until `drain` is set, or a lane dies, which gives False. `hurry` cuts the draining short."""
        with self._store.database.write() as session:
            heartbeats.check_out(session, self._id, losses=1)  # what an earlier life under this id held
        lanes = [
            self._broker.consume(lane, slots, self._run, partial(self._takes, lane))
            for lane, slots in self._slots.items()
        ]
        keeper = self._every(TICK_SECONDS, self._keep)
        self._every(TICK_SECONDS, Dispatcher(self._store, self._broker).tick, self._wake)
        self._every(MODEL_SECONDS, partial(self._model.watch, self._are_pages_waiting))
        self._every(TIDY_SECONDS, self._tidy)
        log.info("worker started", extra={"worker": self._id, "slots": self._slots})
        while not drain.is_set() and all(lane.is_alive() for lane in lanes):
            time.sleep(TICK_SECONDS)  # not `drain.wait`, whose lock a signal handler may need
        self._drain(hurry)
        self._ended.set()
        keeper.join(CHECK_IN_SECONDS)
        self._close(lanes)
        return drain.is_set()

    def _takes(self, lane: Lane) -> bool:
        return lane not in self._closed and not (lane == "pages" and self._model.problem)

    def _are_pages_waiting(self) -> bool:
        with self._store.database.read() as session:
            return bool(session.scalar(select(Task.id).where(Task.kind == "page").limit(1)))

    def _run(self, task_id: int) -> None:
        try:
            self._runner.run(task_id)
        except Exception:  # Celery would log its message, which may quote the document
            log.exception("a task could not be put back")
        self._wake.set()

    def _keep(self) -> None:
        self._leases.stop_those_taken_away()
        slots = {lane: count for lane, count in self._slots.items() if self._takes(lane)}
        (at, told), news = self._checked_in, (slots, self._model.report)
        if news != told or time.monotonic() - at > min(CHECK_IN_SECONDS, self._store.settings.lease_seconds / 5):
            with self._store.database.write() as session:
                self._leases.renew(session)
                heartbeats.check_in(session, self._id, *news)
            self._checked_in = time.monotonic(), news
            with suppress(OSError):
                (self._store.scratch.folder / "alive").touch()  # for a container's health check

    def _tidy(self) -> None:
        self._store.database.reserve.keep()
        while (days := self._store.settings.retention_days) and expire(self._store, days) >= EXPIRED_AT_ONCE:
            pass

    def _every(
        self, seconds: float, chore: Callable[[], object], wake: threading.Event | None = None
    ) -> threading.Thread:
        def repeat() -> None:
            told_at = float("-inf")
            while not self._ended.is_set():
                try:
                    chore()
                except Exception as error:
                    if time.monotonic() - told_at > TIDY_SECONDS:
                        known, told_at = isinstance(error, Unavailable), time.monotonic()
                        log.warning("%s", error if known else "a chore failed", exc_info=not known)
                if (wake or self._ended).wait(seconds) and wake:
                    wake.clear()

        thread = threading.Thread(target=repeat, daemon=True)
        thread.start()
        return thread

    def _drain(self, hurry: threading.Event) -> None:
        log.info("draining", extra={"tasks": len(list(self._leases))})
        self._closed.update(("pages", "native", "fetches"))
        deadline = time.monotonic() + self._store.settings.drain_seconds
        self._until_quiet({"pages", "native"}, TICK_SECONDS, deadline, hurry)
        self._until_quiet({"files", "webhooks"}, QUIET_SECONDS, min(deadline, time.monotonic() + LAST_SECONDS), hurry)
        self._closed.update(self._slots)
        self._until_quiet({"files", "webhooks"}, TICK_SECONDS, deadline, hurry)

    def _until_quiet(self, lanes: set[Lane], seconds: float, deadline: float, hurry: threading.Event) -> None:
        busy_at = time.monotonic()
        while time.monotonic() < min(deadline, busy_at + seconds) and not hurry.is_set():
            time.sleep(0.02)
            if any(lease.task.lane in lanes for lease in self._leases):
                busy_at = time.monotonic()

    def _close(self, lanes: list[threading.Thread]) -> None:
        """What is still running is stopped, and is free for another worker at once."""
        for lease in self._leases:
            lease.stop.set()
        with suppress(Unavailable), self._store.database.write() as session:
            heartbeats.check_out(session, self._id)
        self._runner.renderers.close()
        self._runner.openers.close()
        self._broker.close()
        for lane in lanes:
            lane.join(1)
        log.info("worker stopped")
