"""`whiteout serve`: the API, and with no broker a worker beside it."""

import logging
import signal
import socket
import tempfile
from collections.abc import Callable
from contextlib import ExitStack, closing, suppress
from typing import Any

import uvicorn
from filelock import FileLock, Timeout

from layout.errors import BadOption, WhiteoutError
from service.api.app import create_app
from service.api.connections import protocol_with_deadlines
from service.api.context import Parts
from service.api.origins import is_loopback
from service.cli.settings import Listening
from service.cli.worker import patiently_open
from workers.config.service_settings import ServiceSettings
from workers.config.settings import load
from workers.config.variables import given_variables
from workers.engines.choose import EMBEDDED_MODEL, check_installed, has_model, is_model_asked_for
from workers.monitoring.logs import log_as_json
from workers.render.processes import Renderers
from workers.tasks.process import EmbeddedWorker

log = logging.getLogger(__name__)

OPEN_SECONDS = 60  # for an upload to give up its page count, at most
GRACE_SECONDS = 20  # for requests in flight when the service stops
KEEP_ALIVE_SECONDS = 75  # longer than a client or a balancer keeps an idle connection, so that theirs closes first


class _Server(uvicorn.Server):
    def __init__(self, config: uvicorn.Config, on_stop: list[Callable[[], None]]) -> None:
        super().__init__(config)
        self._on_stop = on_stop

    async def shutdown(self, sockets: list[socket.socket] | None = None) -> None:
        for callback in self._on_stop:
            callback()
        await super().shutdown(sockets)


def serve(flags: dict[str, Any]) -> int:
    settings, address = load(ServiceSettings, flags), load(Listening, flags)
    host, port = address.host, address.port
    if not settings.api_keys:
        _check_may_be_keyless(settings, host)
    if not settings.broker_url and settings.is_embedded and has_model(settings):
        check_installed()
    log_as_json(settings.log_level)
    with ExitStack() as stack:
        listener = stack.enter_context(_listen(host, port))
        store = stack.enter_context(closing(patiently_open(settings)))
        tempfile.tempdir = str(store.scratch.folder)  # uploads in flight belong on the data's disk
        _allow_many_files()
        openers = stack.enter_context(closing(Renderers(2, min(OPEN_SECONDS, settings.render_seconds))))
        parts = Parts(store, openers, stack.enter_context(closing(Renderers(2, settings.render_seconds))))
        config = uvicorn.Config(
            create_app(parts), log_config=None, access_log=False, lifespan="off", server_header=False,
            timeout_graceful_shutdown=GRACE_SECONDS, timeout_keep_alive=KEEP_ALIVE_SECONDS,
            http=protocol_with_deadlines(settings.upload_stall_seconds),
        )  # fmt: skip
        worker = None if settings.broker_url else _embedded_worker(settings, stack)
        log.info("serving at http://%s:%d", f"[{host}]" if ":" in host else host, listener.getsockname()[1])
        for number in (signal.SIGINT, signal.SIGTERM):
            signal.signal(number, lambda *_: None)  # uvicorn takes them over, and raises them again when it is done
        _Server(config, [parts.closing.set, *([worker.drain] if worker else [])]).run([listener])
        if worker:
            signal.signal(signal.SIGTERM, lambda *_: worker.hurry())
    return 0


def _check_may_be_keyless(settings: ServiceSettings, host: str) -> None:
    """Refuses to start with no keys where others could reach the service, or where its operator meant to set some."""
    given = {name for name, _ in given_variables()}
    if "api_keys" in given:
        cause, otherwise = "WHITEOUT_API_KEYS is empty", "unset it"
    elif "api_key" in given:
        cause, otherwise = "WHITEOUT_API_KEY is for whiteout submit, and gives a service no key", "unset that"
    elif settings.public_url:
        cause, otherwise = "WHITEOUT_PUBLIC_URL is set, and there are no keys", "unset the URL"
    elif not is_loopback(host):
        cause, otherwise = f"--host is {host}, and there are no keys", "leave --host at 127.0.0.1"
    else:
        return
    advice = f"Set WHITEOUT_API_KEYS to owner:key pairs, or {otherwise} to serve this machine alone."
    raise BadOption("keys_needed", f"{cause}, so anyone who reached it could read your documents. {advice}")


def _embedded_worker(settings: ServiceSettings, stack: ExitStack) -> EmbeddedWorker:
    try:
        stack.enter_context(FileLock(settings.data_dir / "serve.lock", timeout=2))
    except Timeout:
        advice = "Stop it, or choose another with --data-dir."
        raise WhiteoutError("data_dir_in_use", f"Another service is using {settings.data_dir}. {advice}") from None
    model = f"the embedded model, {settings.model or EMBEDDED_MODEL}" if settings.is_embedded else "a model server"
    if not is_model_asked_for(settings):
        model = f"no model, in native mode{f', unless a job asks for {model}' * has_model(settings)}"
    log.info("reading with %s, and keeping data in %s", model, settings.data_dir)
    worker = EmbeddedWorker(settings)
    stack.callback(worker.join)
    stack.callback(worker.drain)
    return worker


def _listen(host: str, port: int) -> socket.socket:
    try:
        listener = socket.create_server((host, port), family=socket.AF_INET6 if ":" in host else socket.AF_INET)
    except OSError as error:
        cause = (error.strerror or str(error)).partition(" (")[0]
        raise WhiteoutError("cannot_listen", f"Cannot listen on {host} port {port}: {cause}. Try --port.") from None
    listener.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)  # or each answer waits 40 ms for an ACK
    return listener


def _allow_many_files() -> None:
    """Each large file of a batch is open while the request lasts."""
    with suppress(ImportError, ValueError, OSError):
        import resource

        soft, hard = resource.getrlimit(resource.RLIMIT_NOFILE)
        resource.setrlimit(resource.RLIMIT_NOFILE, (max(soft, min(8192, hard) if hard > 0 else 8192), hard))
