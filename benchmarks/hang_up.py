"""Recovery on a real vLLM, with its own metrics as the proof that hanging up stops generation.

python -m benchmarks.hang_up URL FILE

URL ends in /v1, and nothing else may be using the server.
"""

import json
import re
import sys
import time
from contextlib import closing
from pathlib import Path

import httpx

from benchmarks.replay import render
from layout.result import Attempt
from workers.engines.base import Request
from workers.engines.profiles import profile_for
from workers.engines.server import ServerEngine
from workers.recovery.loop import read_page
from workers.recovery.reader import Reader

SETTLE = 3  # seconds for an abort to reach the engine and its metrics
WATCH = 5  # seconds in which a request that still ran would add tokens


def metrics(url: str) -> tuple[int, int]:
    """Requests running, and tokens generated so far."""
    text = httpx.get(url.removesuffix("/v1") + "/metrics").text
    running, generated = (
        round(sum(map(float, re.findall(rf"^vllm:{name}\{{.*\}} (\S+)$", text, re.M))))
        for name in ("num_requests_running", "generation_tokens_total")
    )
    return running, generated


def main(url: str, path: Path) -> int:
    counted, stopped, overruns = metrics(url)[1], [], []

    def watch(attempt: Attempt, _: Request) -> None:
        nonlocal counted
        time.sleep(SETTLE)
        running, generated = metrics(url)
        if attempt.loop:
            time.sleep(WATCH)
            stopped.append(running == 0 and metrics(url) == (0, generated))
            overruns.append(generated - counted - attempt.output_tokens)
        seen = f"{attempt.output_tokens} tokens received, {generated - counted} generated, {running} running"
        print(f"round {attempt.round} {attempt.strategy}: {attempt.outcome}, {seen}", flush=True)
        counted = generated

    with closing(ServerEngine([url])) as engine:
        reader = Reader(engine, profile_for(engine.model), page_seconds=3600, on_attempt=watch)
        page = read_page(render(path), 1, reader).page
    summary = {"status": page.status, "coverage": page.coverage, "loops": len(stopped), "stopped": sum(stopped)}
    print(json.dumps(summary | {"tokens_after_hanging_up": overruns}))
    return not (stopped and all(stopped))


if __name__ == "__main__":
    sys.exit(main(sys.argv[1], Path(sys.argv[2])))
