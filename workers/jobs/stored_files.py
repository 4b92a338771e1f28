"""A job's file in storage. One that had to be converted has its copy beside it, so that no worker converts it again."""

from collections.abc import Iterator
from contextlib import contextmanager

from workers.config.options import Options
from workers.jobs import finding, names
from workers.pipeline.opening import OpenedFile, measure, open_file
from workers.render.processes import Renderers
from workers.render.source import COPY, SourceFile, source_of
from workers.store.files import disk_errors
from workers.store.store import Store
from workers.store.tables import JobRow


def open_stored(store: Store, renderers: Renderers, job: JobRow, options: Options) -> OpenedFile:
    """Opens a job's file, and stores its copy if one is made. Raises `RefusedFile`."""
    if job.kind:
        with local_source(store, job, options.password) as source:
            return measure(source, options, store.settings, renderers)
    with store.scratch.local(names.source(job.id)) as path, store.scratch.temporary() as folder:
        opened = open_file(path, options, store.settings, renderers, folder)
        if opened.source.original:
            with store.database.read() as session:
                finding.job(session, job.owner, job.id)  # nothing is stored for a job that was deleted meanwhile
            store_copy(store, job.id, opened.source)
    return opened


def store_copy(store: Store, job_id: str, source: SourceFile) -> None:
    if source.original:
        with disk_errors(), source.path.open("rb") as file:
            store.files.put(names.converted(job_id), file)


@contextmanager
def local_source(store: Store, job: JobRow, password: str | None) -> Iterator[SourceFile]:
    """Gives the file from which the pages of an opened job are drawn."""
    is_copy = job.kind and job.kind.endswith(COPY)
    with store.scratch.local(names.converted(job.id) if is_copy else names.source(job.id)) as path:
        yield source_of(path, job.kind, job.sha256, password)
