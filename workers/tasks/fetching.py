"""The task that fetches a job's file from its address."""

import logging
from pathlib import Path

from sqlalchemy.orm import Session

from layout.errors import BadOption, RefusedFile
from workers import queue
from workers.config.service_settings import ServiceSettings
from workers.fetching import guard, web
from workers.fetching.address import Address, S3Address, address_of
from workers.fetching.transfer import FetchInterrupted, Transfer
from workers.jobs import finding, lifecycle, names
from workers.problems import problem_of
from workers.queue.leases import Lease
from workers.render.source import identify
from workers.store.files import disk_errors, read
from workers.tasks.files import give_up, job_of

log = logging.getLogger(__name__)


def fetch_file(lease: Lease) -> None:
    store, settings, job = lease.store, lease.store.settings, job_of(lease)
    address = address_of(read(store.files, names.address(job.id)).decode())
    store.files.check_room(0)
    with store.scratch.temporary() as folder:
        transfer = Transfer(folder / "file", settings.upload_bytes, settings.fetch_seconds, lease.stop)
        try:
            name = _fetch(address, transfer, settings)
            sha256 = identify(transfer.path).sha256  # a login page is not kept, so that a retry fetches again
        except (RefusedFile, BadOption) as error:
            return _failed(lease, error)
        lease.persist(lambda: _store(lease, job.id, transfer.path))

    def change(session: Session) -> None:
        locked = finding.job_to_change(session, job.owner, job.id)
        queue.complete(session, lease.task)
        lifecycle.fetched(session, locked, name, sha256)

    lease.commit(change)
    return log.info("file fetched")


def _fetch(address: Address, transfer: Transfer, settings: ServiceSettings) -> str:
    if not isinstance(address, S3Address):
        return web.fetch(address, transfer, web.guarded(settings.fetch_allow))
    from workers.fetching import s3  # boto is slow to load

    guard.check_object(address, settings)
    return s3.fetch(address, transfer)


def _store(lease: Lease, job_id: str, path: Path) -> None:
    if lease.stop.is_set():
        raise queue.taken_away()
    with disk_errors(), path.open("rb") as file:
        lease.store.files.check_room(path.stat().st_size)
        lease.store.files.put(names.source(job_id), file)


def _failed(lease: Lease, error: RefusedFile | BadOption) -> None:
    if lease.stop.is_set():
        raise queue.taken_away()
    if isinstance(error, FetchInterrupted) and (wait := error.wait(lease.task.failures)) is not None:
        log.warning("a fetch will be tried again", extra={"code": error.code})
        lease.postpone(wait, failures=1)
    else:
        give_up(lease, problem_of(error))
