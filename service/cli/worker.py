"""`whiteout worker`: Celery workers for a service that has a broker."""

import logging
import time
from typing import Any, NoReturn

from layout.errors import BadOption, Unavailable
from workers.config.service_settings import ServiceSettings
from workers.config.settings import load
from workers.engines.choose import check_installed
from workers.monitoring.logs import log_as_json
from workers.store.store import Store, open_store
from workers.tasks.process import work

log = logging.getLogger(__name__)

START_SECONDS = 15  # for a database that starts at the same time as we do


def worker(flags: dict[str, Any]) -> NoReturn:
    settings = load(ServiceSettings, flags)
    if not settings.names_a_model and settings.mode != "native":
        needs = "WHITEOUT_VLM_URL (a model server's URL, or the word embedded), or else WHITEOUT_MODE=native"
        raise BadOption("no_model", f"A worker needs {needs}.")
    if not settings.broker_url:
        advice = "With no broker, whiteout serve runs the workers itself."
        raise BadOption("no_broker", f"A worker needs WHITEOUT_BROKER_URL, the same as its service's. {advice}")
    if settings.is_embedded and settings.names_a_model:
        check_installed()
    log_as_json(settings.log_level)
    work(patiently_open(settings))


def patiently_open(settings: ServiceSettings) -> Store:
    deadline = time.monotonic() + START_SECONDS
    while True:
        try:
            return open_store(settings)
        except Unavailable as error:
            if error.code != "database_unavailable" or time.monotonic() > deadline:
                raise
            log.warning("waiting for the database: %s", error)
            time.sleep(2)
