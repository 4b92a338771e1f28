"""A file that holds some disk space back, since SQLite needs room to write even in order to delete a job."""

import os
import shutil
from contextlib import suppress
from pathlib import Path

from layout.errors import Unavailable
from workers.store.files import check_room

RESERVE_BYTES, RESERVE_SHARE = 8 << 20, 1 / 32  # the smaller of these


class Reserve:
    def __init__(self, database_file: Path | None) -> None:
        """A database that is not a file on this machine has no reserve."""
        self._path = Path(f"{database_file}.reserve") if database_file else None

    def keep(self) -> None:
        """Makes the file, unless it is there or the disk is nearly full."""
        with suppress(OSError, Unavailable):
            if self._path and not self._path.exists():
                size = min(RESERVE_BYTES, int(RESERVE_SHARE * shutil.disk_usage(self._path.parent).total))
                check_room(self._path.parent, size)
                self._path.write_bytes(os.urandom(size))  # a disk may compress zeros

    def release(self) -> None:
        if self._path:
            self._path.unlink(missing_ok=True)
