"""Bytes on their way to a file, under a limit of size and one of time."""

import gzip
import io
import math
import threading
import time
import zlib
from collections.abc import Iterator
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

from layout.errors import RefusedFile
from workers.config.service_settings import MB
from workers.store.files import disk_errors

CHUNK = 64 * 1024
SILENT_SECONDS = 30  # after which a connection is taken as broken
WAITS = (1, 5, 20)  # seconds between tries


class FetchFailed(RefusedFile):
    pass


class FetchInterrupted(FetchFailed):
    """The fetch failed, but another try may do better."""

    retry_after = 0.0

    def wait(self, failures: int) -> float | None:
        """Returns the seconds to wait before the next try, or None if there is to be none."""
        return max(WAITS[failures], self.retry_after) if failures < len(WAITS) else None


@dataclass(frozen=True)
class Transfer:
    """One try at saving a file, with its limits."""

    path: Path
    most_bytes: float = math.inf
    seconds: float = math.inf
    stop: threading.Event = field(default_factory=threading.Event)
    started_at: float = field(default_factory=time.monotonic)

    @property
    def deadline(self) -> float:
        return self.started_at + self.seconds

    def check_time(self) -> None:
        if self.stop.is_set() or time.monotonic() >= self.deadline:
            limit = f"WHITEOUT_FETCH_SECONDS ({self.seconds:g} s)"
            raise FetchFailed("fetch_timeout", f"The file did not arrive within {limit}.")

    def check_size(self, size: int) -> None:
        if size > self.most_bytes:
            limit = f"WHITEOUT_MAX_UPLOAD_MB ({self.most_bytes / MB:g} MB)"
            raise FetchFailed("too_large", f"The file is larger than {limit}.")

    def save(self, chunks: Iterator[bytes], encoding: str) -> None:
        with disk_errors(), self.path.open("wb") as file:
            for chunk in _decoded(self._timed(chunks), encoding.strip().lower()):
                self.check_size(file.tell() + len(chunk))
                file.write(chunk)

    def _timed(self, chunks: Iterator[bytes]) -> Iterator[bytes]:
        for chunk in chunks:
            self.check_time()
            yield chunk
        self.check_time()  # with no length declared, being hung up on looks like the end


def refusal(status: int, retry_after: float = 0) -> FetchFailed:
    advice = " A signed address may have expired." if status in (400, 401, 403) else ""
    detail = f"The file's server answered {status}.{advice}"
    if status < 500 and status not in (408, 425, 429):
        return FetchFailed("fetch_rejected", detail)
    error = FetchInterrupted("fetch_rejected", detail)
    error.retry_after = retry_after
    return error


def unreachable(cause: str) -> FetchInterrupted:
    return FetchInterrupted("fetch_unreachable", f"The file cannot be fetched ({cause}).")


def _decoded(chunks: Iterator[bytes], encoding: str) -> Iterator[bytes]:
    """Unpacks gzip a little at a time.

    httpx would unpack all that has come at once, which may be a thousand times as much.
    No encoding is asked for, but a bucket sends a file as it was stored. Any other is known by the file's bytes.
    """
    if encoding not in ("gzip", "x-gzip"):
        yield from chunks
        return
    try:
        with gzip.open(io.BufferedReader(_Stream(chunks))) as file:
            while chunk := file.read(CHUNK):
                yield chunk
    except (gzip.BadGzipFile, EOFError, zlib.error):
        raise unreachable("its gzip encoding is damaged or cut off") from None


class _Stream(io.RawIOBase):
    def __init__(self, chunks: Iterator[bytes]) -> None:
        self._chunks, self._left = filter(None, chunks), b""

    def readable(self) -> bool:
        return True

    def readinto(self, buffer: Any) -> int:
        held = self._left or next(self._chunks, b"")
        part, self._left = held[: len(buffer)], held[len(buffer) :]
        buffer[: len(part)] = part
        return len(part)
