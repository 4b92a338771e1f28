"""A real model's own tables against the checked result, page by page, on ICDAR 2013.

python -m benchmarks.checked TOOLS ICDAR STREAMS NAME:PAGE...

"own" is the model's first answer as it wrote it, "model_only" adds recovery and the page's grid, and "checked"
is the default. Answers are kept in STREAMS, so that the three share them and a second run asks nothing.
"""

import hashlib
import json
import sys
import xml.etree.ElementTree as ET
from collections.abc import Generator
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing
from dataclasses import astuple, dataclass, replace
from functools import partial
from importlib import import_module
from pathlib import Path
from threading import Event
from typing import Any

from benchmarks.true_answers import grid_of
from layout.answers.dialects.answer import Answer
from layout.answers.dialects.doctags import DocTagsParser
from layout.answers.dialects.markdown import MarkdownParser
from workers.config.options import Options
from workers.config.settings import load_settings
from workers.engines.base import Engine, Request, StreamChunk
from workers.engines.choose import open_engine
from workers.recovery.loop import read_page
from workers.recovery.reader import Reader, reader_for
from workers.render import jobs
from workers.render.processes import Renderers
from workers.render.source import identify

Cells = list[tuple[int, int, int, int, str]]  # row, column, their spans, and text


@dataclass
class Recording:
    engine: Engine
    folder: Path

    def __getattr__(self, name: str) -> Any:
        return getattr(self.engine, name)

    def path(self, request: Request) -> Path:
        asked = request.image.tobytes() + f"{request.image.size}{request.prompt}".encode()
        return self.folder / f"{hashlib.sha256(asked).hexdigest()[:24]}.json"

    def stream(self, request: Request) -> Generator[StreamChunk, None, None]:
        path = self.path(request)
        chunks = [StreamChunk(*chunk) for chunk in json.loads(path.read_text())] if path.exists() else []
        yield from chunks
        if chunks and chunks[-1].finish:
            return
        with closing(self.engine.stream(request)) as live:
            try:
                for index, chunk in enumerate(live):
                    if index >= len(chunks):
                        chunks.append(chunk)
                        yield chunk
            finally:
                path.write_text(json.dumps(list(map(astuple, chunks))))


def own_tables(text: str, dialect: str) -> list[Cells]:
    answer, parser = Answer(), MarkdownParser() if dialect == "qwen" else DocTagsParser()
    for event in parser.push(text) + parser.finish():
        answer.add(event)
    tables = (block.entries for block in answer.blocks if block.kind == "table")
    return [[(e.row, e.col, e.row_span, e.col_span, e.text) for e in entries] for entries in tables]


def f1(score: Any, tables: list[Cells], truth: list[Cells]) -> float:
    got, want = (
        sum(
            (score.relations([(range(r, r + h), range(c, c + w), t) for r, c, h, w, t in cells]) for cells in side),
            score.Counter(),
        )
        for side in (tables, truth)
    )
    return round(score.ratio(2 * (got & want).total(), got.total() + want.total()), 3)


def measure(score: Any, reader: Reader, renderers: Renderers, folder: Path, name: str) -> dict[str, float]:
    stem, number = name.split(":")[0], int(name.split(":")[1])
    regions = [r for r in ET.parse(folder / f"{stem}-str.xml").iter("region") if int(r.attrib["page"]) == number]
    truth = [[(t, c, b + 1 - t, r + 1 - c, text) for t, c, b, r, text in set(grid_of(one).values())] for one in regions]
    source, requests = identify(folder / f"{stem}.pdf"), []
    rendered, find_zones = (
        renderers.run(jobs.render, source, number),
        partial(renderers.run, jobs.find_zones, source, number),
    )
    reader, scores = replace(reader, find_zones=find_zones, on_attempt=lambda _, request: requests.append(request)), {}
    for run in ("model_only", "checked"):
        tables = read_page(rendered, number, replace(reader, model_only=run == "model_only")).tables
        scores[run] = f1(
            score, [[(c.row, c.col, c.row_span, c.col_span, c.text) for c in t.cells] for t in tables], truth
        )
    first = "".join(chunk[0] for chunk in json.loads(reader.engine.path(requests[0]).read_text()))
    scores = {"own": f1(score, own_tables(first, reader.profile.dialect), truth), **scores}
    print(name, json.dumps(scores), flush=True)
    return scores


def main(tools: Path, folder: Path, streams: Path, names: list[str]) -> int:
    sys.path.insert(0, str(tools))
    streams.mkdir(parents=True, exist_ok=True)
    score, settings = import_module("score"), load_settings()
    with closing(open_engine(settings)) as engine, closing(Renderers(1, settings.render_seconds)) as renderers:
        reader = reader_for(Recording(engine, streams), settings, Options(), Event())
        with ThreadPoolExecutor(settings.requests_in_flight) as threads:
            pages = list(threads.map(partial(measure, score, reader, renderers, folder), names))
    means = {run: round(sum(page[run] for page in pages) / len(pages), 3) for run in pages[0]}
    lower = [name for name, page in zip(names, pages, strict=True) if page["checked"] < max(page.values())]
    print(json.dumps(means | {"lower": lower}))
    return bool(lower) or means["checked"] <= means["own"]


if __name__ == "__main__":
    sys.exit(main(*map(Path, sys.argv[1:4]), sys.argv[4:]))
