"""What ten times the labels or rows on one page cost in `native` mode, as a multiple of the CPU time.

python -m benchmarks.crowded

Labels are scattered over a page of one size, as on a map or a wiring plan. Rows make the page taller.
Each time is the least of three runs, in this process.
"""

import json
import random
import tempfile
from collections.abc import Callable
from functools import partial
from pathlib import Path

import pymupdf

from benchmarks.limits import cpu, ledger_page
from workers.allocation import collect_seldom, keep_freed_memory
from workers.render import jobs
from workers.render.source import identify

COLUMNS, ROWS = 22, 100  # of the places on an A3 page, each of which may get a label
PITCH = 37, 11.5  # points


def labels_page(path: Path, count: int) -> None:
    chance, page = random.Random(0), pymupdf.open().new_page(width=842, height=1191)
    shape = page.new_shape()
    for place in chance.sample(range(COLUMNS * ROWS), count):
        row, col = divmod(place, COLUMNS)
        at = 14 + PITCH[0] * col + chance.uniform(0, 12), 24 + PITCH[1] * row + chance.uniform(0, 5)
        shape.insert_text(at, f"{chance.choice(['R', 'C', 'TP', ''])}{chance.randrange(10, 1000)}", fontsize=6)
    shape.commit()
    page.parent.save(path)


PAGES: dict[str, tuple[Callable[[Path, int], object], int]] = {
    "labels": (labels_page, 200),
    "ruled rows": (partial(ledger_page, ruled=True), 40),
    "unruled rows": (partial(ledger_page, ruled=False), 40),
}


def seconds(path: Path, draw: Callable[[Path, int], object], count: int) -> float:
    draw(path, count)
    return min(cpu(partial(jobs.read_natively, identify(path), 1)) for _ in range(3))


def main(folder: Path) -> None:
    collect_seldom()  # as a renderer does
    keep_freed_memory()
    for name, (draw, count) in PAGES.items():
        few, many = (seconds(folder / f"{name} {n}.pdf", draw, n) for n in (count, 10 * count))
        print(name, json.dumps({count: round(few, 2), 10 * count: round(many, 2), "ratio": round(many / few, 1)}))


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as scratch:
        main(Path(scratch))
