"""Native mode against other table extractors, on filled forms, their scans and ICDAR 2013.

python -m benchmarks.peers TOOLS CORPUS OUT [--seed N] [--peers NAME,...]

Camelot and pdfplumber are not dependencies: pip install camelot-py pdfplumber. No peer reads scans.
A peer's text outside its tables is in its result too, so that recall is a fair comparison.
"""

import argparse
import json
import subprocess
import sys
from collections.abc import Iterator
from pathlib import Path
from typing import Any

import pymupdf

from benchmarks.forms import fill, parse
from workers.render.layout_model import cell_slots

Found = tuple[int, pymupdf.Rect, list[tuple[int, int, int, int, str]]]  # a table's page, box and cells


def by_pymupdf(path: Path) -> Iterator[Found]:
    for page in pymupdf.open(path):
        for table in page.find_tables(union=True, refine=True).tables:
            cells = [(*slot, cell.text) for slot, cell in cell_slots(table.placements)]
            yield page.number + 1, pymupdf.Rect(table.bbox), cells


def by_camelot(path: Path) -> Iterator[Found]:
    import camelot

    for table in camelot.read_pdf(str(path), pages="all", flavor="hybrid", suppress_stdout=True):
        (x0, y0, x1, y1), height = table._bbox, pymupdf.open(path)[int(table.page) - 1].rect.height
        yield int(table.page), pymupdf.Rect(x0, height - y1, x1, height - y0), _plain(table.df.values.tolist())


def by_pdfplumber(path: Path) -> Iterator[Found]:
    import pdfplumber

    with pdfplumber.open(path) as document:
        for page in document.pages:
            for table in page.find_tables():
                yield page.page_number, pymupdf.Rect(table.bbox), _plain(table.extract())


PEERS = {"pymupdf": by_pymupdf, "camelot": by_camelot, "pdfplumber": by_pdfplumber}


def _plain(rows: list[list[str | None]]) -> list[tuple[int, int, int, int, str]]:
    return [(r, c, 1, 1, text or "") for r, row in enumerate(rows) for c, text in enumerate(row)]


def result_of(path: Path, found: list[Found]) -> dict[str, Any]:
    names = ("row", "col", "row_span", "col_span", "text")
    tables = [{"cells": [dict(zip(names, cell, strict=True), page=n) for cell in cells]} for n, _, cells in found]
    pages = []
    for page in pymupdf.open(path):
        boxes = [box for number, box, _ in found if number == page.number + 1]
        rest = [
            w[4] for w in page.get_text("words") if not any(((w[0] + w[2]) / 2, (w[1] + w[3]) / 2) in b for b in boxes)
        ]
        size = {"width": page.rect.width, "height": page.rect.height}
        pages.append({"status": "clean", "unread": [], "elements": [{"kind": "text", "text": " ".join(rest)}], **size})
    return {"pages": pages, "tables": tables}


def run_peer(name: str, files: list[Path], out: Path) -> None:
    out.mkdir(parents=True, exist_ok=True)
    for path in (path for path in files if not (out / f"{path.stem}.json").exists()):
        try:
            found = list(PEERS[name](path))
        except ImportError:
            raise
        except Exception as error:  # a peer's crash costs it that file
            print(f"{name} failed on {path.name}: {error!r}", file=sys.stderr)
            found = []
        (out / f"{path.stem}.json").write_text(json.dumps(result_of(path, found)))


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    for name in ("tools", "corpus", "out"):
        parser.add_argument(name, type=Path)
    parser.add_argument("--seed", type=int, default=1)
    parser.add_argument("--peers", type=lambda names: list(filter(None, names.split(","))), default=list(PEERS))
    args = parser.parse_args()
    fill(args.tools, args.corpus / "forms", args.out, args.seed, [])
    sets = [("filled", args.out / "digital"), ("filled", args.out / "scan"), ("icdar", args.corpus / "icdar2013")]
    for kind, truth in sets:
        for name in ["whiteout", *(args.peers if truth.name != "scan" else [])]:
            files, out = sorted(truth.glob("*.pdf")), args.out / f"{truth.name}-{name}"
            if name == "whiteout":
                parse(files, out, ["--mode", "native"])
            else:
                run_peer(name, files, out)
            score = subprocess.check_output([sys.executable, args.tools / "score.py", kind, truth, out], text=True)
            print(f"{truth.name:10} {name:11} {score.splitlines()[-1]}", flush=True)


if __name__ == "__main__":
    main()
