"""Identifies an input file by its bytes."""

import hashlib
import re
from dataclasses import dataclass, field
from pathlib import Path
from typing import BinaryIO, Literal

from layout.errors import RefusedFile

DPI = 200  # sharp enough to crop a strip from, and what the ink thresholds were measured at
HEAD_BYTES = 4096  # bytes
_IMAGE = re.compile(
    rb"\x89PNG\r\n\x1a\n|\xff\xd8\xff|II[*+]\0|MM\0[*+]|RIFF.{4}WEBP|GIF8[79]a|BM.{4}\0{4}"
    rb"|\0\0\0\x0cjP  |\xff\x4f\xff\x51",  # JPEG 2000
    re.S,
)
OTHER_KINDS = {  # what people send by mistake, and what to do about it
    rb"PK\x03\x04.*word/": "a Word document. Save it as a PDF",
    rb"PK\x03\x04.*xl/": "an Excel workbook. Save it as a PDF",
    rb"PK\x03\x04.*ppt/": "a PowerPoint presentation. Save it as a PDF",
    rb"PK\x03\x04.*opendocument": "an OpenDocument file. Export it as a PDF",
    rb"PK\x03\x04": "a zip. Unpack it, or send it as a batch",
    rb"\xd0\xcf\x11\xe0": "a Word, Excel or Outlook file. Save it as a PDF",
    rb"\{\\rtf": "a Word document in RTF. Save it as a PDF",
    rb".{4}ftyp(hei|mif|avi)": "a HEIC or AVIF photo. Export it as a JPEG",
    rb"(?i)(\xef\xbb\xbf)?\s*<(!doctype html|html|head)": "a web page, as a failed download gives. Fetch it again",
}


@dataclass(frozen=True)
class SourceFile:
    path: Path
    kind: Literal["pdf", "image"]
    sha256: str
    password: str | None = field(default=None, repr=False)
    ocr_languages: tuple[str, ...] = ()  # Tesseract's codes; with none, any that is installed

    @property
    def unit(self) -> Literal["pt", "px"]:
        return "pt" if self.kind == "pdf" else "px"


def source_of(path: Path, kind: str | None, sha256: str, password: str | None) -> SourceFile:
    """Rebuilds the `Source` of a file that was identified before, without reading it."""
    return SourceFile(path, "pdf" if kind == "pdf" else "image", sha256, password)


def identify(path: Path, password: str | None = None) -> SourceFile:
    try:
        with path.open("rb") as file:
            kind = _kind(file)
            file.seek(0)
            sha256 = hashlib.file_digest(file, "sha256").hexdigest()
            return SourceFile(path, kind, sha256, password if kind == "pdf" else None)
    except FileNotFoundError:
        raise RefusedFile("file_not_found", "No such file or folder.") from None
    except IsADirectoryError:
        raise RefusedFile("folder_empty", "The folder holds no PDF or image.") from None
    except OSError as error:
        raise RefusedFile("file_unreadable", f"Cannot read the file: {error.strerror}.") from None


def _kind(file: BinaryIO) -> Literal["pdf", "image"]:
    head = file.read(HEAD_BYTES)
    if _IMAGE.match(head):
        return "image"
    if b"%PDF-" in head[:1024] and not head.startswith(b"PK\3\4"):  # a zip may hold a PDF as it is
        return "pdf"
    if not head:
        raise RefusedFile("file_empty", "The file is empty. Copy or download it again.")
    file.seek(max(0, file.seek(0, 2) - HEAD_BYTES))  # a zip lists its names at its end
    ends = head + file.read()
    what = next((what for start, what in OTHER_KINDS.items() if re.match(start, ends, re.S)), None)
    if what:
        raise RefusedFile("unsupported_type", f"The file is not a PDF or an image, but {what}.")
    raise RefusedFile("unsupported_type", "The file is not a PDF, PNG, JPEG or TIFF. Save or export it as one.")
