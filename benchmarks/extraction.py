"""How well schemas are filled: two invoices, and a table of 122 rows on three pages, all read in native mode.

python -m benchmarks.extraction CORPUS ANSWERS [URL]

URL is an OpenAI-style server. Its answers are saved in the folder ANSWERS, and those found there are replayed.
The invoices' truth is model-labelled. The long table's is PyMuPDF's reading of it. A citation is right if
the PDF's own text has the value inside the cited box.
"""

import hashlib
import json
import re
import subprocess
import sys
import threading
from collections import Counter
from collections.abc import Generator, Iterator
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing
from dataclasses import astuple, dataclass, field
from datetime import date, datetime
from pathlib import Path
from typing import Any

import pymupdf

from layout.errors import ModelError
from layout.result import Extraction, Result
from workers.engines.base import StreamChunk
from workers.engines.server import ServerEngine
from workers.extraction.extract import fill_schema
from workers.extraction.server import JsonServer

SECONDS = 900
CONTOSO = {
    "invoice_number": "INV-100",
    "invoice_date": date(2019, 11, 15),
    "due_date": date(2019, 12, 15),
    "customer_name": "MICROSOFT CORPORATION",
    "subtotal": 100.0,
    "sales_tax": 10.0,
    "amount_due": 610.0,
    "line_items": [
        {"code": "A123", "description": "Consulting Services", "quantity": 2, "unit_price": 30.0, "amount": 60.0},
        {"code": "B456", "description": "Document Fee", "quantity": 3, "unit_price": 10.0, "amount": 30.0},
        {"code": "C789", "description": "Printing Fee", "quantity": 10, "unit_price": 1.0, "amount": 10.0},
    ],
}
STATEMENT = {
    "customer": "Wingtip Toys",
    "receipt_number": "9876",
    "live_delivery": True,
    "video_delivery": False,
    "subtotal": 10375.0,
    "total": 10686.25,
    "line_items": [
        {"description": "Manager Training", "price": 3500.0, "amount": 3500.0},
        {"description": "Manager Training", "price": 3500.0, "amount": 3500.0},
        {"description": "Leadership Training", "price": 4500.0, "amount": 3375.0},
    ],
}
TYPES = {str: "string", bool: "boolean", int: "integer", float: "number"}


@dataclass
class RecordedModel:
    """Replays the answers saved in a folder, and asks the server for the others and saves them."""

    folder: Path
    server: JsonServer | None
    tokens: list[int] = field(default_factory=list)  # of each answer

    def stream(self, prompt: str, schema: dict[str, Any], stop: threading.Event) -> Generator[StreamChunk, None, None]:
        path = self.folder / f"{hashlib.sha256(json.dumps([prompt, schema]).encode()).hexdigest()[:16]}.json"
        self.tokens.append(0)
        with closing(self._replayed(path) if path.exists() else self._live(path, prompt, schema, stop)) as chunks:
            for chunk in chunks:
                self.tokens[-1] = chunk.tokens
                yield chunk

    def _replayed(self, path: Path) -> Generator[StreamChunk, None, None]:
        yield from (StreamChunk(*chunk) for chunk in json.loads(path.read_text())["chunks"])
        raise ModelError("not_recorded", f"{path.name} was cut sooner than it would be now.")

    def _live(self, path: Path, prompt: str, *rest: Any) -> Generator[StreamChunk, None, None]:
        if not self.server:
            raise ModelError("not_recorded", "This answer is not among the saved ones, and no URL is given.")
        taken = []
        try:
            with closing(self.server.stream(prompt, *rest)) as chunks:
                for chunk in chunks:
                    taken.append(astuple(chunk))
                    yield chunk
        except GeneratorExit:
            path.write_text(json.dumps({"prompt": prompt, "chunks": taken}))
            raise


def long_table_truth(path: Path, names: tuple[str, ...]) -> dict[str, Any]:
    tables = [table for page in pymupdf.open(path) for table in page.find_tables()]
    rows = [[" ".join((text or "").split()) for text in row] for table in tables for row in table.extract()]
    rows = [row for row in rows if re.fullmatch(r"[\d/ ]+", row[0])]
    typed = ((datetime.strptime(r[0].replace(" ", ""), "%m/%d/%Y").date(), r[3], r[4], int(r[5])) for r in rows)
    return {"notices": [dict(zip(names, row, strict=True)) for row in typed]}


def schema_for(truth: Any) -> dict[str, Any]:
    """Returns a schema of the truth's names and types, with every field required."""
    if isinstance(truth, dict):
        return {"type": "object", "properties": {k: schema_for(v) for k, v in truth.items()}, "required": list(truth)}
    if isinstance(truth, list):
        return {"type": "array", "items": schema_for(truth[0])}
    return {"type": "string", "format": "date"} if isinstance(truth, date) else {"type": TYPES[type(truth)]}


def leaves(value: Any, pointer: str = "") -> Iterator[tuple[str, Any]]:
    if isinstance(value, dict | list):
        for key, inner in value.items() if isinstance(value, dict) else enumerate(value):
            yield from leaves(inner, f"{pointer}/{key}")
    elif value is not None:
        yield pointer, value


def comparable(value: Any) -> Any:
    return str(value).casefold() if isinstance(value, str | date) else value


def is_printed(value: Any, pointer: str, text: str) -> bool:
    if isinstance(value, date):
        return bool(re.search(f"0?{value.month}/0?{value.day}/{value.year}", text.replace(" ", "")))
    if isinstance(value, bool):  # a tick is drawn, so look for its label
        value = pointer.replace("_", " ").strip("/")
    printed = f"{value:,.2f}".removesuffix(".00") if isinstance(value, float) else str(value)
    return printed.casefold().replace(" ", "") in "".join(text.casefold().split())


def score(path: Path, truth: dict[str, Any], extraction: Extraction) -> dict[str, Any]:
    wanted, given, pdf = dict(leaves(truth)), dict(leaves(extraction.data)), pymupdf.open(path)
    right = [key for key in given if comparable(given[key]) == comparable(wanted.get(key))]
    words = [page.get_text("words") for page in pdf]

    def text_in(pointer: str) -> str:
        page, box = extraction.citations[pointer].page, pymupdf.Rect(extraction.citations[pointer].bbox)
        inside = (w for w in words[page - 1] if pymupdf.Point((w[0] + w[2]) / 2, (w[1] + w[3]) / 2) in box)
        return " ".join(word[4] for word in inside)

    return {
        "status": extraction.status,
        "values": len(wanted),
        "right": len(right),
        "wrong": {key: given[key] for key in given if key not in right},
        "right_and_cited": sum(is_printed(wanted[key], key, text_in(key)) for key in right),
        "flags": dict(Counter(flag.code for flag in extraction.flags)),
        "error": extraction.error and extraction.error.detail,
    }


def read_once(path: Path, answers: Path) -> Result:
    """Returns the file's result. It is saved with the answers, which are valid for this reading only."""
    if not (saved := answers / f"{path.stem}.json").exists():
        subprocess.run([Path(sys.executable).with_name("whiteout"), "parse", "--mode=native", path, "-o", answers])
    return Result.model_validate_json(saved.read_bytes())


def main(corpus: Path, answers: Path, url: str | None) -> None:
    long = corpus / "oddities/multipage_header_once.pdf"
    cases = {
        "invoice": (corpus / "forms/invoice_contoso.pdf", CONTOSO),
        "statement": (corpus / "forms/invoice_project_statement.pdf", STATEMENT),
        "122 rows, named as the headers": (long, long_table_truth(long, ("notice_date", "company", "city", "no_of"))),
        "122 rows, named otherwise": (long, long_table_truth(long, ("notice_date", "employer", "town", "employees"))),
    }
    results = {path: read_once(path, answers) for path, _ in cases.values()}
    server = JsonServer([url], ServerEngine([url]).model, None, SECONDS) if url else None
    models = {name: RecordedModel(answers, server) for name in cases}
    with ThreadPoolExecutor(len(cases)) as threads:
        filled = {
            name: threads.submit(fill_schema, results[path], schema_for(truth), models[name], threading.Event())
            for name, (path, truth) in cases.items()
        }
        for name, (path, truth) in cases.items():
            scored = score(path, truth, filled[name].result().extraction)
            print(json.dumps({"case": name, **scored, "tokens": models[name].tokens}), flush=True)


if __name__ == "__main__":
    main(Path(sys.argv[1]), Path(sys.argv[2]), sys.argv[3] if len(sys.argv) > 3 else None)
