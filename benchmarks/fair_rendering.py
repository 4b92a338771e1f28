"""One owner's scan behind another's many, as a ratio to its time alone: python -m benchmarks.fair_rendering [PAGES]"""

import sys
import tempfile
import threading
import time
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing
from pathlib import Path

from tests.support.documents import draw, five_tables, scan
from workers.engines.choose import cores
from workers.render import jobs
from workers.render.processes import Renderers
from workers.render.source import SourceFile, source_of


def seconds(renderers: Renderers, source: SourceFile, stop: threading.Event | None = None) -> float:
    start = time.monotonic()
    renderers.run(jobs.render, source, 1, stop=stop)
    return time.monotonic() - start


def main(pages: int) -> None:
    with (
        tempfile.TemporaryDirectory() as folder,
        closing(Renderers(cores(), 600)) as renderers,
        ThreadPoolExecutor(pages + cores()) as threads,
    ):
        scan(draw(five_tables())).save(path := Path(folder, "scan.pdf"))
        source, stop = source_of(path, "pdf", "scan", None), threading.Event()
        owners = [renderers.for_owner(str(number)) for number in range(cores() + 1)]
        list(threads.map(lambda owner: seconds(owner, source), owners))  # every child loads its OCR
        alone = seconds(owners[0], source)
        for _ in range(pages):
            threads.submit(seconds, owners[1], source, stop)
        time.sleep(0.2)
        behind = seconds(owners[0], source)
        stop.set()
    print(f"alone {alone:.1f} s, behind {pages} scans {behind:.1f} s: {behind / alone:.2f} times, on {cores()} cores")


if __name__ == "__main__":
    main(int(sys.argv[1]) if sys.argv[1:] else 32)
