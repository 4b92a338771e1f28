"""Replay large models' real answers through the HTTP path, and count what Whiteout costs them.

python -m benchmarks.answers ANSWERS [--only NAME,...] [--list]

ANSWERS holds NAME.txt beside its page, NAME.pdf or NAME.png, and SOURCES.tsv, which names each model. A retry is
answered with nothing. A word of the answer is on the page if the text layer or a sure OCR has it; where less than half
of them are, the page is taken for handwriting, and they all count. Every formula counts, and must be as it was written.
An answer in which most long lines stand twice has run away: it must be stopped, and each of its lines counts once.
"""

import argparse
import csv
import json
import re
import sys
import threading
import unicodedata
from collections import Counter
from collections.abc import Iterator
from contextlib import closing
from dataclasses import replace
from functools import partial
from pathlib import Path
from typing import NamedTuple

from benchmarks.replay import render
from layout.answers.dialects.answer import Answer
from layout.page.rendered import RenderedPage
from layout.result import PageResult
from layout.text.latex import formula_spans
from tests.support.model_server import MODEL, ModelServer, tokens
from workers.config.options import Options
from workers.config.settings import load_settings
from workers.engines.choose import open_engine
from workers.engines.profiles import Profile
from workers.recovery.loop import read_page
from workers.recovery.reader import reader_for
from workers.render import jobs
from workers.render.source import identify

ONE_REQUEST, MOST_REQUESTS, KEPT = 0.8, 4, 0.99  # the targets
LONG_LINE = 40  # characters
_WORD = re.compile(r"[\u3040-\u9fff]|[^\W_\u3040-\u9fff]+")


class Outcome(NamedTuple):
    name: str
    status: str
    requests: int
    is_stopped: bool
    is_runaway: bool
    items: int  # the answer's words and formulas that are on the page
    lost: list[str]


def answers(folder: Path) -> Iterator[tuple[Path, Path, str]]:
    """Each answer that has a page, with that page and its model."""
    with (folder / "SOURCES.tsv").open(encoding="utf-8") as file:
        models = {row["file"]: row["model"] for row in csv.DictReader(file, delimiter="\t")}
    for path in sorted(folder.glob("*.txt")):
        for page in (folder / f"{path.name.split('.')[0]}.{kind}" for kind in ("pdf", "png", "jpg")):
            if page.exists():
                yield path, page, (models.get(path.name) or MODEL).split()[0]


def words(text: str) -> Counter[str]:
    return Counter(_WORD.findall(unicodedata.normalize("NFKC", text).casefold()))


def said(text: str, profile: Profile) -> tuple[Counter[str], Counter[str]]:
    """An answer's words, and its formulas with no spaces."""
    answer, parser, prose, formulas = Answer(), profile.parser((1000, 1000)), Counter[str](), Counter[str]()
    for event in parser.push(text) + parser.finish():
        answer.add(event)
    for entry in (entry.text for block in answer.blocks for entry in block.entries):
        for start, end in reversed(list(formula_spans(entry))):
            formulas["".join(entry[start:end].split())] += 1
            entry = f"{entry[:start]} {entry[end:]}"
        prose += words(entry)
    return prose, formulas


def lost_items(text: str, profile: Profile, rendered: RenderedPage, result: PageResult) -> tuple[int, list[str]]:
    prose, formulas = said(text, profile)
    seen = words(" ".join(word.text for word in rendered.words if word.source == "text_layer" or word.is_sure))
    wanted = prose & seen if 2 * (prose & seen).total() > prose.total() else prose
    texts = [element.text or "" for element in result.page.elements]
    found = " ".join([*texts, *(cell.text for table in result.tables for cell in table.cells)])
    kept = Counter({formula: "".join(found.split()).count(formula) for formula in formulas})
    return wanted.total() + formulas.total(), [*(wanted - words(found)).elements(), *(formulas - kept).elements()]


def replay(path: Path, page: Path, model: str) -> Outcome:
    text, rendered = path.read_text("utf-8"), render(page)
    server = ModelServer(lambda call: tokens(text if call is server.calls[0] else ""), model)
    settings = load_settings(vlm_url=server.url)
    try:
        with closing(open_engine(settings)) as engine:
            reader = reader_for(engine, settings, Options(), threading.Event())
            result = read_page(rendered, 1, replace(reader, find_zones=partial(jobs.find_zones, identify(page), 1)))
    finally:
        server.stop()
    is_stopped = bool(result.page.attempts[0].loop)
    long = Counter(line.strip() for line in text.splitlines() if len(line.strip()) > LONG_LINE)
    is_runaway = 2 * sum(count > 1 for count in long.values()) > len(long)
    once = "\n".join(dict.fromkeys(text.splitlines())) if is_runaway else text
    items, lost = lost_items(once, reader.profile, rendered, result)
    return Outcome(path.stem, result.page.status, len(server.calls), is_stopped, is_runaway, items, lost)


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("answers", type=Path)
    parser.add_argument("--only", type=lambda names: names.split(","))
    parser.add_argument("--list", action="store_true", help="print what was lost")
    args, outcomes = parser.parse_args(), []
    for path, page, model in answers(args.answers):
        if not args.only or path.stem in args.only:
            outcomes.append(one := replay(path, page, model))
            told = f"{one.status:9} {one.requests} requests, {len(one.lost)} of {one.items} lost"
            print(f"{one.name:26} {told}{', stopped' * one.is_stopped}", *one.lost * args.list, flush=True)
    summary = {
        "answers": len(outcomes),
        "one_request": round(sum(one.requests == 1 for one in outcomes) / len(outcomes), 3),
        "most_requests": max(one.requests for one in outcomes),
        "false_stops": sum(one.is_stopped > one.is_runaway for one in outcomes),
        "missed_loops": sum(one.is_stopped < one.is_runaway for one in outcomes),
        "kept": round(1 - sum(len(one.lost) for one in outcomes) / sum(one.items for one in outcomes), 4),
    }
    print(json.dumps(summary))
    is_cheap = summary["one_request"] >= ONE_REQUEST and summary["most_requests"] <= MOST_REQUESTS
    return not (is_cheap and summary["kept"] >= KEPT and not summary["false_stops"] + summary["missed_loops"])


if __name__ == "__main__":
    sys.exit(main())
