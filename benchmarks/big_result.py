"""CPU time and memory for a long statement's assembly and exports, and /healthz during an export. Linux only.

python -m benchmarks.big_result [PAGES] [FORMAT ...]

The pages are made up, with 50 rows of 6 columns each. Memory is the rise in the peak of a process that does one step.
"""

import statistics
import sys
import tempfile
import time
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing
from pathlib import Path
from typing import Any

from fastapi.testclient import TestClient

from layout.exports.files import assemble_unfinished, export_file
from service.api.app import create_app
from service.api.context import Parts
from tests.support.big import draft, statement_pages, stored_job
from workers.config.service_settings import ServiceSettings
from workers.render.processes import Renderers
from workers.store.store import open_store


def megabytes(name: str) -> float:
    return int(Path("/proc/self/status").read_text().partition(f"{name}:")[2].split()[0]) / 1024


def cost(function: Callable[..., object], *args: Any) -> str:
    before, start = megabytes("VmRSS"), time.process_time()
    function(*args)
    return f"{time.process_time() - start:6.1f} s{megabytes('VmHWM') - before:6.0f} MB"


def report(name: str, function: Callable[..., object], *args: Any) -> None:
    with closing(Renderers(1, 3600)) as child:
        print(f"  {name:10}{child.run(cost, function, *args)}", flush=True)


def health(folder: Path, result: Path) -> None:
    with closing(open_store(ServiceSettings(data_dir=folder / "data"))) as store, result.open("rb") as file:
        job, app = stored_job(store, file), create_app(Parts(store, Renderers(1, 1), Renderers(1, 1)))
        with TestClient(app, "http://localhost") as client, ThreadPoolExecutor() as threads:

            def ask() -> float:
                time.sleep(0.05)
                start = time.perf_counter()
                client.get("/healthz").raise_for_status()
                return 1000 * (time.perf_counter() - start)

            idle, busy = [ask() for _ in range(20)], []
            export = threads.submit(client.get, f"/v1/jobs/{job.id}/result?format=xlsx")
            while not busy or not export.done():
                busy.append(ask())
            export.result().raise_for_status()
    for name, times in {"idle": idle, "during an XLSX": busy}.items():
        print(f"/healthz {name}: median {statistics.median(times):.1f} ms, worst {max(times):.0f} ms")


if __name__ == "__main__":
    count = int(sys.argv[1]) if sys.argv[1:] else 1000
    with tempfile.TemporaryDirectory() as scratch:
        pages, result, out = (Path(scratch) / name for name in ("pages", "result", "out"))
        with pages.open("wb") as lines:
            lines.writelines(page + b"\n" for page in statement_pages(count))
        for stitch in (True, False):
            print("one table" if stitch else "a table a page")
            report("assembly", assemble_unfinished, draft(count, stitch), pages, None, None, result)
            for name in sys.argv[2:] or ("xlsx", "csv", "jsonl", "html", "md"):
                report(name, export_file, result, name, None, out)
        health(Path(scratch), result)
