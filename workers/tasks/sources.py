"""What a job's schema is filled from beside its pages. Each is kept, since a correction fills the schema again."""

import io
from typing import Any

from layout.extraction.examples.lessons import shortlist
from layout.extraction.examples.model import Example, schema_key
from layout.result import Extraction, Result
from workers.extraction.model_reading import read_by_model
from workers.extraction.refilling import reading_line, stored_reading
from workers.jobs import examples, names, passwords
from workers.jobs.stored_files import local_source
from workers.queue.leases import Lease
from workers.render import jobs
from workers.render.processes import Renderers
from workers.render.source import unit_of
from workers.store.files import read_if_there
from workers.store.tables import JobRow


class JobSources:
    def __init__(self, lease: Lease, job: JobRow, renderers: Renderers) -> None:
        self._store, self._stop, self._job, self._renderers = lease.store, lease.stop, job, renderers
        self._signatures: dict[str, dict[str, bytes]] = {}  # by a schema's key, and then by an example's id
        self._used: set[str] = set()

    def attachment(self) -> bytes | None:
        """Returns the file's XML invoice, which a correction needs when the password is long forgotten."""
        store, job = self._store, self._job
        if unit_of(job.kind) != "pt":
            return None
        password, renderers = passwords.options_of(store.files, job).password, self._renderers.for_owner(job.owner)
        with local_source(store, job, password) as source:
            xml = renderers.run(jobs.attached_invoice, source, stop=self._stop)
        if xml:
            store.files.put(names.attachment(job.id), io.BytesIO(xml))
        return xml

    def model_reading(self, document: Result, name: str) -> Extraction | None:
        """Returns a model's values for one document, if a model is to be asked."""
        store, key = self._store, names.model_reading(self._job.id, self._job.run)
        if not store.settings.has_model_for_builtin(self._job.options["mode"]):
            return None
        lines = read_if_there(store.files, key) or b""
        if stored := stored_reading(lines, document):  # by an earlier try of this task
            return stored
        if reading := read_by_model(document, name, store.settings, self._stop):
            store.files.put(key, io.BytesIO(lines + reading_line(reading, document)))
        return reading

    def examples(self, document: Result, schema: dict[str, Any] | str) -> list[Example]:
        """Returns the owner's examples that may have a document's layout."""
        store, job = self._store, self._job
        if (key := schema_key(schema)) not in self._signatures:
            with store.database.read() as session:
                self._signatures[key] = examples.signatures(session, job.owner, key)
        every = list(self._signatures[key])
        if not (ids := [every[n] for n in shortlist(document, list(self._signatures[key].values()))]):
            return []
        if not self._used.issuperset(ids):
            self._used.update(ids)
            store.files.put(names.examples(job.id, job.run), io.BytesIO(" ".join(self._used).encode()))
        with store.database.read() as session:
            return examples.load(session, ids)
