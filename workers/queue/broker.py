"""Celery, over Redis or within one process. A message is a task's id, and losing one costs only time."""

import threading
import time
from collections.abc import Callable, Iterable
from contextlib import suppress
from typing import Any

from celery import Celery, bootsteps
from celery.worker import state
from celery.worker.consumer import Consumer

from layout.errors import Unavailable
from workers.store.tables import Task

TASK = "whiteout.run"
IN_MEMORY = "memory://"
POLL_SECONDS = 0.1
SOCKET_SECONDS = 5
REDIS = {"socket_timeout": SOCKET_SECONDS, "socket_connect_timeout": SOCKET_SECONDS, "socket_keepalive": True}
CELERY = {
    "task_acks_late": True,
    "task_reject_on_worker_lost": True,
    "task_ignore_result": True,
    "task_publish_retry": False,  # the dispatcher tries again
    "worker_prefetch_multiplier": 1,
    "worker_enable_prefetch_count_reduction": False,
    "worker_enable_remote_control": False,
    "worker_cancel_long_running_tasks_on_connection_loss": False,
    "broker_connection_retry_on_startup": True,
    "broker_connection_max_retries": None,
    "broker_channel_error_retry": True,
}


class Broker:
    def __init__(self, url: str | None, installation: str) -> None:
        """With no `url`, messages stay in memory: the only worker both sends and takes them."""
        self._url = url or IN_MEMORY
        self._prefix = f"whiteout.{installation}."
        self._sender = self._app()
        self._line: Any = None

    def publish(self, tasks: Iterable[Task]) -> None:
        """From one thread only."""
        try:
            self._line = self._line or self._sender.connection_for_write().ensure_connection(max_retries=0)
            producer = self._sender.amqp.Producer(self._line)
            for task in tasks:
                self._sender.send_task(TASK, (task.id,), queue=self._prefix + task.lane, producer=producer)
        except Exception as error:  # each transport raises its own kinds
            with suppress(Exception):
                self._line.collect()
            self._line = None
            cause = str(error).partition("\n")[0].rstrip(".")
            raise Unavailable("broker_unavailable", f"The broker cannot be used ({cause}).") from None

    def consume(
        self, lane: str, slots: int, run: Callable[[int], None], is_open: Callable[[], bool]
    ) -> threading.Thread:
        """Start a Celery worker with threads of its own, so that no lane can starve another."""
        app = self._app()
        app.task(name=TASK, shared=False)(run)
        app.set_default()  # where a pool's threads look their task up; every lane has the same one
        worker = app.WorkController(
            hostname=f"{lane}@whiteout", queues=[self._prefix + lane], pool_cls="threads", concurrency=slots,
            consumer_cls=type("LaneConsumer", (_Consumer,), {"is_open": staticmethod(is_open)}),
            use_eventloop=False, without_mingle=True, without_gossip=True, without_heartbeat=True,
        )  # fmt: skip
        thread = threading.Thread(target=worker.start, name=lane, daemon=True)
        thread.start()
        return thread

    def close(self) -> None:
        state.should_stop = 0  # the exit status, for every consumer in this process

    def _app(self) -> Any:
        app = Celery("whiteout", set_as_current=False)
        # These two win over CELERY_BROKER_URL, which may be set for some other program.
        app.conf.update(CELERY, broker_read_url=self._url, broker_write_url=self._url)
        app.conf.broker_transport_options = {} if self._url == IN_MEMORY else REDIS | {"interval_max": 2}
        return app


class _Consumer(Consumer):  # type: ignore[misc]
    """Celery's own loop cannot be paused, and sleeps up to 2 s while its threads are all busy.

    That holds a thread to a task every 2 s: a third of this loop's pace on quick pages.
    """

    is_open: Callable[[], bool]

    def loop(self, _: Any, connection: Any, consumer: Any, blueprint: Any, hub: Any, qos: Any, *rest: Any) -> None:
        if connection.transport.polling_interval:
            connection.transport.polling_interval = POLL_SECONDS
        consumer.on_message = self.create_task_handler()
        consumer.consume()
        self.on_ready()
        while blueprint.state == bootsteps.RUN:
            state.maybe_shutdown()
            if qos.prev != qos.value:
                qos.update()
            self.perform_pending_operations()
            if self.is_open():
                with suppress(TimeoutError):
                    connection.drain_events(timeout=POLL_SECONDS)
            else:
                time.sleep(POLL_SECONDS)
