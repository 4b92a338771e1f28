"""Whiteout's own CPU time for a scan in model mode, against native mode on an earlier commit.

python -m benchmarks.scan_time ICDAR [--commit 3fb036f] [--every N]

The pages are `own_time`'s, as scans, and ours is timed as it is there. The stand-in answers with what native mode
reads in each page's original. The earlier commit comes from Git. Neither side's start is counted.
"""

import argparse
import json
import multiprocessing
import os
import statistics
import subprocess
import sys
import tempfile
from contextlib import closing
from pathlib import Path

from benchmarks.own_time import answer_of, cpu_of, serve, single_pages
from benchmarks.paced import Unwatched
from benchmarks.scans import scan_of
from tests.support.answers import natively
from workers.config.options import Options
from workers.config.settings import load_settings
from workers.pipeline.documents import Pipeline

NATIVE = """
import pathlib, sys, time
from workers import allocation
from workers.render import jobs, source
allocation.collect_seldom(), allocation.keep_freed_memory()
scans = [source.identify(pathlib.Path(path)) for path in sys.argv[1:]]
jobs.read_natively(scans[0], 1)
start = time.process_time()
for scan in scans:
    jobs.read_natively(scan, 1)
print(time.process_time() - start)
"""


def native_seconds(commit: str, scans: list[Path], folder: Path) -> float:
    """Returns the CPU time of native mode on a commit. It gets a cache of its own, or it would replace our networks."""
    folder.mkdir()
    archive = subprocess.check_output(["git", "archive", commit], cwd=Path(__file__).parents[1])
    subprocess.run(["tar", "-x"], input=archive, cwd=folder, check=True)
    environment = os.environ | {"PYTHONPATH": str(folder), "XDG_CACHE_HOME": str(folder / "cache")}
    return float(
        subprocess.check_output([sys.executable, "-c", NATIVE, *scans], cwd=folder, env=environment).split()[-1]
    )


def measure(paths: list[Path], commit: str, folder: Path) -> dict[str, float]:
    scans, answers = [scan_of(path, folder) for path in paths], ["".join(answer_of(natively(path))) for path in paths]
    earlier = native_seconds(commit, scans, folder / "earlier")
    ours, theirs = multiprocessing.Pipe()
    server = multiprocessing.get_context("spawn").Process(target=serve, args=(answers, theirs), daemon=True)
    server.start()
    settings, results = load_settings(vlm_url=ours.recv(), concurrency=1), []
    with closing(Pipeline(settings, Options(max_retries=0), Unwatched())) as pipeline:
        # One file at a time, since the stand-in gives its answers in turn.
        own = cpu_of(lambda: [results.extend(pipeline.parse([pipeline.open(scan)])) for scan in scans], server.pid)
    return {
        "ours": own / len(scans),
        "earlier_native": earlier / len(scans),
        "ratio": own / earlier,
        "clean": statistics.mean(result.pages[0].status == "clean" for _, result in results),
    }


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("icdar", type=Path)
    parser.add_argument("--commit", default="3fb036f")
    parser.add_argument("--every", type=int, default=1, help="take every Nth page")
    args = parser.parse_args()
    with tempfile.TemporaryDirectory() as scratch:
        figures = measure(list(single_pages(args.icdar, Path(scratch)))[:: args.every], args.commit, Path(scratch))
    print(json.dumps({key: round(value, 2) for key, value in figures.items()}))
