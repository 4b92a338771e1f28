"""Fit the confidence of fields, and write its weights to layout/semantics/fields/weights.json.

python -m benchmarks.fit_fields CORPUS FILLED

CORPUS has the folders `business` and `forms`, and FILLED is what `fill_forms.py` makes of the forms by default.
`field_labels.jsonl` has a line for each page, with pairs that are model-labelled from the page's image. A pair is the x
and y of its label's centre and of its value's. It is right if the label names the value, and the value is whole, has no
other text, and is not one of several figures in its row. The figures that are printed leave out each issuer in turn.
"""

import argparse
import json
from itertools import pairwise
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np

from layout.answers.matching.ledger import Ledger
from layout.answers.matching.page_text import fill_from_page
from layout.boxes import Box
from layout.semantics.fields.confidence import confidence
from layout.semantics.fields.pairing import PagePairs, SegmentPair
from layout.semantics.fields.segments import Segment
from layout.structure.merge.page import merge
from layout.structure.report.fields import page_pairs
from workers.render import jobs
from workers.render.source import identify

LABELS = Path(__file__).with_name("field_labels.jsonl")
WEIGHTS = Path(__file__).parents[1] / "layout/semantics/fields/weights.json"
RIDGE, STEPS = 0.5, 12
BANDS = (0.5, 0.7, 0.8, 0.9, 0.95, 1.01)  # of confidence


class LabelledPage(NamedTuple):
    issuer: str
    pairs: PagePairs
    verdicts: dict[tuple[Segment, Segment], bool]  # by a pair's label and the first part of its value
    examples: list[tuple[dict[str, float], bool]]  # the features of each, and its verdict


def read(folders: dict[str, Path], labels: dict[str, Any]) -> LabelledPage:
    """Reads a page in native mode, and finds its labelled pairs among the candidates."""
    source, number = identify(folders[labels["folder"]] / labels["file"]), labels["page"]
    ledger = Ledger(rendered := jobs.render(source, number), corrects=True)
    fill_from_page(ledger, jobs.find_zones(source, number, rendered))
    pairs = page_pairs(merge(ledger), corrects=True)

    def is_at(segment: Segment, x: float, y: float) -> bool:
        return rendered.frame.place(segment.box).contains_centre(Box(x, y, x, y))

    verdicts = {
        (pair.label, pair.value[0]): verdict == "right"
        for verdict in ("right", "wrong")
        for place in labels[verdict]
        for pair in pairs.candidates
        if is_at(pair.label, *place[:2]) and is_at(pair.value[0], *place[2:])
    }
    examples = [
        (pairs.features(SegmentPair(label, [value])), is_right) for (label, value), is_right in verdicts.items()
    ]
    return LabelledPage(labels["issuer"], pairs, verdicts, examples)


def fit(pages: list[LabelledPage], names: list[str]) -> dict[str, float]:
    """Fits a logistic regression by Newton's method."""
    examples = [example for page in pages for example in page.examples]
    table = np.array([[*(features.get(name, 0) for name in names), 1] for features, _ in examples], float)
    targets, weights = np.array([is_right for _, is_right in examples]), np.zeros(len(names) + 1)
    ridge = RIDGE * np.diag([1] * len(names) + [0])
    for _ in range(STEPS):
        chances = 1 / (1 + np.exp(-table @ weights))
        curvature = (table.T * chances * (1 - chances)) @ table + ridge
        weights -= np.linalg.solve(curvature, table.T @ (chances - targets) + ridge @ weights)
    return dict(zip([*names, "bias"], weights.round(2).tolist(), strict=True))


def outcomes(page: LabelledPage, weights: dict[str, float] | None) -> list[tuple[float, bool | None]]:
    """Returns the confidence and the verdict of each pair that is listed. With no weights, none is doubted."""
    verdicts: dict[Segment, bool | None] = {}

    def rate(pair: SegmentPair) -> float:
        verdicts[pair.value[0]] = page.verdicts.get((pair.label, pair.value[0]))
        return confidence(page.pairs.features(pair), weights) if weights else 1

    return [(pair.confidence, verdicts[pair.value[0]]) for pair in page.pairs.select(rate)]


def report(name: str, found: list[tuple[float, bool | None]]) -> None:
    chances, right = np.array([outcome for outcome in found if outcome[1] is not None], float).reshape(-1, 2).T
    counts = f"{right.sum():.0f} right of {len(right)}, and {len(found) - len(right)} with no label"
    print(f"{name}: {counts}; precision {right.mean():.3f}, mean confidence {chances.mean():.3f}")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("corpus", type=Path)
    parser.add_argument("filled", type=Path)
    given = parser.parse_args()
    folders = {"business": given.corpus / "business", "forms": given.corpus / "forms", "filled": given.filled}
    pages = [read(folders, json.loads(line)) for line in LABELS.read_text("utf-8").splitlines()]
    names = sorted({name for page in pages for features, _ in page.examples for name in features})
    held_out = {issuer: fit([p for p in pages if p.issuer != issuer], names) for issuer in {p.issuer for p in pages}}
    print(f"{sum(len(page.examples) for page in pages)} labelled pairs, {len(pages)} pages, {len(held_out)} issuers")
    report("the rules alone", [outcome for page in pages for outcome in outcomes(page, None)])
    report("with the model", found := [outcome for page in pages for outcome in outcomes(page, held_out[page.issuer])])
    for low, high in pairwise(BANDS):
        report(f"  from {low}", [outcome for outcome in found if low <= outcome[0] < high])
    WEIGHTS.write_text(json.dumps(fit(pages, names), indent=1) + "\n")


if __name__ == "__main__":
    main()
