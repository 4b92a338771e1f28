"""What an unfinished `whiteout submit` has sent, so that a rerun sends nothing twice."""

import hashlib
import json
import secrets
from contextlib import suppress
from pathlib import Path

from platformdirs import user_state_path


class Journal:
    """A line of JSON for each step, only ever added to. A line that a crash tore is passed over."""

    def __init__(self, folder: Path | None, run: object) -> None:
        """`run` is all that makes one run the same as another."""
        self._path = (folder or user_state_path("whiteout")) / f".whiteout-submit-{digest(run)[:16]}"
        self._path.parent.mkdir(parents=True, exist_ok=True)
        self._entries: dict[str, list[str]] = {}
        for line in self._path.read_bytes().splitlines() if self._path.exists() else []:
            with suppress(ValueError, TypeError):
                self._entries.update(json.loads(line))

    def job(self, file: str) -> tuple[str, str] | None:
        """The ids of the batch and the job that this file became."""
        ids = self._entries.get(file)
        return (ids[0], ids[1]) if ids else None

    def key(self, files: list[str]) -> str:
        """An idempotency key, on record before it is used: a rerun then gets the answer that this run missed."""
        name = f"key {digest(files)}"
        if not self._entries.get(name):
            self._add({name: [secrets.token_hex(16)]})
        return self._entries[name][0]

    def sent(self, files: list[str], batch_id: str, job_ids: list[str]) -> None:
        jobs = {file: [batch_id, job_id] for file, job_id in zip(files, job_ids, strict=False)}
        self._add(jobs | {f"key {digest(files)}": []})

    def forget(self, files: list[str]) -> None:
        self._add({file: [] for file in files} | {f"key {digest(files)}": []})

    def remove(self) -> None:
        self._path.unlink(missing_ok=True)

    def _add(self, entries: dict[str, list[str]]) -> None:
        self._entries.update(entries)
        with self._path.open("a", encoding="utf-8") as file:
            file.write(f"\n{json.dumps(entries)}")


def digest(value: object) -> str:
    return hashlib.sha256(json.dumps(value, sort_keys=True).encode()).hexdigest()
