"""Measure what one approved correction teaches about an issuer's later invoices, and what it does to other issuers'.

python -m benchmarks.taught_invoices OUT ISSUERS SEED [-v]

Each issuer's first invoice is approved with its true data. A value counts as corrected if it was read otherwise.
"""

import json
import shutil
import sys
from collections import Counter
from contextlib import closing
from functools import partial
from pathlib import Path

from playwright.sync_api import sync_playwright

from benchmarks.fitting.values.comparison import are_same_amounts, is_same
from benchmarks.fitting.values.documents import result_of
from benchmarks.generator.invoices.documents import compose_series
from layout.extraction.builtin.fill import fill_builtin
from layout.extraction.examples.learning import NOT_TAUGHT, learn
from layout.extraction.examples.lessons import taught_by
from layout.extraction.examples.model import Example
from layout.result import Extraction, Result

LATER = 3  # invoices of each issuer


def filled(result: Result, examples: list[Example]) -> Extraction:
    return fill_builtin(result, "invoice", None, teacher=partial(taught_by, examples))


def wrong(found: Extraction, truth: dict) -> set[str]:
    data = found.data or {}
    values = {name for name in truth.keys() - {"items", *NOT_TAUGHT} if not is_same(name, data.get(name), truth[name])}
    amounts = [row["amount"] for row in data.get("items", ())]
    return values if are_same_amounts(amounts, truth["items"]) else values | {"items"}


def series(out: Path, count: int, seed: str) -> list[list[tuple[Result, dict]]]:
    """Returns each issuer's invoices with their data."""
    with sync_playwright() as run, closing(run.chromium.launch(executable_path=shutil.which("chromium"))) as browser:
        tab, found = browser.new_page(), []
        for issuer in (f"{seed}-{number}" for number in range(count)):
            found.append([])
            for copy in range(1 + LATER):
                document, path = compose_series(issuer, copy), out / f"{issuer}-{copy}.pdf"
                if not path.exists():
                    path.write_bytes(document.pdf(tab))
                found[-1].append((result_of(path, out), json.loads(json.dumps(document.data, default=float))))
    return found


def main(out: Path, count: int, seed: str) -> None:
    out.mkdir(parents=True, exist_ok=True)
    issuers, tally = series(out, count, seed), Counter()
    examples = [learn(result, "invoice", truth, {}) for (result, truth), *_ in issuers]
    for number, ((first, truth), *later) in enumerate(issuers):
        untaught = filled(first, [])
        corrected = wrong(untaught, truth)
        tally["changed_by_others"] += filled(first, examples[:number] + examples[number + 1 :]) != untaught
        for copy, (result, truth) in enumerate(later, 1):
            before, after = filled(result, []), filled(result, [examples[number]])
            was, now = wrong(before, truth), wrong(after, truth)
            tally.update(later=1, corrected=len(corrected), then_right=len(corrected - now), spoilt=len(now - was))
            for name, found, misses in (("without", before, was), ("with", after, now)):
                is_complete = found.status == "complete"
                tally.update(
                    {f"unattended_{name}": is_complete and not misses, f"silent_{name}": is_complete and bool(misses)}
                )
            for name in (now & corrected) | (now - was) if "-v" in sys.argv else ():
                print(
                    number,
                    copy,
                    name,
                    name in corrected,
                    str(after.data[name])[:60],
                    str(truth[name])[:60],
                    after.confidence[f"/{name}"],
                    sep=" | ",
                )
    print(dict(tally))


if __name__ == "__main__":
    main(Path(sys.argv[1]), int(sys.argv[2]), sys.argv[3])
