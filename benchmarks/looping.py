"""What recovery saves on forms that loop, with the embedded model alone.

python -m benchmarks.looping FORM... [--untimed]

Each FORM has the .truth.json of fill_forms.py beside it. Time is held against one pass with no detector, to a
context of 8,192 tokens; --untimed leaves that out. Amounts gained for each retry token are held against the whole
page again at rising temperatures, until an answer does not loop. That baseline has Whiteout's detector, which spares
it most of its tokens, and keeps the amounts of all its answers.
"""

import json
import sys
import time
from pathlib import Path

import numpy as np

from benchmarks.replay import render
from layout.page.rendered import RenderedPage
from layout.result import Attempt
from workers.engines.base import Request, image_of
from workers.engines.choose import EMBEDDED_MODEL, cores
from workers.engines.embedded.engine import EmbeddedEngine
from workers.engines.embedded.graphs import Floats
from workers.engines.profiles import PROFILES
from workers.recovery.loop import read_page
from workers.recovery.reader import Reader

ROOM = 8192 - 1142  # tokens, after the prompt of a letter page
TEMPERATURES = (0.2, 0.5, 0.8)
PROFILE = PROFILES["doctags"]


class Warm(EmbeddedEngine):
    temperature = 0.0
    chance = np.random.default_rng(1)

    def _choose(self, logits: Floats) -> int:
        if not self.temperature:
            return super()._choose(logits)
        weights = np.exp((logits - logits.max()) / self.temperature).cumsum(dtype=np.float64)
        return int(np.searchsorted(weights, self.chance.random() * weights[-1]))


def read(engine: Warm, rendered: RenderedPage, retries: int, temperature: float = 0) -> tuple[str, list[Attempt]]:
    engine.temperature = temperature
    result = read_page(rendered, 1, Reader(engine, PROFILE, retries, page_seconds=3600))
    return result.model_dump_json(exclude={"page": {"attempts"}}), result.page.attempts


def measure(engine: Warm, path: Path, timed: bool) -> dict[str, float]:
    amounts = [value["text"] for value in json.loads(path.with_suffix(".truth.json").read_bytes())["values"]]
    engine.close()  # forgets the tiles that it has seen
    start, rendered = time.monotonic(), render(path)
    found, attempts = read(engine, rendered, 3)
    figures = {"seconds": round(time.monotonic() - start), "retry_tokens": sum(a.output_tokens for a in attempts[1:])}
    if timed:
        engine.close()
        start = time.monotonic()
        *_, last = engine.stream(Request(PROFILE.fit(image_of(rendered.image)), PROFILE.page_prompt, ROOM, 3600))
        figures |= {"one_pass_seconds": round(time.monotonic() - start), "one_pass_tokens": last.tokens}
    said, attempts = read(engine, rendered, 0)
    first = sum(amount in said for amount in amounts)
    for temperature in TEMPERATURES:
        if attempts[-1].outcome != "complete":
            text, more = read(engine, rendered, 0, temperature)
            said, attempts = said + text, attempts + more
    figures |= {
        "amounts": len(amounts), "in_first_pass": first, "gained": sum(amount in found for amount in amounts) - first,
        "gained_by_heat": sum(amount in said for amount in amounts) - first,
        "heat_tokens": sum(attempt.output_tokens for attempt in attempts[1:]),
    }  # fmt: skip
    print(path.stem, json.dumps(figures), flush=True)
    return figures


def main(paths: list[Path], timed: bool) -> None:
    engine = Warm(EMBEDDED_MODEL, cores())
    forms = [measure(engine, path, timed) for path in paths]
    total = {name: sum(form[name] for form in forms) for name in forms[0]}
    ours, theirs = (
        1000 * total[a] / max(1, total[b]) for a, b in (("gained", "retry_tokens"), ("gained_by_heat", "heat_tokens"))
    )
    if timed:
        print(f"time: {total['seconds'] / total['one_pass_seconds']:.2f} of one pass")
    print(f"amounts for 1,000 retry tokens: {ours:.2f}, against {theirs:.2f}")


if __name__ == "__main__":
    main([Path(name) for name in sys.argv[1:] if name != "--untimed"], "--untimed" not in sys.argv)
