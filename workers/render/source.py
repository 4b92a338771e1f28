"""Identifies an input file by its bytes."""

import hashlib
import re
from dataclasses import dataclass, field
from pathlib import Path
from typing import BinaryIO, Literal, cast

from layout.errors import RefusedFile
from workers.containers.mail_parsing import is_mail
from workers.containers.zips import ZIP_MARKS, is_zip

# A "drawn" file is a PDF that Whiteout has made of one of the last three kinds.
Kind = Literal["pdf", "image", "drawn", "mail", "xml", "office"]

DPI = 200  # sharp enough to crop a strip from, and what the ink thresholds were measured at
HEAD_BYTES = 4096  # bytes
COPY = " copy"  # ends the stored kind of a file whose pages are drawn from a converted copy
_IMAGE = re.compile(
    rb"\x89PNG\r\n\x1a\n|\xff\xd8\xff|II[*+]\0|MM\0[*+]|RIFF.{4}WEBP|GIF8[79]a|BM.{4}\0{4}"
    rb"|\0\0\0\x0cjP  |\xff\x4f\xff\x51"  # JPEG 2000
    rb"|.{4}ftyp(?:he[iv].|m[is]f1)",  # HEIC
    re.S,
)
_OFFICE = (b"\xd0\xcf\x11\xe0", b"{\\rtf")  # the formats that are no zips
_XML = re.compile(rb"(\xef\xbb\xbf)?\s*<[?!A-Za-z]|\xff\xfe<\0|\xfe\xff\0<")
OTHER_KINDS = {  # what people send by mistake, and what to do about it
    rb".{4}ftypavi": "an AVIF photo. Export it as a JPEG",
    rb"(?i)(\xef\xbb\xbf)?\s*<(!doctype html|html|head)": "a web page, as a failed download gives. Fetch it again",
}


@dataclass(frozen=True)
class SourceFile:
    path: Path
    kind: Kind
    sha256: str  # of the user's file
    password: str | None = field(default=None, repr=False)
    ocr_languages: tuple[str, ...] = ()  # Tesseract's codes; with none, any that is installed
    original: Path | None = None  # the user's file, if `path` is a converted copy

    @property
    def given_path(self) -> Path:
        return self.original or self.path

    @property
    def needs_conversion(self) -> bool:
        return self.kind in ("mail", "xml", "office")

    @property
    def stored_kind(self) -> str:
        return self.kind + COPY if self.original else self.kind

    @property
    def unit(self) -> Literal["pt", "px"]:
        return unit_of(self.kind)


def unit_of(stored_kind: str | None) -> Literal["pt", "px"]:
    return "pt" if stored_kind and not stored_kind.startswith("image") else "px"


def source_of(path: Path, stored_kind: str | None, sha256: str, password: str | None) -> SourceFile:
    """Rebuilds the `SourceFile` of a file that was opened before, without reading it."""
    return SourceFile(path, cast(Kind, (stored_kind or "image").removesuffix(COPY)), sha256, password)


def identify(path: Path, password: str | None = None) -> SourceFile:
    try:
        with path.open("rb") as file:
            kind = _kind(file)
            file.seek(0)
            sha256 = hashlib.file_digest(file, "sha256").hexdigest()
            return SourceFile(path, kind, sha256, password if kind in ("pdf", "mail") else None)
    except FileNotFoundError:
        raise RefusedFile("file_not_found", "No such file or folder.") from None
    except IsADirectoryError:
        raise RefusedFile("folder_empty", "The folder holds no document.") from None
    except OSError as error:
        raise RefusedFile("file_unreadable", f"Cannot read the file: {error.strerror}.") from None


def _kind(file: BinaryIO) -> Kind:
    head = file.read(HEAD_BYTES)
    if not head:
        raise RefusedFile("file_empty", "The file is empty. Copy or download it again.")
    if _IMAGE.match(head):
        return "image"
    if is_zip(file):
        raise _unsupported("a zip, or a damaged Office file. Unpack a zip, or send it as a batch")
    if head.startswith((*ZIP_MARKS, *_OFFICE)):
        return "office"
    if is_mail(file):
        return "mail"
    if b"%PDF-" in head[:1024]:
        return "pdf"
    if what := next((what for start, what in OTHER_KINDS.items() if re.match(start, head, re.S)), None):
        raise _unsupported(what)
    if _XML.match(head):
        return "xml"
    raise RefusedFile(
        "unsupported_type", "The file is not a PDF, an image, a mail, an e-invoice or an Office file. Save it as one."
    )


def _unsupported(what: str) -> RefusedFile:
    return RefusedFile("unsupported_type", f"The file is not a PDF or an image, but {what}.")
