"""`whiteout measure`: a model's loop rate, recovery, accuracy and speed, on forms that are made for it."""

import tempfile
import time
from collections.abc import Iterator
from contextlib import closing
from pathlib import Path

from layout.errors import ModelUnavailable
from layout.structure.report.scores import Score, score
from service.cli.progress import ProgressLines
from workers.config.options import Options
from workers.config.settings import Settings
from workers.pipeline.documents import Pipeline
from workers.pipeline.opening import OpenedFile
from workers.problems import OUT_OF_REACH
from workers.render import jobs

ROUNDS = 6  # forms for each request in flight, by default: fewer would time the start and the end


def measure(settings: Settings, count: int | None, seed: int, out: Path | None, as_json: bool) -> int:
    count, progress = count or ROUNDS * settings.requests_in_flight, ProgressLines(chatty=settings.is_embedded)
    pipeline = Pipeline(settings, Options(model_only=True), progress)
    with tempfile.TemporaryDirectory() as scratch, closing(pipeline):
        model, folder = pipeline.connect().engine.model, out or Path(scratch)
        folder.mkdir(parents=True, exist_ok=True)
        progress.say(f"Measuring {model}. Forms: {count}, every second one a scan.")
        paths = [folder / f"form-{seed + number}.pdf" for number in range(count)]
        truths = [
            pipeline.renderers.run(jobs.write_synthetic_form, path, seed + n, n % 2 == 1)
            for n, path in enumerate(paths)
        ]

        def opened() -> Iterator[OpenedFile]:
            for path in paths:
                progress.begun(path, path.name, 1)
                yield pipeline.open(path)

        start, results = time.monotonic(), []
        try:
            for file, result in pipeline.parse(opened()):
                file.source.path.with_suffix(".json").write_text(result.model_dump_json(), "utf-8")
                results.append(result)
                if (error := result.pages[0].error) and error.code in OUT_OF_REACH:
                    raise ModelUnavailable(error.code, error.detail)
        finally:
            progress.pause()
        found = score(list(zip(results, truths, strict=True)), time.monotonic() - start)
    print(found.model_dump_json() if as_json else "\n".join(_lines(found, settings.requests_in_flight)))
    return 0


def _lines(found: Score, in_flight: int) -> Iterator[str]:
    statuses = ", ".join(f"{count} {status}" for status, count in sorted(found.statuses.items()))
    yield f"Pages      {found.pages}: {statuses}"
    yield f"Loop rate  {found.looped / found.pages:.0%} of first passes"
    yield (
        f"Accuracy   {found.found / found.amounts:.1%} of {found.amounts} amounts found, and "
        f"{found.in_place / found.amounts:.1%} in their place; {found.invented} invented, "
        f"{found.duplicated} duplicated, {found.lost_on_whole_pages} lost with no flag"
    )
    each = (
        f"; {found.wasted_median:g} a loop at the median, {found.wasted_worst} at worst" if found.wasted_median else ""
    )
    yield f"Tokens     {found.tokens / found.pages:.0f} a page; {found.wasted_tokens} wasted in all{each}"
    yield f"Speed      {found.pages_a_second:.3g} pages a second, with {in_flight} in flight"
    yield f"\n{'strategy':10} {'requests':>8} {'loops':>6} {'tokens':>8} {'share of the writing read':>26}"
    for name, one in found.strategies.items():
        yield f"{name:10} {one.requests:8} {one.loops:6} {one.tokens:8} {one.pages_read / found.pages:26.1%}"
