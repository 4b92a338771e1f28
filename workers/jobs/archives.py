"""The files of a batch: those that were sent, with each zip and each mail replaced by what it holds."""

import io
import shutil
import tempfile
import weakref
import zipfile
from collections.abc import Iterable, Iterator
from contextlib import contextmanager, suppress
from dataclasses import dataclass, replace
from functools import cached_property
from pathlib import Path
from typing import IO

from layout.errors import RefusedFile, TooLarge
from workers.containers.mail import MAX_ATTACHMENT_BYTES, NESTED, TOO_LARGE, read_mail
from workers.containers.mail_parsing import is_mail
from workers.containers.zips import DAMAGE, MOST_FILES, Allowance, open_zip
from workers.jobs.zip_names import is_litter, names_of
from workers.store.files import disk_errors

ENCRYPTED = 0x1


@dataclass(frozen=True)
class Upload:
    name: str
    content: IO[bytes]

    @property
    def size(self) -> int:
        return self.content.seek(0, 2)

    @contextmanager
    def opened(self) -> Iterator[IO[bytes]]:
        yield self.content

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
        with self.opened() as packed, path.open("wb") as file:
            shutil.copyfileobj(packed, file)

    @contextmanager
    def opened(self) -> Iterator[IO[bytes]]:
        """Raises `RefusedFile`. Never more than `size` is unpacked."""
        if self.info.flag_bits & ENCRYPTED:
            raise RefusedFile("zip_encrypted", "The file is encrypted in its zip. Zip it without a password.")
        if self.info.compress_type not in (zipfile.ZIP_STORED, zipfile.ZIP_DEFLATED):
            # Python unpacks the other methods with no bound on memory.
            raise RefusedFile("unsupported_type", "The file is zipped by a rare method. Zip it with Deflate.")
        try:
            if self.info.header_offset < 0:
                raise zipfile.BadZipFile("it starts before the zip does")
            with disk_errors(), self.archive.open(self.info) as packed:
                yield packed
        except DAMAGE as error:
            raise RefusedFile("file_broken", f"The file is damaged in its zip ({error}).") from None


@dataclass(frozen=True)
class Refused:
    """What stands in the place of a file that a zip or a mail does not give."""

    name: str
    refusal: RefusedFile
    size = 0

    def save(self, path: Path) -> None:
        raise self.refusal


@dataclass(frozen=True)
class MailEntry:
    name: str
    size: int
    mails: "_Mails"
    start: int  # in their spool

    def save(self, path: Path) -> None:
        with disk_errors():
            self.mails.spool.seek(self.start)
            path.write_bytes(self.mails.spool.read(self.size))


Member = Upload | ZipEntry | MailEntry | Refused


def unpack(uploads: Iterable[Upload], most_bytes: int, limit: str) -> list[Member]:
    """Raises `TooLarge`, and for zips does so before anything is unpacked. `limit` names `most_bytes`."""

    def checked(found: Iterable[Member]) -> list[Member]:
        files, size = [], 0
        for file in found:
            files.append(file)
            size += 0 if isinstance(file, Upload) else file.size
            if len(files) > MOST_FILES:
                raise TooLarge("too_many_files", f"A batch takes {MOST_FILES} files, and this has more. Split it.")
            if size > most_bytes:
                raise TooLarge("too_large", f"The batch unpacks to more than {limit}. Split it.")
        return files

    mails = _Mails(left := Allowance())
    unzipped = checked(file for upload in uploads for file in _unzip(upload, left))
    return checked(file for member in unzipped for file in mails.expand(member))


def _unzip(upload: Upload, left: Allowance) -> list[Upload | ZipEntry | Refused]:
    try:
        archive = open_zip(upload.content, left)
    except (*DAMAGE, OSError):
        detail = "The zip or Office file is damaged or cut off. Copy it again."
        return [Refused(upload.name, RefusedFile("file_broken", detail))]
    if not archive:
        return [upload]
    named = zip(names_of(archive.infolist()), archive.infolist(), strict=True)
    entries = [ZipEntry(name, archive, info) for name, info in named if _is_file(name)]
    return [*entries] or [Refused(upload.name, RefusedFile("file_empty", "The zip holds no files."))]


class _Mails:
    """Takes the attachments out of a batch's mails. They wait in a temporary file, and not in memory."""

    def __init__(self, left: Allowance) -> None:
        self._left = left

    @cached_property
    def spool(self) -> IO[bytes]:
        spool = tempfile.TemporaryFile()  # noqa: SIM115
        weakref.finalize(self, spool.close)
        return spool

    def expand(self, member: Member) -> Iterator[Member]:
        """Yields the files in a mail. A mail that has only its body, and any other file, stays as it is."""
        if not isinstance(member, Upload | ZipEntry) or not _is_mail(member):
            yield member
            return
        try:
            with member.opened() as content:
                attachments = read_mail(content, member.size).attachments
        except RefusedFile as error:
            yield _refused(member.name, error)
            return
        folder = "" if isinstance(member, Upload) else f"{member.name}/"
        for attachment in attachments:
            name = folder + attachment.name
            if attachment.refusal:
                yield _refused(name, attachment.refusal)
                continue
            for file in _unzip(Upload(name, io.BytesIO(attachment.content)), self._left):
                yield self._spooled(replace(file, name=f"{name}/{file.name}") if isinstance(file, ZipEntry) else file)
        yield from [] if attachments else [member]

    def _spooled(self, file: Upload | ZipEntry | Refused) -> Member:
        if isinstance(file, Refused):
            return file
        if file.size > MAX_ATTACHMENT_BYTES:
            return _refused(file.name, TOO_LARGE)
        if isinstance(file, ZipEntry) and _is_mail(file):
            return _refused(file.name, NESTED)
        try:
            with file.opened() as content, disk_errors():
                content.seek(0)
                start = self.spool.seek(0, 2)
                shutil.copyfileobj(content, self.spool)
                return MailEntry(file.name, self.spool.tell() - start, self, start)
        except RefusedFile as error:
            return _refused(file.name, error)


def _is_mail(file: Upload | ZipEntry) -> bool:
    with suppress(RefusedFile), file.opened() as content:  # saving it will give the same refusal
        return is_mail(content)
    return False


def _refused(name: str, error: RefusedFile) -> Refused:
    """Copies the error, since its traceback would keep the whole mail in memory."""
    return Refused(name, RefusedFile(error.code, error.detail))


def _is_file(name: str) -> bool:
    return bool(name.rpartition("/")[2]) and not is_litter(name)
