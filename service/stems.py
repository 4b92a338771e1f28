"""Names for results: none escapes its folder, and none overwrites another."""

import re
from collections import Counter
from collections.abc import Sequence
from pathlib import Path

LONGEST_PART = 200  # bytes, which leaves room for a suffix under the usual 255
_UNSAFE = re.compile(r'[\x00-\x1f<>:"|?*]')


def safe_path(name: str) -> Path:
    """A name from outside, as a relative path."""
    parts = (
        _UNSAFE.sub("_", part).encode()[-LONGEST_PART:].decode(errors="ignore") for part in re.split(r"[/\\]", name)
    )
    return Path(*[part for part in parts if part.strip(". ")] or ["file"])


def unique_stems(names: Sequence[Path]) -> list[Path]:
    """Files that share a stem keep their extensions, and those that share a name are numbered."""
    stems = Counter(str(name.parent / name.stem).casefold() for name in names)
    copies: Counter[str] = Counter()
    taken: dict[str, Path] = {}
    for name in names:
        stem = name.parent / name.stem
        base = candidate = stem if stems[str(stem).casefold()] == 1 else name
        while str(candidate).casefold() in taken:
            copies[str(base)] += 1
            candidate = base.with_name(f"{base.name}-{copies[str(base)] + 1}")
        taken[str(candidate).casefold()] = candidate
    return list(taken.values())
