"""Opens a zip with a bound on its list of entries, and tells a zip of files from an Office document."""

import zipfile
import zlib
from dataclasses import dataclass
from typing import IO, Any, cast

from layout.errors import TooLarge

MOST_FILES = 10_000
MOST_ENTRIES = 4 * MOST_FILES  # with folders and litter: macOS adds a twin for each file
LISTING_BYTES = 6 << 20  # of the zips' own lists of entries, which are held in memory at 10 times their size
DOCUMENT_MARKS = {"[Content_Types].xml", "mimetype"}  # Office and OpenDocument files are zips too
ZIP_MARKS, ENTRY_MARK = (b"PK\3\4", b"PK\5\6", b"PK\7\x08", b"PK00"), b"PK\1\2"
DAMAGE = (zipfile.BadZipFile, zlib.error, EOFError, NotImplementedError, ValueError, OverflowError)


@dataclass
class Allowance:
    """What the zips of one batch may still list."""

    size: int = LISTING_BYTES
    entries: int = MOST_ENTRIES


def open_zip(content: IO[bytes], left: Allowance) -> zipfile.ZipFile | None:
    """Returns the zip, or None if the content is no zip of files. Raises `TooLarge`, or one of `DAMAGE`."""
    content.seek(0)
    if content.read(4) not in ZIP_MARKS:
        return None
    metered = _Metered(content, left)
    archive = zipfile.ZipFile(cast(IO[bytes], metered))
    metered.left = None
    return archive if DOCUMENT_MARKS.isdisjoint(archive.namelist()) else None


def is_zip(content: IO[bytes]) -> bool:
    """Returns whether the content is a zip of files or a damaged one, and no Office document."""
    try:
        return open_zip(content, Allowance()) is not None
    except (*DAMAGE, OSError, TooLarge):
        return True


class _Metered:
    """`ZipFile` reads its whole list of entries in one call, so a list that is too long is refused unparsed."""

    def __init__(self, content: IO[bytes], left: Allowance) -> None:
        self._content = content
        self.left: Allowance | None = left

    def read(self, size: int = -1) -> bytes:
        if not self.left or size < 0:
            return self._content.read(size)
        self.left.size -= size
        if self.left.size >= 0:
            data = self._content.read(size)
            self.left.entries -= data.count(ENTRY_MARK)
            if self.left.entries >= 0:
                return data
        most = f"{MOST_FILES} files, in zips that list up to {MOST_ENTRIES} entries in {LISTING_BYTES >> 20} MB"
        raise TooLarge("too_many_files", f"A batch takes {most}. Split it.")

    def __getattr__(self, name: str) -> Any:
        return getattr(self._content, name)
