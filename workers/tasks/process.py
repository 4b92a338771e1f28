"""A worker as a process: on its own, or as the child that makes `whiteout serve` a complete service."""

import hashlib
import logging
import multiprocessing
import os
import signal
import socket
import threading
from multiprocessing.process import BaseProcess
from typing import NoReturn

from layout.errors import WhiteoutError
from workers.allocation import collect_seldom
from workers.config.service_settings import ServiceSettings
from workers.monitoring.logs import log_as_json
from workers.store.store import Store, open_store

log = logging.getLogger(__name__)

RESTART_SECONDS = 1


def work(store: Store, worker_id: str | None = None, is_child: bool = False) -> NoReturn:
    """SIGTERM or Ctrl-C drains. A second one hands the tasks back unfinished."""
    from workers.tasks.worker import Worker

    drain, hurry = threading.Event(), threading.Event()

    def on_signal(number: int, _: object) -> None:
        # A child may get SIGTERM twice for one stop: from its parent, and with its whole group.
        (hurry if drain.is_set() and (number == signal.SIGINT or not is_child) else drain).set()

    signal.signal(signal.SIGTERM, on_signal)
    signal.signal(signal.SIGINT, on_signal)
    drained = Worker(store, worker_id).run(drain, hurry)
    store.close()
    os._exit(0 if drained else 1)  # a normal exit would wait for threads that are stuck in a model or a socket


class EmbeddedWorker:
    """In a process of its own, so that reading never slows the API, and a crash of it is only a restart."""

    def __init__(self, settings: ServiceSettings) -> None:
        self._settings = settings
        self._lock, self._stopping = threading.Lock(), threading.Event()
        self._child = self._start()
        self._watcher = threading.Thread(target=self._watch, daemon=True)
        self._watcher.start()

    def drain(self) -> None:
        with self._lock:
            self._stopping.set()
            self._child.terminate()

    def hurry(self) -> None:
        if self._stopping.is_set() and self._child.pid and self._child.is_alive():
            os.kill(self._child.pid, signal.SIGINT)

    def join(self) -> None:
        self._watcher.join()

    def _start(self) -> BaseProcess:
        child = multiprocessing.get_context("spawn").Process(target=_child, args=(self._settings,))
        child.start()
        return child

    def _watch(self) -> None:
        while True:
            self._child.join()
            if self._stopping.wait(RESTART_SECONDS):
                return
            log.error("the worker died, and is started again", extra={"exit_status": self._child.exitcode})
            with self._lock:
                self._child = self._child if self._stopping.is_set() else self._start()


def _child(settings: ServiceSettings) -> None:
    collect_seldom()
    log_as_json(settings.log_level)
    threading.Thread(target=_die_with_parent, daemon=True).start()
    # The id outlives the process, so that the next one takes its tasks back without waiting for their leases.
    place = hashlib.sha256(os.fsencode(f"{socket.gethostname()}:{settings.data_dir}")).hexdigest()[:12]
    try:
        work(open_store(settings), f"embedded-{place}", is_child=True)
    except WhiteoutError as error:
        log.error("the worker cannot start: %s", error)
    except KeyboardInterrupt:
        pass


def _die_with_parent() -> None:
    if parent := multiprocessing.parent_process():
        parent.join()
        os._exit(1)
