"""Whiteout's own CPU time: for a page in model mode, for a token in the detector, and to start.

python -m benchmarks.own_time ICDAR

A page's time is all that the pipeline and its renderer spend: drawing, segmenting, encoding, streaming, matching
and merging. A stand-in in another process answers with the page's whole text, as native mode read it.
The peer is PyMuPDF's `find_tables(refine=True)` on the same pages. Each is run once before it is timed.
"""

import html
import json
import multiprocessing
import statistics
import subprocess
import sys
import tempfile
import threading
import time
from collections.abc import Callable, Iterator
from contextlib import closing
from itertools import cycle, groupby
from multiprocessing.connection import Connection
from pathlib import Path

import psutil
import pymupdf

from benchmarks.paced import Unwatched
from layout.answers.dialects.markdown import MarkdownParser
from layout.answers.images.pieces import full_page_piece
from layout.result import Result
from tests.support.answers import natively
from tests.support.documents import Layout, Table, draw, rendered_page
from tests.support.model_server import ModelServer, tokens
from tests.support.running import WHITEOUT
from tests.support.simulated_qwen import table_html
from workers.config.options import Options
from workers.config.settings import load_settings
from workers.detection.detector import Detector
from workers.detection.evidence import Evidence
from workers.pipeline.documents import Pipeline

PAGES = "eu-001:1 eu-003:1 eu-005:2 eu-007:1 eu-009a:1 us-001:1 us-003:1 us-005:1 us-007:2 us-009:1"


def answer_of(result: Result) -> Iterator[str]:
    page, tables = result.pages[0], {table.id: table for table in result.tables}
    for element in page.elements:
        box = " ".join(
            str(round(1000 * side / size))
            for side, size in zip(element.bbox, (page.width, page.height) * 2, strict=True)
        )
        yield f'<div class="{element.kind}" data-bbox="{box}">'
        if element.table_id:
            yield "<table>"
            for _, row in groupby(tables[element.table_id].cells, lambda cell: cell.row):
                spans = (
                    (c, f' rowspan="{c.row_span}" colspan="{c.col_span}"' * (c.row_span + c.col_span > 2)) for c in row
                )
                yield "<tr>" + "".join(f"<td{span}>{html.escape(cell.text)}</td>" for cell, span in spans) + "</tr>"
            yield "</table>"
        yield f"{html.escape(element.text or '')}</div>"


def serve(answers: list[str], pipe: Connection) -> None:
    turns = cycle(answers)
    pipe.send(ModelServer(lambda call: next(turns)).url)
    threading.Event().wait()


def cpu_of(work: Callable[[], object], but: int | None = None) -> float:
    def used() -> float:
        family = [psutil.Process(), *psutil.Process().children()]
        return sum(sum(process.cpu_times()[:2]) for process in family if process.pid != but)

    work()
    start = used()
    work()
    return used() - start


def single_pages(icdar: Path, folder: Path) -> Iterator[Path]:
    for name, number in (page.split(":") for page in PAGES.split()):
        document = pymupdf.open(icdar / f"{name}.pdf")
        document.select([int(number) - 1])
        document.save(folder / f"{name}.pdf", garbage=1)
        yield folder / f"{name}.pdf"


def pages(paths: list[Path]) -> dict[str, float]:
    peer = cpu_of(lambda: [pymupdf.open(path)[0].find_tables(refine=True) for path in paths])
    answers = ["".join(answer_of(natively(path))) for path in paths]
    ours, theirs = multiprocessing.Pipe()
    server = multiprocessing.get_context("spawn").Process(target=serve, args=(answers, theirs), daemon=True)
    server.start()
    settings, results = load_settings(vlm_url=ours.recv(), concurrency=1), []
    with closing(Pipeline(settings, Options(max_retries=0), Unwatched())) as pipeline:
        own = cpu_of(lambda: results.extend(pipeline.parse(map(pipeline.open, paths))), server.pid)
    found = [result.pages[0] for _, result in results]
    return {
        "ours": round(own / len(paths), 3), "peer": round(peer / len(paths), 3), "ratio": round(own / peer, 2),
        "tokens": statistics.mean(page.attempts[0].output_tokens for page in found),
        "clean": statistics.mean(page.status == "clean" for page in found),
    }  # fmt: skip


def detector(folder: Path) -> dict[str, float]:
    """Microseconds a token, which is also tenths of a percent of a core at 1,000 tokens a second."""
    rows = [[f"Entry {n}", *(f"{(n * 7919 + c * 104729) % 9973}.{n + 10}" for c in range(7))] for n in range(48)]
    rendered, stream = rendered_page(draw(Layout([Table("Ledger", rows, pitch=15)])), folder), tokens(table_html(rows))
    start, parser = time.thread_time(), MarkdownParser()
    events = [parser.push(token) for token in stream]
    parsing, quarter, quarters = time.thread_time() - start, len(stream) // 4, []
    watcher = Detector(Evidence(rendered, full_page_piece(rendered.image, rendered.words)))
    for first in range(0, 4 * quarter, quarter):
        start = time.thread_time()
        loops = [watcher.push(stream[n], events[n], n + 1) for n in range(first, first + quarter)]
        quarters.append(1e6 * (time.thread_time() - start) / quarter)
        assert not any(loops)
    mean = statistics.mean(quarters)
    return {
        "tokens": len(stream), "us_a_token": round(mean, 1),
        "last_quarter_over_first": round(quarters[3] / quarters[0], 2),
        "over_parsing": round(mean / (1e6 * parsing / len(stream)), 2),
    }  # fmt: skip


def start_up() -> dict[str, float]:
    def seconds(*command: str) -> float:
        start = time.perf_counter()
        subprocess.run(command, check=True, capture_output=True)
        return time.perf_counter() - start

    ours, bare = (
        min(seconds(*c) for _ in range(5)) for c in ((WHITEOUT, "--help"), (sys.executable, "-c", "import typer"))
    )
    return {"help_seconds": round(ours, 2), "over_importing_typer": round(ours / bare, 2)}


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as scratch:
        print("start", json.dumps(start_up()), flush=True)
        print("detector", json.dumps(detector(Path(scratch))), flush=True)
        print("page", json.dumps(pages(list(single_pages(Path(sys.argv[1]), Path(scratch))))))
