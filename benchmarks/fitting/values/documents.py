"""The labelled documents to fit on, and their results."""

import json
import zlib
from base64 import b85decode
from collections.abc import Iterator
from hashlib import sha256, shake_256
from pathlib import Path
from typing import Any, NamedTuple

from benchmarks.corpus import FOLDS
from layout.result import EngineInfo, File, Result
from layout.structure.assemble import assemble
from workers.render import jobs
from workers.render.source import identify

LABELS = Path(__file__).with_name("labels.jsonl")


class Document(NamedTuple):
    source: str
    path: Path
    issuer: str
    schema: str
    data: dict[str, Any]  # a key that is left out is not known
    is_real: bool

    @property
    def fold(self) -> int:
        return zlib.crc32(f"fold {self.issuer}".encode()) % FOLDS

    @property
    def origin(self) -> str:
        """Returns its repository, whose documents may all name one buyer, or else its issuer."""
        return self.source.partition("@")[0] if "@" in self.source else self.issuer


def real_documents(corpus: Path, fetched: Path) -> Iterator[Document]:
    """Yields the labelled documents. A source is `owner/repository@commit:path`, or a path in the corpus."""
    for label in map(json.loads, LABELS.read_text("utf-8").splitlines()):
        source = label["source"]
        path = fetched / source.replace(":", "/", 1) if "@" in source else corpus / source
        data = json.loads(zlib.decompress(masked(b85decode(label["data"]), path)))
        yield Document(source, path, label["issuer"], label["schema"], data, True)


def masked(data: bytes, document: Path) -> bytes:
    """Masks or unmasks a document's labels with its own bytes, so that they tell nothing to those who lack it."""
    return bytes(a ^ b for a, b in zip(data, shake_256(document.read_bytes()).digest(len(data)), strict=True))


def documents_beside_truth(folder: Path, is_real: bool) -> Iterator[Document]:
    """Yields each document of a folder that has a NAME.truth.json."""
    for path in sorted(folder.iterdir()):
        if path.suffix != ".json" and (beside := path.with_suffix(".truth.json")).exists():
            truth, source = json.loads(beside.read_text("utf-8")), f"{folder.name}/{path.name}"
            yield Document(source, path, truth.get("family", path.stem), truth["schema"], truth["data"], is_real)


def result_of(path: Path, cache: Path) -> Result:
    """Returns a document's result in `native` mode. It is cached, since reading is far slower than fitting."""
    kept = cache / f"{sha256(path.read_bytes()).hexdigest()[:16]}.json"
    if not kept.exists():
        source = identify(path)
        pages = [jobs.read_natively(source, number + 1) for number in range(len(jobs.page_sizes(source)))]
        about = File(name=path.name, sha256="", page_count=len(pages))
        engine = EngineInfo(kind="native", model=None, version="", options={})
        kept.write_text(assemble(about, engine, pages).model_dump_json(), "utf-8")
    return Result.model_validate_json(kept.read_bytes())
