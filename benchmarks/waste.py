"""Tokens wasted after a loop begins: Whiteout's detector, vLLM's `repetition_detection`, and running to the cap.

python -m benchmarks.waste STREAMS

STREAMS holds NAME.png, and NAME.json with a real answer's `chunks`, a `verdict` and a runaway's `onset`.
The tests' made-up runaways, and their tables of 45 real rows, are a second set.
"""

import itertools
import json
import statistics
import sys
import tempfile
from collections.abc import Iterator
from pathlib import Path
from typing import NamedTuple

from benchmarks.replay import first_pass, render
from tests.support.documents import Layout, Table, draw, five_tables, rendered_page
from tests.support.model_server import tokens
from tests.support.runaways import HEADER, REAL_REPETITION, RUNAWAYS, run
from tests.support.simulated_qwen import table_html
from workers.engines.profiles import Profile

MEDIAN, WORST = 100, 300
VLLM_SETTINGS = [(20, 5), (100, 5), (100, 20)]  # max_pattern_size and min_count


class Case(NamedTuple):
    name: str
    tokens: list[str]
    onset: int | None  # None for a sound answer
    cut_at: int | None  # by Whiteout


def recorded(folder: Path) -> Iterator[Case]:
    for path in sorted(folder.glob("*.json")):
        stream = json.loads(path.read_text("utf-8"))
        if stream["verdict"] != "unclear":
            attempt = first_pass(render(path.with_suffix(".png")), stream["chunks"], "doctags").page.attempts[0]
            onset = None if stream["verdict"] == "sound" else stream["onset"]
            yield Case(path.stem, stream["chunks"], onset, attempt.output_tokens if attempt.loop else None)


def made_up(folder: Path) -> Iterator[Case]:
    rendered = rendered_page(draw(five_tables()), folder)
    for name, (start, endless, _) in RUNAWAYS.items():
        rest = itertools.islice(itertools.chain.from_iterable(map(tokens, endless())), 1500)
        onset, late = len(tokens(start)), run(rendered, start, endless())[1]
        yield Case(name, [*tokens(start), *rest], onset, late and onset + late)
    for name, rows in REAL_REPETITION.items():
        answer = table_html([HEADER, *rows])
        late = run(rendered_page(draw(Layout([Table("Register", [HEADER, *rows], pitch=15)])), folder), answer)[1]
        yield Case(name, tokens(answer), None, None if late is None else len(tokens(answer)) + late)


def vllm_cut(stream: list[str], longest: int, repeats: int) -> int | None:
    """Where the answer first ends in one run of tokens, `repeats` times over."""
    matched = [0] * (longest + 1)
    for at, token in enumerate(stream):
        for length in range(1, min(longest, at) + 1):
            matched[length] = matched[length] + 1 if token == stream[at - length] else 0
            if matched[length] >= length * (repeats - 1):
                return at + 1
    return None


def summary(cases: list[Case], cuts: list[int | None]) -> dict[str, float]:
    """A runaway that is missed runs to the cap. One that is cut before its onset wastes nothing."""
    pairs = list(zip(cases, cuts, strict=True))
    wasted = [max(0, (cut or Profile.max_tokens) - case.onset) for case, cut in pairs if case.onset is not None]
    return {
        "runaways": len(wasted),
        "missed": sum(case.onset is not None and not cut for case, cut in pairs),
        "before_onset": wasted.count(0),
        "median": statistics.median(wasted),
        "worst": max(wasted),
        "sound": len(cases) - len(wasted),
        "false_stops": sum(case.onset is None and bool(cut) for case, cut in pairs),
    }


def main(streams: Path) -> int:
    missed_target = False
    with tempfile.TemporaryDirectory() as folder:
        for name, cases in (("recorded", list(recorded(streams))), ("made up", list(made_up(Path(folder))))):
            rows = {"whiteout": [case.cut_at for case in cases], "the cap": [None] * len(cases)}
            rows |= {f"vllm {setting}": [vllm_cut(c.tokens, *setting) for c in cases] for setting in VLLM_SETTINGS}
            for who, cuts in rows.items():
                print(f"{name:9} {who:15}", json.dumps(summary(cases, cuts)), flush=True)
            ours = summary(cases, rows["whiteout"])
            missed_target |= ours["median"] > MEDIAN or ours["worst"] > WORST or bool(ours["false_stops"])
    return missed_target


if __name__ == "__main__":
    sys.exit(main(Path(sys.argv[1])))
