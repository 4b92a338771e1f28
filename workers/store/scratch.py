"""A process's own folder on local disk, for the renderer, which needs a path to open."""

import os
import shutil
import tempfile
import threading
import time
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from dataclasses import dataclass, field
from pathlib import Path

from filelock import FileLock, Timeout

from workers.store.files import Files, disk_errors

KEEP_SECONDS = 10  # a copy waits this long for the file's next page


@dataclass
class _Copy:
    fetching: threading.Lock = field(default_factory=threading.Lock)
    path: Path | None = None
    users: int = 0
    used_at: float = 0


class Scratch:
    def __init__(self, parent: Path, files: Files) -> None:
        self._files = files
        self._lock = threading.Lock()
        self._copies: dict[str, _Copy] = {}
        parent.mkdir(0o700, exist_ok=True)
        with FileLock(parent / "lock"):
            for left in filter(Path.is_dir, parent.iterdir()):  # by processes that were killed
                with suppress(Timeout), FileLock(left / "lock", blocking=False):
                    shutil.rmtree(left, ignore_errors=True)
            self.folder = Path(tempfile.mkdtemp(dir=parent))
            self._in_use = FileLock(self.folder / "lock", thread_local=False)
            self._in_use.acquire()

    @contextmanager
    def temporary(self) -> Iterator[Path]:
        with disk_errors():
            folder = Path(tempfile.mkdtemp(dir=self.folder))
        try:
            yield folder
        finally:
            shutil.rmtree(folder, ignore_errors=True)

    @contextmanager
    def local(self, key: str) -> Iterator[Path]:
        """A stored file's path. A remote one is fetched once for all who want it at about the same time."""
        if path := self._files.path(key):
            yield path
            return
        with self._lock:
            copy = self._copies.setdefault(key, _Copy())
            copy.users += 1
        try:
            with copy.fetching:
                copy.path = copy.path or self._fetch(key)
            yield copy.path
        finally:
            with self._lock:
                copy.users -= 1
                copy.used_at = time.monotonic()
            timer = threading.Timer(KEEP_SECONDS, self._drop, [key, copy.used_at])
            timer.daemon = True
            timer.start()

    def close(self) -> None:
        shutil.rmtree(self.folder, ignore_errors=True)
        self._in_use.release()

    def _fetch(self, key: str) -> Path:
        with self._files.open(key) as stored, disk_errors():
            descriptor, name = tempfile.mkstemp(dir=self.folder)
            try:
                with os.fdopen(descriptor, "wb") as file:
                    shutil.copyfileobj(stored, file)
            except OSError:
                Path(name).unlink()
                raise
        return Path(name)

    def _drop(self, key: str, used_at: float) -> None:
        with self._lock:
            copy = self._copies.get(key)
            if copy and not copy.users and copy.used_at == used_at:
                del self._copies[key]
                if copy.path:
                    copy.path.unlink(missing_ok=True)
