"""The files of a batch: those that were sent, with each zip replaced by what it holds."""

import shutil
import zipfile
import zlib
from collections.abc import Iterable
from dataclasses import dataclass
from pathlib import Path
from typing import IO, Any, cast

from layout.errors import RefusedFile, TooLarge
from workers.config.service_settings import MB
from workers.jobs.zip_names import is_litter, names_of
from workers.store.files import disk_errors

MOST_FILES = 10_000
MOST_ENTRIES = 4 * MOST_FILES  # with folders and litter: macOS adds a twin for each file
LISTING_BYTES = 6 * MB  # of the zips' own lists of entries, which are held in memory at 10 times their size
DOCUMENT_MARKS = {"[Content_Types].xml", "mimetype"}  # Office and OpenDocument files are zips too
ZIP_MARKS, ENTRY_MARK = (b"PK\3\4", b"PK\5\6", b"PK\7\x08", b"PK00"), b"PK\1\2"
ENCRYPTED = 0x1
_DAMAGE = (zipfile.BadZipFile, zlib.error, EOFError, NotImplementedError, ValueError, OverflowError)


@dataclass(frozen=True)
class Upload:
    name: str
    content: IO[bytes]

    @property
    def size(self) -> int:
        return self.content.seek(0, 2)

    def save(self, path: Path) -> None:
        self.content.seek(0)
        with disk_errors(), path.open("wb") as file:
            shutil.copyfileobj(self.content, file)


@dataclass(frozen=True)
class ZipEntry:
    name: str
    archive: zipfile.ZipFile
    info: zipfile.ZipInfo

    @property
    def size(self) -> int:
        return self.info.file_size

    def save(self, path: Path) -> None:
        """Raises `RefusedFile`. Never more than `size` is unpacked."""
        if self.info.flag_bits & ENCRYPTED:
            raise RefusedFile("zip_encrypted", "The file is encrypted in its zip. Zip it without a password.")
        if self.info.compress_type not in (zipfile.ZIP_STORED, zipfile.ZIP_DEFLATED):
            # Python unpacks the other methods with no bound on memory.
            raise RefusedFile("unsupported_type", "The file is zipped by a rare method. Zip it with Deflate.")
        try:
            if self.info.header_offset < 0:
                raise zipfile.BadZipFile("it starts before the zip does")
            with disk_errors(), self.archive.open(self.info) as packed, path.open("wb") as file:
                shutil.copyfileobj(packed, file)
        except _DAMAGE as error:
            raise RefusedFile("file_broken", f"The file is damaged in its zip ({error}).") from None


@dataclass(frozen=True)
class Refused:
    """A zip that gives no file, in the place of one."""

    name: str
    refusal: RefusedFile
    size = 0

    def save(self, path: Path) -> None:
        raise self.refusal


Member = Upload | ZipEntry | Refused


def is_zip(content: IO[bytes]) -> bool:
    """Whether it is a zip of files, sound or not, and no Office document."""
    try:
        return _open(content, _Allowance()) is not None
    except (*_DAMAGE, OSError, TooLarge):
        return True


def unpack(uploads: Iterable[Upload], most_bytes: int, limit: str) -> list[Member]:
    """Raises `TooLarge` before anything is unpacked. `limit` names `most_bytes`."""
    left = _Allowance()
    files = [file for upload in uploads for file in _expand(upload, left)]
    if len(files) > MOST_FILES:
        raise TooLarge("too_many_files", f"A batch takes {MOST_FILES} files, and this has {len(files)}. Split it.")
    if (size := sum(file.size for file in files if isinstance(file, ZipEntry))) > most_bytes:
        raise TooLarge("too_large", f"The batch unpacks to {size / MB:.0f} MB, more than {limit}. Split it.")
    return files


@dataclass
class _Allowance:
    """What the zips of one batch may still list."""

    size: int = LISTING_BYTES
    entries: int = MOST_ENTRIES


class _Metered:
    """`ZipFile` reads its whole list of entries in one call, so a list that is too long is refused unparsed."""

    def __init__(self, content: IO[bytes], left: _Allowance) -> None:
        self._content = content
        self.left: _Allowance | None = left

    def read(self, size: int = -1) -> bytes:
        if not self.left or size < 0:
            return self._content.read(size)
        self.left.size -= size
        if self.left.size >= 0:
            data = self._content.read(size)
            self.left.entries -= data.count(ENTRY_MARK)
            if self.left.entries >= 0:
                return data
        most = f"{MOST_FILES} files, in zips that list up to {MOST_ENTRIES} entries in {LISTING_BYTES // MB} MB"
        raise TooLarge("too_many_files", f"A batch takes {most}. Split it.")

    def __getattr__(self, name: str) -> Any:
        return getattr(self._content, name)


def _open(content: IO[bytes], left: _Allowance) -> zipfile.ZipFile | None:
    content.seek(0)
    if content.read(4) not in ZIP_MARKS:
        return None
    metered = _Metered(content, left)
    archive = zipfile.ZipFile(cast(IO[bytes], metered))
    metered.left = None
    return archive if DOCUMENT_MARKS.isdisjoint(archive.namelist()) else None


def _expand(upload: Upload, left: _Allowance) -> list[Member]:
    try:
        archive = _open(upload.content, left)
    except (*_DAMAGE, OSError):
        return [Refused(upload.name, RefusedFile("file_broken", "The zip is damaged or cut off. Copy it again."))]
    if not archive:
        return [upload]
    named = zip(names_of(archive.infolist()), archive.infolist(), strict=True)
    entries: list[Member] = [ZipEntry(name, archive, info) for name, info in named if _is_file(name)]
    return entries or [Refused(upload.name, RefusedFile("file_empty", "The zip holds no files."))]


def _is_file(name: str) -> bool:
    return bool(name.rpartition("/")[2]) and not is_litter(name)
