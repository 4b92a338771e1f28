"""The user's cache folder, which holds converted networks. A file there is used only if it is as we wrote it."""

import errno
import os
import stat
import zlib
from contextlib import suppress
from pathlib import Path

from platformdirs import user_cache_path

PRIVATE = 0o700
BLOCK_BYTES = 1 << 20


def cache_folder() -> Path:
    """Returns the folder, after making it private. Raises `OSError` if that cannot be done."""
    folder = user_cache_path("whiteout")
    folder.mkdir(PRIVATE, parents=True, exist_ok=True)
    with suppress(OSError):  # a read-only folder is safe as it is
        folder.chmod(PRIVATE)
    _check_trusted(folder)
    return folder


def checksum(path: Path) -> str:
    """Returns a cached file's CRC-32. Raises `OSError` if it is missing, or if another user could have written it."""
    _check_trusted(path)
    crc = 0
    with path.open("rb") as file:
        while block := file.read(BLOCK_BYTES):
            crc = zlib.crc32(block, crc)
    return f"{crc:08x}"


def seal(path: Path) -> str:
    """Makes a newly written file private, whatever the umask, and returns its checksum."""
    path.chmod(stat.S_IRUSR | stat.S_IWUSR)
    return checksum(path)


def _check_trusted(path: Path) -> None:
    status = path.stat()
    if os.name == "posix" and (status.st_uid != os.geteuid() or status.st_mode & (stat.S_IWGRP | stat.S_IWOTH)):
        raise PermissionError(errno.EACCES, "another user can write to it", str(path))
