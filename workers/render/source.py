"""An input file, recognised by its bytes."""

import hashlib
from dataclasses import dataclass, field
from pathlib import Path
from typing import Literal

from workers.errors import RefusedFile

DPI = 200  # sharp enough to crop a strip from, and what the ink thresholds were measured at
MOST_PIXELS = 24_000_000  # A1 at 175 dpi; a larger page is rendered smaller


@dataclass(frozen=True)
class Source:
    path: Path
    kind: Literal["pdf", "image"]
    sha256: str
    password: str | None = field(default=None, repr=False)

    @property
    def unit(self) -> Literal["pt", "px"]:
        return "pt" if self.kind == "pdf" else "px"


def source_of(path: Path, kind: str | None, sha256: str, password: str | None) -> Source:
    """A file that was identified before."""
    return Source(path, "pdf" if kind == "pdf" else "image", sha256, password)


def identify(path: Path, password: str | None = None) -> Source:
    try:
        with path.open("rb") as file:
            head = file.read(1024)
            file.seek(0)
            sha256 = hashlib.file_digest(file, "sha256").hexdigest()
    except FileNotFoundError:
        raise RefusedFile("file_not_found", "No such file or folder.") from None
    except IsADirectoryError:
        raise RefusedFile("folder_empty", "The folder holds no PDF, PNG or JPEG file.") from None
    except OSError as error:
        raise RefusedFile("file_unreadable", f"Cannot read the file: {error.strerror}.") from None
    if head.startswith((b"\x89PNG\r\n\x1a\n", b"\xff\xd8\xff")):
        return Source(path, "image", sha256)
    if b"%PDF-" in head and not head.startswith(b"PK\3\4"):  # a zip may hold a PDF as it is
        return Source(path, "pdf", sha256, password)
    if not head:
        raise RefusedFile("file_empty", "The file is empty.")
    raise RefusedFile("unsupported_type", "The file is not a PDF, PNG or JPEG. Save or export it as one.")
