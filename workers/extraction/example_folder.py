"""Reads a folder of examples: documents, each beside STEM.json with its right data."""

import json
import tempfile
from hashlib import sha256
from pathlib import Path
from typing import Any

from layout.errors import BadOption, RefusedFile, RenderFailed
from layout.extraction.builtin.names import AUTO
from layout.extraction.builtin.schemas import SCHEMAS
from layout.extraction.examples.learning import learn
from layout.extraction.examples.lessons import ExampleShelf
from layout.extraction.examples.model import Example, schema_key
from layout.result import EngineInfo, File
from layout.structure.assemble import assemble
from workers.config.options import Options
from workers.config.settings import Settings
from workers.pipeline.opening import open_file
from workers.render import jobs
from workers.render.processes import Renderers

DOCUMENTS = (".pdf", ".png", ".jpg", ".jpeg", ".tif", ".tiff", ".webp", ".bmp", ".gif", ".heic", ".docx", ".xlsx")
MAX_DATA_BYTES = 50_000_000
MAX_KEPT = 1000
STATEMENT_KEYS = SCHEMAS["bank_statement"]["properties"].keys() - SCHEMAS["invoice"]["properties"].keys()
_learnt: dict[str, Example] = {}  # by a digest of all that each was made from, for `whiteout.parse` in a loop


class ExampleFolder:
    """The examples of a folder, the last by name first. Raises `BadOption` for one that cannot be used."""

    def __init__(self, folder: Path, options: Options, settings: Settings, renderers: Renderers) -> None:
        if not (schema := options.schema):
            raise BadOption("bad_option", "--examples needs a schema, whose values they show.")
        self._schema, self._settings, self._renderers = schema, settings, renderers
        self._options = Options(
            "native", password=options.password, locale=options.locale, ocr_languages=options.ocr_languages
        )
        with tempfile.TemporaryDirectory(prefix="whiteout-") as copies:
            found = [self._example(document, Path(copies)) for document in _documents(folder)]
        self.digest = sha256("".join(digest for digest, _ in found).encode()).hexdigest()[:16]
        self.like = ExampleShelf([example for _, example in found]).like

    def _example(self, document: Path, copies: Path) -> tuple[str, Example]:
        data = self._data(document.with_suffix(".json"))
        try:
            file = open_file(document, self._options, self._settings, self._renderers, copies)
            digest = sha256(
                json.dumps([file.source.sha256, data, schema_key(self._schema), self._options.shown]).encode()
            ).hexdigest()
            if example := _learnt.get(digest):
                return digest, example
            pages = [self._renderers.run(jobs.read_natively, file.source, number) for number in file.numbers]
        except (RefusedFile, RenderFailed) as error:
            raise _bad_example(document, str(error)) from None
        about = File(name=document.name, sha256=file.source.sha256, page_count=len(file.sizes))
        engine = EngineInfo(kind="native", model=None, version="", options=self._options.shown)
        result = assemble(about, engine, pages, True, self._options.locale)
        name = self._schema if isinstance(self._schema, str) else None
        if name == AUTO:
            name = "invoice" if data.keys().isdisjoint(STATEMENT_KEYS) else "bank_statement"
        example = learn(result, name, data, {})
        if example.is_empty:
            raise _bad_example(document, f"None of the values in {document.stem}.json was found in it.")
        if len(_learnt) >= MAX_KEPT:
            _learnt.clear()
        _learnt[digest] = example
        return digest, example

    def _data(self, path: Path) -> Any:
        """Returns the data of a file that has only that, or has it as `data`, or is a whole result."""
        try:
            if path.stat().st_size > MAX_DATA_BYTES:
                raise _bad_example(path, f"It is over {MAX_DATA_BYTES // 10**6} MB.")
            given = json.loads(path.read_bytes(), parse_constant=lambda _: None)
        except OSError as error:
            raise _bad_example(path, f"It must hold its document's right data: {error.strerror}.") from None
        except (ValueError, RecursionError) as error:
            raise _bad_example(path, f"It is not JSON: {error}.") from None
        fields = {} if isinstance(self._schema, str) else self._schema.get("properties", {})
        for wrapper in ("extraction", "data"):
            if (
                isinstance(given, dict)
                and wrapper in given
                and (wrapper not in fields or "schema_version" in given or "citations" in given)
            ):
                given = given[wrapper]
        if not isinstance(given, dict) and isinstance(self._schema, str):
            raise _bad_example(path, "Its data must be an object.")
        return given


def _documents(folder: Path) -> list[Path]:
    try:
        found = [path for path in folder.iterdir() if path.suffix.lower() in DOCUMENTS and path.name[0] != "."]
    except OSError as error:
        raise BadOption(
            "bad_option", f"--examples takes a folder, and {folder} cannot be read: {error.strerror}."
        ) from None
    if not found:
        raise BadOption("bad_option", f"--examples takes a folder of PDFs or images, and {folder} has none.")
    return sorted(found, reverse=True)


def _bad_example(path: Path, cause: str) -> BadOption:
    return BadOption("bad_example", f"The example {path} cannot be used. {cause}")
