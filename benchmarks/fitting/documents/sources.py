"""The documents to fit on and to measure on, each with its kind and its issuer."""

import json
from collections.abc import Iterator
from pathlib import Path
from typing import NamedTuple

from benchmarks.corpus import fold, is_set_aside, issuer
from benchmarks.fitting.values.documents import LABELS

OTHERS = Path(__file__).with_name("labels.jsonl")
BY_PREFIX = {
    "inv": "invoice", "invoice": "invoice", "creditnote": "invoice", "utility": "invoice", "rcpt": "receipt",
    "receipt": "receipt", "sroie": "receipt", "bank": "bank_statement", "card": "bank_statement",
    "stmt": "bank_statement", "statement": "bank_statement",
}  # fmt: skip
SUFFIXES = (".pdf", ".png", ".jpg")


class Source(NamedTuple):
    path: Path
    kind: str
    issuer: str
    is_real: bool = True

    @property
    def fold(self) -> int:
        return fold(self.issuer)


def in_corpus(corpus: Path, names: tuple[str, ...], set_aside: bool) -> Iterator[Source]:
    for path in sorted(path for name in names for path in (corpus / name).iterdir() if path.suffix in SUFFIXES):
        if is_set_aside(path) == set_aside:
            yield Source(path, _kind(path), issuer(path))


def fetched_documents(fetched: Path) -> Iterator[Source]:
    """Yields the documents from public repositories. Each is at `owner/repository@commit/path`."""
    for label in (json.loads(line) for file in (LABELS, OTHERS) for line in file.read_text("utf-8").splitlines()):
        if "@" in (source := label["source"]):
            yield Source(fetched / source.replace(":", "/", 1), label.get("kind") or label["schema"], label["issuer"])


def generated_documents(folder: Path) -> Iterator[Source]:
    for path in sorted(folder.glob("*.pdf")):
        yield Source(path, _kind(path), path.stem, is_real=False)


def _kind(path: Path) -> str:
    return BY_PREFIX.get(path.stem.replace("-", "_").partition("_")[0], "other")
