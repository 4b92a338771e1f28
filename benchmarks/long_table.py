"""CPU time for one table of 10,000 rows over that for one of 1,000, with rules and without.

python -m benchmarks.long_table [ROWS]

Each is a bank statement with a running balance, printed as a PDF and read in native mode in this process. The layout
model is left out, since it sees one page at a time. ROWS is the length of the shorter table.
"""

import random
import sys
import tempfile
import time
from collections.abc import Iterator
from contextlib import contextmanager
from datetime import date, timedelta
from pathlib import Path

import pymupdf

from layout.result import EngineInfo, File, Result
from layout.structure.assemble import assemble
from tests.support.statements import HEADER, PAYEES
from workers.engines.native import NoModel
from workers.engines.profiles import PROFILES
from workers.recovery.loop import read_page
from workers.recovery.reader import Reader
from workers.render import jobs
from workers.render.source import identify

EDGES = (50, 115, 335, 410, 485, 562)
TOP, PITCH, ROWS_A_PAGE = 50, 13.5, 50


def transactions(count: int) -> Iterator[list[str]]:
    chance, cents = random.Random(1), 50_000_000
    for n in range(count):
        amount = chance.randrange(100, 40_000) * chance.choice((1, -1))
        cents += amount
        sides = [f"{abs(amount) / 100:,.2f}" * is_used for is_used in (amount < 0, amount > 0)]
        day = date(2020, 1, 1) + timedelta(n // 10)
        yield [day.isoformat(), chance.choice(PAYEES), *sides, f"{cents / 100:,.2f}"]


def printed(rows: list[list[str]], is_ruled: bool, path: Path) -> Path:
    document = pymupdf.open()
    for start in range(0, len(rows), ROWS_A_PAGE):
        shape, lines = document.new_page(width=612, height=792).new_shape(), rows[start : start + ROWS_A_PAGE]
        for n, row in enumerate([HEADER, *lines]):
            top, font = TOP + n * PITCH, "helv" if n else "hebo"
            for col, text in enumerate(row):
                x = EDGES[col] + 4 if col < 2 else EDGES[col + 1] - 4 - pymupdf.get_text_length(text, font, 8)
                shape.insert_text((x, top + PITCH - 4), text, fontsize=8, fontname=font)
                if is_ruled:
                    shape.draw_rect((EDGES[col], top, EDGES[col + 1], top + PITCH))
        shape.finish(width=0.5)
        shape.commit()
    document.save(path, garbage=1)
    return path


def timed(path: Path) -> tuple[Result, dict[str, float]]:
    """Returns the result, and the CPU seconds of each stage."""
    seconds = dict.fromkeys(("rendering", "pages", "document"), 0.0)

    @contextmanager
    def stage(name: str) -> Iterator[None]:
        start = time.process_time()
        yield
        seconds[name] += time.process_time() - start

    source, parts = identify(path), []
    for number in range(1, len(jobs.page_sizes(source)) + 1):
        with stage("rendering"):
            rendered = jobs.render(source, number)
        with stage("pages"):
            reader = Reader(
                NoModel(), PROFILES["qwen"], mode="native", model_only=False, find_zones=lambda rendered: []
            )
            parts.append(read_page(rendered, number, reader))
    file = File(name=path.name, sha256=source.sha256, page_count=len(parts))
    with stage("document"):  # stitching, values and sums
        result = assemble(file, EngineInfo(kind="native", model=None, version="0", options={}), parts)
    return result, seconds | {"all": sum(seconds.values())}


def measured(count: int, is_ruled: bool, folder: Path) -> dict[str, float]:
    """Returns the stages' times, which count only if the table came out complete, with its balances checked."""
    rows = list(transactions(count))
    result, seconds = timed(printed(rows, is_ruled, folder / f"{count}-{is_ruled}.pdf"))
    assert [table.rows for table in result.tables] == [[HEADER, *rows]]
    assert sum(found.holds for found in result.tables[0].sums) >= count - 1
    return seconds


if __name__ == "__main__":
    few = int(sys.argv[1]) if sys.argv[1:] else 1000
    with tempfile.TemporaryDirectory() as scratch:
        for name, is_ruled in {"with rules": True, "without": False}.items():
            _, short, long = (measured(count, is_ruled, Path(scratch)) for count in (ROWS_A_PAGE, few, 10 * few))
            print(f"{name}: {few:,} rows, {10 * few:,} rows, ratio")
            for stage in short:
                ratio = long[stage] / short[stage]
                print(f"  {stage:10}{short[stage]:8.2f} s{long[stage]:8.2f} s{ratio:6.1f}", flush=True)
