"""`native` mode against pymupdf4llm: CPU time on digital pages and on scans, a cold start, and two cores against one.

python -m benchmarks.speed TOOLS CORPUS OUT [--only digital,prose,scans,cold,cores] [--every N]

The pages are those that degrade.py takes from CORPUS/business and CORPUS/papers, and for prose those of
CORPUS/dpbench as they are. Each figure is of a whole command, with its start and its child processes. The peer runs
twice: as it ships, with a thread for each core, and held to one thread, which costs it less CPU time. On scans it reads
with RapidOCR. Linux only.
"""

import argparse
import json
import os
import resource
import statistics
import subprocess
import sys
import time
from collections.abc import Collection, Sequence
from pathlib import Path
from typing import NamedTuple

from tests.support.running import WHITEOUT

ONE_THREAD = """
import onnxruntime
class Session(onnxruntime.InferenceSession):
    def __init__(self, model, sess_options=None, *args, **options):
        sess_options = sess_options or onnxruntime.SessionOptions()
        sess_options.intra_op_num_threads = 1
        super().__init__(model, sess_options, *args, **options)
onnxruntime.InferenceSession = Session
"""
PEER = """
import sys, pymupdf4llm
words = sum(len(pymupdf4llm.to_markdown(path).split()) for path in sys.argv[1:])
assert words > 10 * len(sys.argv[1:]), "the peer read nothing"
"""
COLD_PAGES = 7


class Cost(NamedTuple):
    cpu: float
    wall: float


def cost(command: Sequence[object], cores: Collection[int] = (), **environment: str) -> Cost:
    def used() -> float:
        return sum(resource.getrusage(resource.RUSAGE_CHILDREN)[:2])

    cpu, start, env = used(), time.monotonic(), os.environ | environment
    pinned = ["taskset", "-c", ",".join(map(str, cores))] if cores else []
    done = subprocess.run([*pinned, *map(str, command)], capture_output=True, text=True, env=env)
    assert done.returncode in (0, 3), done.stderr  # 3 is a page that is not whole
    return Cost(used() - cpu, time.monotonic() - start)


def ours(paths: Sequence[Path], out: Path, cores: Collection[int] = ()) -> Cost:
    return cost([WHITEOUT, "parse", *paths, "--mode", "native", "--format", "md", "--force", "-o", out], cores)


def shipped(paths: Sequence[Path]) -> Cost:
    return cost([sys.executable, "-c", PEER, *paths])


def on_one_thread(paths: Sequence[Path]) -> Cost:
    return cost([sys.executable, "-c", ONE_THREAD + PEER, *paths], OMP_NUM_THREADS="1", OPENCV_FOR_THREADS_NUM="1")


def pages(tools: Path, corpus: Path, folder: Path, kind: str) -> list[Path]:
    if kind == "prose":
        return sorted((corpus / "dpbench").glob("*.pdf"))
    if not (folder / kind).exists():
        for name in ("business", "papers"):
            degrade = [sys.executable, tools / "degrade.py", corpus / name, folder / kind, kind]
            subprocess.run(degrade, check=True, capture_output=True)
    return sorted((folder / kind).glob("*.pdf"))


def cpu_time(paths: Sequence[Path], out: Path) -> dict[str, float]:
    own, peer, lean = ours(paths, out).cpu, shipped(paths).cpu, on_one_thread(paths).cpu
    return {"pages": len(paths), "seconds_a_page": own / len(paths), "ratio": own / peer, "to_one_thread": own / lean}


def cold_start(paths: Sequence[Path], out: Path) -> dict[str, float]:
    pairs = [(ours([path], out), shipped([path])) for path in paths[:: max(1, len(paths) // COLD_PAGES)]]
    return {
        "seconds": statistics.median(own.wall for own, _ in pairs),
        "ratio": statistics.median(own.wall / peer.wall for own, peer in pairs),
        "cpu_ratio": statistics.median(own.cpu / peer.cpu for own, peer in pairs),
    }


def two_cores(paths: Sequence[Path], out: Path) -> dict[str, float]:
    cores = sorted(os.sched_getaffinity(0))
    one, two = (ours(paths, out, cores[:count]).wall for count in (1, 2))
    return {"pages_a_second": len(paths) / two, "ratio": one / two}


MEASURES = {
    "digital": ("digital", cpu_time),
    "prose": ("prose", cpu_time),
    "scans": ("scan", cpu_time),
    "cold": ("digital", cold_start),
    "cores": ("digital", two_cores),
}


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    for name in ("tools", "corpus", "out"):
        parser.add_argument(name, type=Path)
    parser.add_argument("--only", default=",".join(MEASURES))
    parser.add_argument("--every", type=int, default=1, help="take every Nth page")
    args = parser.parse_args()
    for name in args.only.split(","):
        kind, measure = MEASURES[name]
        figures = measure(pages(args.tools, args.corpus, args.out, kind)[:: args.every], args.out / "results")
        print(name, json.dumps({key: round(value, 2) for key, value in figures.items()}), flush=True)


if __name__ == "__main__":
    main()
