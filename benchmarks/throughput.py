"""Pages a second on a paced server, as a share of what a bare client with ready images gets.

python -m benchmarks.throughput [PAGES] [--tables {1,5}] [--only parse,service,workers]

`parse` is timed from its start to its exit. The service, on Redis and PostgreSQL, is timed from the upload of a
batch to its end. Then one worker is held against two, each with 8 streams, so that the model is the limit.
"""

import argparse
import base64
import json
import subprocess
import tempfile
import time
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing
from pathlib import Path

import httpx
import pymupdf

from benchmarks import paced
from tests.support.programs import Postgres, Redis
from tests.support.running import WHITEOUT, Service, at_scale

STREAMS, FEW_STREAMS, FILE_PAGES = 32, 8, 8
LAYOUTS = {1: paced.ONE_TABLE, 5: paced.FIVE_TABLES}


def bare(url: str, path: Path, pages: int) -> float:
    image = base64.b64encode(pymupdf.open(path)[0].get_pixmap(dpi=150).tobytes("png")).decode()
    content = [{"type": "image_url", "image_url": {"url": f"data:image/png;base64,{image}"}}]
    body = {"messages": [{"role": "user", "content": content}], "max_tokens": 1000, "stream": True}
    start = time.monotonic()
    with httpx.Client(timeout=None) as client, ThreadPoolExecutor(STREAMS) as threads:
        list(threads.map(lambda _: client.post(f"{url}/chat/completions", json=body).raise_for_status(), range(pages)))
    return pages / (time.monotonic() - start)


def parse(url: str, paths: list[Path], out: Path) -> float:
    start = time.monotonic()
    subprocess.run([WHITEOUT, "parse", *paths, "-o", out, "--vlm-url", url], check=True, capture_output=True)
    seconds = time.monotonic() - start
    return (
        sum(p["status"] == "clean" for f in out.glob("*.json") for p in json.loads(f.read_bytes())["pages"]) / seconds
    )


def served(url: str, paths: list[Path], folder: Path, workers: int, streams: int) -> float:
    with closing(Redis()) as redis, closing(Postgres()) as postgres:
        settings = at_scale(redis, postgres, folder=folder / "files") | {"vlm_url": url, "concurrency": streams}
        with closing(Service(folder, **settings)) as service:
            service.start(workers)
            while service.log.count("the model is ready") < workers:
                time.sleep(0.2)
            start, batch = time.monotonic(), service.batch([(path.name, path.read_bytes()) for path in paths])
            while not service.now(batch).get("finished_at"):
                time.sleep(0.5)
            return service.metric('whiteout_pages_total{status="clean"}') / (time.monotonic() - start)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("pages", type=int, nargs="?", default=480)
    parser.add_argument("--tables", type=int, choices=LAYOUTS, default=1, help="on each page")
    parser.add_argument("--only", default="parse,service,workers")
    args = parser.parse_args()
    layout, wanted = LAYOUTS[args.tables], args.only.split(",")
    url = paced.server(layout=layout).url
    with tempfile.TemporaryDirectory() as scratch:
        folder = Path(scratch)
        paths = paced.documents(folder / "in", args.pages // FILE_PAGES, FILE_PAGES, layout)
        peer = bare(url, paths[0], args.pages)
        print(f"bare client: {peer:.2f} pages a second", flush=True)
        if "parse" in wanted:
            print(f"parse: {parse(url, paths, folder / 'out') / peer:.3f} of that", flush=True)
        if "service" in wanted:
            print(f"Celery and Redis: {served(url, paths, folder / 'all', 1, STREAMS) / peer:.3f} of that", flush=True)
        if "workers" in wanted:
            one, two = (served(url, paths[:12], folder / f"few{n}", n, FEW_STREAMS) for n in (1, 2))
            print(f"two workers: {two / one:.2f} times one")


if __name__ == "__main__":
    main()
