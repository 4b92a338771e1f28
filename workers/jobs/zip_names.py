"""The names in a zip as their owner saw them. Only some zips say how theirs are encoded."""

import re
import struct
import unicodedata
import zlib
from collections.abc import Sequence
from contextlib import suppress
from zipfile import ZipInfo

UTF8_NAME, UNICODE_PATH = 0x800, 0x7075
LONGEST_NAME = 1024
SAMPLE = 10_000  # bytes of names, by which the code page is chosen
LITTER = ("thumbs.db", "ehthumbs.db", "desktop.ini", "icon\r", "__macosx", "$recycle.bin")
WESTERN = "cp850"
# Windows writes names in its own code page. The first under which they look like that page's language is taken.
_CODE_PAGES = {
    WESTERN: r"(?:[\0-\x7f]|[À-ÿ°§ºª]{1,2}+(?![^\0-\x7f]))*+",
    "cp866": r"(?:[\0-\x7f№]|(?<![A-Za-z])(?:[\u0410-\u042fЁ]?[\u0430-\u044fё]+|[\u0410-\u042fЁ]+)(?![^\W\d_]))*+",
    "euc_kr": r"(?:[\0-\x7f]*+[가-힣]){4,}+[\0-\x7f]*",  # fewer syllables are as likely to be Chinese
    "gb2312": r"[\0-\x7f\u3000-\u303f\u4e00-\u9fff\uff01-\uff5e]*",
    "cp932": r"[\0-\x7f\u3000-\u30ff\u4e00-\u9fff\uff01-\uff5e]*",
    "cp950": r"[\0-\x7f\u3000-\u303f\u4e00-\u9fff\uff01-\uff5e]*",
}


def names_of(entries: Sequence[ZipInfo]) -> list[str]:
    """With forward slashes, and accents composed, which macOS leaves apart."""
    found = [_stated(entry) for entry in entries]
    page = _code_page([name for name in found if isinstance(name, bytes)])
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
    sample = b"\n".join(names)
    sample = sample if len(sample) <= SAMPLE else sample[:SAMPLE].rpartition(b"\n")[0]
    for page, likely in _CODE_PAGES.items():
        with suppress(UnicodeError):
            if re.fullmatch(likely, sample.decode(page)):
                return page
    return WESTERN
