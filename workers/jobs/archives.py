"""The files of a batch: those that were sent, with each zip replaced by what it holds."""

import shutil
import zipfile
import zlib
from collections.abc import Iterable, Sequence
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path
from typing import IO

from workers.errors import RefusedFile, TooLarge
from workers.service_settings import MB
from workers.store.files import disk_errors

MOST_FILES = 10_000
EXPANSION = 8  # times the upload limit, which a batch's zips may unpack to
LITTER = ("thumbs.db", "desktop.ini")
DOCUMENT_MARKS = {"[Content_Types].xml", "mimetype"}  # Office and OpenDocument files are zips too
UTF8_NAME, ENCRYPTED = 0x800, 0x1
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
class Entry:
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


def unpack(uploads: Iterable[Upload], most_bytes: int) -> list[Upload | Entry]:
    files = [file for upload in uploads for file in _expand(upload)]
    if len(files) > MOST_FILES:
        raise TooLarge("too_many_files", f"A batch takes {MOST_FILES} files, and this has {len(files)}. Split it.")
    if (size := sum(file.size for file in files)) > EXPANSION * most_bytes:
        limit = f"more than {EXPANSION} times WHITEOUT_MAX_UPLOAD_MB"
        raise TooLarge("too_large", f"The batch unpacks to {size / MB:.0f} MB, {limit}. Split it.")
    return files


def _expand(upload: Upload) -> Sequence[Upload | Entry]:
    """A zip that cannot be opened, or holds nothing, stays as it is, to be refused like any other file."""
    entries = []
    upload.content.seek(0)
    if upload.content.read(2) == b"PK":
        with suppress(*_DAMAGE, OSError):
            archive = zipfile.ZipFile(upload.content)
            if DOCUMENT_MARKS.isdisjoint(archive.namelist()):
                entries = [Entry(_name(info), archive, info) for info in archive.infolist()]
    return [entry for entry in entries if not _is_litter(entry.name)] or [upload]


def _name(info: zipfile.ZipInfo) -> str:
    """macOS writes UTF-8 without saying so, and some Windows tools write backslashes."""
    name = info.filename
    if not info.flag_bits & UTF8_NAME:
        with suppress(UnicodeError):
            name = name.encode("cp437").decode()
    return name.replace("\\", "/")


def _is_litter(name: str) -> bool:
    parts = name.split("/")
    hidden = any(part == "__MACOSX" or (part.startswith(".") and part not in (".", "..")) for part in parts)
    return hidden or not parts[-1] or parts[-1].lower() in LITTER
