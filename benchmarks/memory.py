"""Peak memory: `parse` on one file of 1,000 pages against one of 100, and a worker with the embedded model.

python -m benchmarks.memory native|model [FORM]

Memory is the sum of the proportional set sizes of a process and its children. In model mode the long files go to
a stand-in that answers at once. FORM goes to the real model, through `whiteout worker` on Redis and PostgreSQL.
"""

import subprocess
import sys
import tempfile
import time
from collections.abc import Callable
from contextlib import closing, suppress
from pathlib import Path

import psutil

from benchmarks import paced
from tests.support.programs import Postgres, Redis
from tests.support.running import WHITEOUT, Service, at_scale


def peak_megabytes(process: psutil.Process, has_ended: Callable[[], object]) -> float:
    peak = 0
    while not has_ended():
        with suppress(psutil.Error):
            peak = max(peak, sum(p.memory_full_info().pss for p in (process, *process.children(recursive=True))))
        time.sleep(0.5)
    return peak / 1e6


def of_parse(options: list[str], folder: Path, pages: int) -> float:
    command = [WHITEOUT, "parse", *paced.documents(folder / str(pages), 1, pages), "-o", folder / "out", *options]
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
    with tempfile.TemporaryDirectory() as scratch:
        options = ["--mode", "native"] if sys.argv[1] == "native" else ["--vlm-url", paced.server(paced=False).url]
        few, many = (of_parse(options, Path(scratch), pages) for pages in (100, 1000))
        print(f"100 pages: {few:.0f} MB; 1,000 pages: {many:.0f} MB, {many / few:.2f} times", flush=True)
        for path in sys.argv[2:]:
            print(f"a worker with the embedded model: {of_worker(Path(path), Path(scratch) / 'service'):.0f} MB")
