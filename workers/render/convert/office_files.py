"""Checks an Office file before LibreOffice sees it, and makes the copy that LibreOffice is given."""

import re
import shutil
import zipfile
from pathlib import Path
from typing import NamedTuple

import olefile

from layout.errors import RefusedFile
from workers.containers.zips import DAMAGE

MAX_BYTES = 100 << 20  # of the file, packed or unpacked
MAX_XML_BYTES = 32 << 20  # of its text and cells, unpacked
OOXML_PARTS = {"word/": "docx", "xl/workbook.xml": "xlsx", "xl/workbook.bin": "xlsb", "ppt/": "pptx"}
ODF_TYPES = {b"text": "odt", b"spreadsheet": "ods", b"presentation": "odp"}
OLE_STREAMS = {"WordDocument": "doc", "Workbook": "xls", "Book": "xls", "PowerPoint Document": "ppt"}
_LOCKED_WORKBOOK = re.compile(rb"\x09\x08\x10\0.{16}(\x86\0\0\0)?\x2f\0", re.S)  # the records BOF and FilePass
_RECALCULATES = re.compile(rb'fullCalcOnLoad="(1|true)"')
_TODAY_FORMULA = re.compile(rb"<f>[^<]{0,200}\b(?:TODAY|NOW)\(\)[^<]*</f>(?=<v>(?!0<)[^<])")  # with a saved value
_TODAY_FIELD = re.compile(rb'(<w:instrText[^<>]*>|w:instr=")\s*(?:DATE|TIME)\b')


class OfficeFile(NamedTuple):
    path: Path  # with the suffix of its format
    recalculates: bool = False  # as a workbook asks that a program wrote without working out its formulas


def prepare(path: Path, folder: Path) -> OfficeFile:
    """Copies the file into the folder. Raises `RefusedFile` if it is locked, too large or of another kind."""
    _check_size(path.stat().st_size)
    try:
        with path.open("rb") as file:
            start = file.read(2)
        if start == b"PK":
            return _from_zip(path, folder)
        suffix = "rtf" if start == b"{\\" else _ole_suffix(path)
    except (*DAMAGE, OSError, RuntimeError):
        raise RefusedFile("file_broken", "The Office file is damaged or cut off. Copy or save it again.") from None
    return OfficeFile(shutil.copyfile(path, folder / f"document.{suffix}"))


def _from_zip(path: Path, folder: Path) -> OfficeFile:
    """Copies a zipped document part by part, with each date that would show today's fixed at what was saved."""
    with zipfile.ZipFile(path) as archive:
        entries = archive.infolist()
        if (size := sum(entry.file_size for entry in entries if entry.filename.endswith(".xml"))) > MAX_XML_BYTES:
            limit = f"The file has {size >> 20} MB of cells and text, and the limit is {MAX_XML_BYTES >> 20}."
            raise RefusedFile("too_large", f"{limit} Split it, or delete the rows that you do not need.")
        _check_size(sum(entry.file_size for entry in entries))
        if any(entry.compress_type not in (zipfile.ZIP_STORED, zipfile.ZIP_DEFLATED) for entry in entries):
            raise zipfile.BadZipFile("Office uses no other method")
        target, recalculates = folder / f"document.{_zip_suffix(archive)}", False
        with zipfile.ZipFile(target, "w") as copy:
            for entry in entries:
                with archive.open(entry) as part:
                    content = part.read(entry.file_size)
                if entry.filename == "META-INF/manifest.xml" and b"encryption-data" in content:
                    raise _locked()
                if entry.filename.endswith(".xml"):
                    content = _TODAY_FIELD.sub(rb"\1 SAVEDVALUE", _TODAY_FORMULA.sub(b"", content))
                    recalculates |= bool(_RECALCULATES.search(content))
                copy.writestr(entry.filename, content)
    return OfficeFile(target, recalculates)


def _zip_suffix(archive: zipfile.ZipFile) -> str:
    names = archive.namelist()
    if "mimetype" in names:
        with archive.open("mimetype") as part:
            suffix = ODF_TYPES.get(part.read(100).strip().removesuffix(b"-template").rpartition(b".")[2])
    else:
        suffix = next((end for start, end in OOXML_PARTS.items() if any(n.startswith(start) for n in names)), None)
    if not suffix:
        raise _unsupported()
    return suffix


def _ole_suffix(path: Path) -> str:
    with olefile.OleFileIO(str(path)) as storage:
        if storage.exists("EncryptedPackage") or storage.exists("EncryptedSummary"):
            raise _locked()
        if storage.exists("__properties_version1.0"):
            raise RefusedFile("unsupported_type", "The file is an Outlook message. Save it as an .eml file.")
        if not (stream := next(filter(storage.exists, OLE_STREAMS), None)):
            raise _unsupported()
        start = storage.openstream(stream).read(32)
    if (stream == "WordDocument" and start[11:12] and start[11] & 1) or _LOCKED_WORKBOOK.match(start):
        raise _locked()
    return OLE_STREAMS[stream]


def _check_size(size: int) -> None:
    if size > MAX_BYTES:
        limit = f"The Office file has {size >> 20} MB, and the limit is {MAX_BYTES >> 20}."
        raise RefusedFile("too_large", f"{limit} Save it as a PDF.")


def _locked() -> RefusedFile:
    return RefusedFile("file_locked", "The file is locked with a password. Open it, and save a copy that has none.")


def _unsupported() -> RefusedFile:
    return RefusedFile("unsupported_type", "The file is not a PDF, nor of Word, Excel or PowerPoint. Save it as one.")
