"""Splits the corpora by issuer: the third that is set aside, and the folds for cross-validation."""

import json
from pathlib import Path
from zlib import crc32

FOLDS = 4


def issuer(path: Path) -> str:
    """Returns who issued a document of the corpus, as far as its truth or its name tells."""
    kind, _, rest = path.stem.partition("_")
    if path.parent.name in ("keyed", "receipts"):
        return json.loads(path.with_suffix(".truth.json").read_text("utf-8"))["family"]
    if path.parent.name.startswith(("business", "reports")):
        return kind if kind == "acord" else rest[:4]
    return path.stem


def is_set_aside(path: Path) -> bool:
    return crc32(issuer(path).encode()) % 3 == 0


def fold(name: str) -> int:
    """Returns the fold of all an issuer's pages."""
    return crc32(f"fold {name[:4] if name[:4].isalpha() else name}".encode()) % FOLDS
