"""What recovery saves on forms that loop, with the embedded model alone.

python -m benchmarks.looping FORM...

Each FORM has the .truth.json of fill_forms.py beside it. Time is held against one pass with no detector, to a
context of 8,192 tokens. Amounts gained for each retry token are held against the whole page again at rising
temperatures, until an answer ends by itself: an amount counts there if any answer has it anywhere.
"""

import json
import sys
import time
from pathlib import Path

import numpy as np

from benchmarks.replay import render
from layout.page.sheet import Sheet
from workers.engines.choose import EMBEDDED_MODEL, cores
from workers.engines.embedded.engine import EmbeddedEngine
from workers.engines.embedded.graphs import Floats
from workers.engines.profiles import PROFILES
from workers.engines.seam import Request, image_of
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


def whole_page(engine: Warm, sheet: Sheet, temperature: float) -> tuple[str, int, bool]:
    engine.temperature = temperature
    chunks = list(engine.stream(Request(PROFILE.fit(image_of(sheet.image)), PROFILE.page_prompt, ROOM, 3600)))
    engine.temperature = 0
    return "".join(chunk.text for chunk in chunks), chunks[-1].tokens, chunks[-1].finish == "stop"


def measure(engine: Warm, path: Path) -> dict[str, float]:
    amounts = [value["text"] for value in json.loads(path.with_suffix(".truth.json").read_bytes())["values"]]
    engine.close()  # forgets the tiles that it has seen
    start, sheet = time.monotonic(), render(path)
    result = read_page(sheet, 1, Reader(engine, PROFILE, page_seconds=3600))
    ours, found = time.monotonic() - start, result.model_dump_json(exclude={"page": {"attempts"}})
    engine.close()
    start = time.monotonic()
    said, _, ended = whole_page(engine, sheet, 0)
    theirs, first, spent = time.monotonic() - start, sum(amount in said for amount in amounts), 0
    for temperature in TEMPERATURES:
        if not ended:
            text, count, ended = whole_page(engine, sheet, temperature)
            said, spent = said + text, spent + count
    figures = {
        "amounts": len(amounts), "in_first_pass": first, "seconds": round(ours), "one_pass_seconds": round(theirs),
        "gained": sum(amount in found for amount in amounts) - first,
        "retry_tokens": sum(attempt.output_tokens for attempt in result.page.attempts if attempt.round),
        "gained_by_heat": sum(amount in said for amount in amounts) - first, "heat_tokens": spent,
    }  # fmt: skip
    print(path.stem, json.dumps(figures), flush=True)
    return figures


def main(paths: list[Path]) -> None:
    engine = Warm(EMBEDDED_MODEL, cores())
    forms = [measure(engine, path) for path in paths]
    total = {name: sum(form[name] for form in forms) for name in forms[0]}
    ours, theirs = (
        1000 * total[a] / max(1, total[b]) for a, b in (("gained", "retry_tokens"), ("gained_by_heat", "heat_tokens"))
    )
    print(f"time: {total['seconds'] / total['one_pass_seconds']:.2f} of one pass")
    print(f"amounts for 1,000 retry tokens: {ours:.2f}, against {theirs:.2f}")


if __name__ == "__main__":
    main(list(map(Path, sys.argv[1:])))
