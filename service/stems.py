"""Names for results: none escapes its folder, and none overwrites another."""

import re
import unicodedata
from collections import Counter
from collections.abc import Sequence
from pathlib import Path

from layout.exports.formats import EXPORTS

OVERLAY_SUFFIX = ".overlay.png"
SHEET = "whiteout-sheet.xlsx"
RESULT_SUFFIXES = {f".{export.suffix}" for export in EXPORTS.values()}
LONGEST_PART = 200  # bytes, which leaves room for a suffix under the usual 255
_UNSAFE = re.compile(r'[\x00-\x1f<>:"|?*]|^(?=(?:con|prn|aux|nul|com[1-9]|lpt[1-9]) *(?:\.|$))', re.I)


def safe_path(name: str) -> Path:
    """A name from outside, as a relative path that Windows can hold too."""
    parts = (_UNSAFE.sub("_", _shortened(part)).rstrip(". ") for part in re.split(r"[/\\]", name))
    return Path(*[part for part in parts if part] or ["file"])


def unique_stems(names: Sequence[Path]) -> list[Path]:
    """Files that share a stem keep their extensions, and those that share a name are numbered."""
    names = [name.with_name(_shortened(name.name) or "file") if name.name else Path("file") for name in names]
    stems = Counter(_key(_stem(name)) for name in names)
    folders = {folder for name in names for folder in name.parents}
    taken = {_key(folder.with_suffix("")) for folder in folders if folder.suffix.lower() in RESULT_SUFFIXES}
    copies: Counter[str] = Counter()
    chosen = []
    for name in names:
        base = candidate = _stem(name) if stems[_key(_stem(name))] == 1 else name
        while _key(candidate) in taken:
            copies[_key(base)] += 1
            candidate = base.with_name(f"{base.name}-{copies[_key(base)] + 1}")
        taken.add(_key(candidate))
        chosen.append(candidate)
    return chosen


def _stem(name: Path) -> Path:
    return name.parent / name.stem if name.stem.strip(".") else name


def _key(path: Path) -> str:
    """Windows and macOS take names that differ in case for one, and macOS those whose accents are composed or not."""
    return unicodedata.normalize("NFC", str(path)).casefold()


def _shortened(part: str) -> str:
    encoded = part.encode(errors="replace")
    return part if len(encoded) <= LONGEST_PART else encoded[-LONGEST_PART:].decode(errors="ignore")
