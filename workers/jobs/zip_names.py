"""The names in a zip as their owner saw them. Only some zips say how theirs are encoded."""

import struct
import unicodedata
import zlib
from collections.abc import Sequence
from contextlib import suppress
from zipfile import ZipInfo

import chardet

UTF8_NAME, UNICODE_PATH = 0x800, 0x7075
LONGEST_NAME = 1024
LITTER = ("thumbs.db", "ehthumbs.db", "desktop.ini", "icon\r", "__macosx", "$recycle.bin")
CODE_PAGES = ("cp850", "cp866", "cp949", "gb18030", "cp932", "big5hkscs")  # in which Windows writes names


def names_of(entries: Sequence[ZipInfo]) -> list[str]:
    """With forward slashes, and accents composed, which macOS leaves apart."""
    found = [_stated(entry) for entry in entries]
    unstated = [name for name in found if isinstance(name, bytes)]
    page = _code_page(unstated) if unstated else ""
    texts = (name.decode(page, "replace") if isinstance(name, bytes) else name for name in found)
    return [unicodedata.normalize("NFC", text[-LONGEST_NAME:]).replace("\\", "/") for text in texts]


def is_litter(name: str) -> bool:
    """What systems leave in folders and zips: hidden files, thumbnails, and Office's locks."""
    parts = name.lower().split("/")
    return any(part in LITTER or (part.startswith((".", "~$")) and part not in (".", "..")) for part in parts)


def _stated(entry: ZipInfo) -> str | bytes:
    """The name, or its bytes if only a code page can tell."""
    if entry.flag_bits & UTF8_NAME:
        return entry.orig_filename
    raw = entry.orig_filename.encode("cp437")
    if (start := entry.extra.find(struct.pack("<BL", 1, zlib.crc32(raw))) - 4) >= 0:  # as WinZip and WinRAR add
        kind, size = struct.unpack_from("<HH", entry.extra, start)
        if kind == UNICODE_PATH:
            return entry.extra[start + 9 : start + 4 + size].decode(errors="replace")
    with suppress(UnicodeError):
        return raw.decode()  # macOS writes UTF-8 without saying so
    return raw


def _code_page(names: list[bytes]) -> str:
    found = chardet.detect(b"\n".join(names), include_encodings=CODE_PAGES, no_match_encoding=CODE_PAGES[0])
    return found["encoding"] or CODE_PAGES[0]
