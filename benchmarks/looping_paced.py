"""A form that loops, with recovery, against one pass with no detector, on a stand-in that keeps a GPU's pace.

python -m benchmarks.looping_paced

The stand-in reads its image, and loops in the second of five tables whenever it sees all of it. This times the
plumbing: how often a real model needs only one retry is another matter.
"""

import tempfile
import time
from collections.abc import Iterator
from contextlib import closing
from pathlib import Path

from benchmarks.looping import ROOM
from benchmarks.paced import FIRST_TOKEN, RATE
from tests.support.documents import draw, five_tables, rendered_page
from tests.support.model_server import Call, ModelServer, tokens
from tests.support.simulated_qwen import SimulatedQwen
from workers.engines.base import Request, image_of
from workers.engines.profiles import PROFILES
from workers.engines.server import ServerEngine
from workers.recovery.loop import read_page
from workers.recovery.reader import Reader

LAYOUT, PROFILE = five_tables(), PROFILES["qwen"]
MODEL = SimulatedQwen(LAYOUT, lambda call, number, whole: "loop" if number == 1 and whole else None)


def answer(call: Call) -> Iterator[str]:
    parts = MODEL(call)
    first, start = next(parts), time.monotonic() + FIRST_TOKEN
    every = (token for some in ([first], parts) for part in some for token in tokens(part))
    for number, token in enumerate(every):
        time.sleep(max(0, start + number / RATE - time.monotonic()))
        yield token


def main(folder: Path) -> None:
    with closing(ServerEngine([ModelServer(answer).url])) as engine:
        start, rendered = time.monotonic(), rendered_page(draw(LAYOUT), folder)
        page = read_page(rendered, 1, Reader(engine, PROFILE)).page
        ours, start = time.monotonic() - start, time.monotonic()
        *_, last = engine.stream(Request(PROFILE.fit(image_of(rendered.image)), PROFILE.page_prompt, ROOM, 3600))
        peer = time.monotonic() - start
    print(f"{page.status} after {len(page.attempts)} requests in {ours:.0f} s")
    print(f"{ours / peer:.2f} of one pass, which ran to {last.tokens} tokens")


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as scratch:
        main(Path(scratch))
