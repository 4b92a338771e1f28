"""Peak memory: `parse` on one file of 1,000 pages against one of 100, and a worker with the embedded model.

python -m benchmarks.memory native|model [FORM] [--scans] [--pages N [N ...]]

Memory is the sum of the proportional set sizes of a process and its children. In model mode the long files go to
a stand-in that answers at once. FORM goes to the real model, through `whiteout worker` on Redis and PostgreSQL.
With --scans each page is a noisy JPEG of its own. On a larger machine, start this with `taskset -c 0,1`.
"""

import argparse
import subprocess
import tempfile
import time
from collections.abc import Callable
from contextlib import closing, suppress
from pathlib import Path

import psutil
import pymupdf

from benchmarks import paced
from benchmarks.scans import scan_of
from tests.support.programs import Postgres, Redis
from tests.support.running import WHITEOUT, Service, at_scale


def peak_megabytes(process: psutil.Process, has_ended: Callable[[], object]) -> float:
    peak = 0
    while not has_ended():
        with suppress(psutil.Error):
            peak = max(peak, sum(p.memory_full_info().pss for p in (process, *process.children(recursive=True))))
        time.sleep(0.5)
    return peak / 1e6


def long_file(folder: Path, pages: int, is_scan: bool) -> Path:
    if not is_scan:
        return paced.documents(folder, 1, pages)[0]
    with pymupdf.open(scan_of(paced.documents(folder, 1, 1)[0], folder)) as page, pymupdf.open() as document:
        for _ in range(pages):
            document.insert_pdf(page)
        document.save(path := folder / "scans.pdf")
    return path


def of_parse(options: list[str], path: Path) -> float:
    command = [WHITEOUT, "parse", path, "-o", path.parent / "out", *options]
    process = psutil.Popen(command, stderr=subprocess.DEVNULL)
    peak = peak_megabytes(process, lambda: process.poll() is not None)
    assert process.returncode == 0
    return peak


def of_worker(form: Path, folder: Path) -> float:
    with closing(Redis()) as redis, closing(Postgres()) as postgres:
        settings = at_scale(redis, postgres, folder=folder / "files") | {"vlm_url": "embedded", "concurrency": 1}
        with closing(Service(folder, **settings)) as service:
            job = service.start().job(form.read_bytes())
            peak = peak_megabytes(service.workers[0], lambda: service.now(job)["finished_at"])
            assert service.now(job)["state"] == "done"
            return peak


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("mode", choices=["native", "model"])
    parser.add_argument("form", type=Path, nargs="?")
    parser.add_argument("--scans", action="store_true")
    parser.add_argument("--pages", type=int, nargs="+", default=[100, 1000])
    args = parser.parse_args()
    with tempfile.TemporaryDirectory() as scratch:
        options = ["--mode", "native"] if args.mode == "native" else ["--vlm-url", paced.server(paced=False).url]
        for pages in args.pages:
            peak = of_parse(options, long_file(Path(scratch, str(pages)), pages, args.scans))
            print(f"{pages:,} pages: {peak:.0f} MB", flush=True)
        if args.form:
            print(f"a worker with the embedded model: {of_worker(args.form, Path(scratch) / 'service'):.0f} MB")
