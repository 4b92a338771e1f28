"""Fit the networks of the table search, write them to layout/structure/tables/models, and cross-validate the flag.

python -m benchmarks.fitting CORPUS FETCHED GENERATED CACHE

Each member of an ensemble leaves out one fold of the issuers. The next network is fitted on what the members predict
for the pages that they left out, so it learns how far to trust them on new documents.
"""

from collections.abc import Callable, Sequence
from concurrent.futures import Executor, ProcessPoolExecutor
from itertools import repeat
from pathlib import Path

import numpy as np
import torch

from benchmarks.corpus import FOLDS
from benchmarks.fitting import confidence, grids, headings, lines
from benchmarks.fitting.command import argument_parser
from benchmarks.fitting.network import ensemble, save
from benchmarks.fitting.pages import Page, generated_pages, real_pages
from layout.fitted import Network, chance
from layout.structure.tables import models
from layout.structure.tables.doubts import MIN_CONFIDENCE
from layout.structure.tables.models import Models

LABELS, MODELS = Path(__file__).with_name("labels.jsonl.xz"), Path(models.__file__).parent


class Fitting:
    """Fits one network after another, and keeps for each fold the members that left it out."""

    def __init__(self, pages: Sequence[Page], cache: Path, pool: Executor) -> None:
        self._pages, self._cache, self._pool = pages, cache, pool
        self.members = [Models(*[Network({})] * len(Models._fields))] * FOLDS

    def examples(self, make: Callable) -> list[list]:
        """Returns the examples of each fold, made with the members that left it out."""
        members, folds = (self.members[page.fold] for page in self._pages), [[] for _ in range(FOLDS)]
        found = self._pool.map(make, self._pages, repeat(self._cache), members, chunksize=8)
        for page, own in zip(self._pages, found, strict=True):
            folds[page.fold] += own
        return folds

    def fit(self, name: str, fit: Callable, folds: list[list]) -> None:
        rest = ([each for n, own in enumerate(folds) if n != left for each in own] for left in range(FOLDS))
        fitted = list(self._pool.map(fit, rest, range(FOLDS)))
        save(ensemble(fitted), MODELS / f"{name}.npz")
        networks = (Network(ensemble([weights])) for weights in fitted)
        self.members = [own._replace(**{name: new}) for own, new in zip(self.members, networks, strict=True)]


def report(folds: list, members: list[Models]) -> None:
    """Prints how often the real pages' tables are right at each confidence, and which of them are flagged."""
    real = [[each for each in own if each.is_typical] for own in folds]
    predicted = (
        member.confidence.log_odds_by_name([each.features for each in own])
        for member, own in zip(members, real, strict=True)
    )
    chances = chance(np.concatenate(list(predicted))[:, 0])
    is_right = np.array([each.is_right for own in real for each in own])
    for low, high in ((0, 0.5), (0.5, 0.7), (0.7, 0.9), (0.9, 1)):
        own = is_right[(low < chances) & (chances <= high)]
        print(f"confidence {low} to {high}: {own.sum()} of {len(own)} tables are right")
    is_flagged = chances < MIN_CONFIDENCE
    print(f"flagged: {is_flagged[~is_right].mean():.2f} of the wrong, {is_flagged[is_right].mean():.2f} of the right")


def main() -> None:
    parser = argument_parser(__doc__)
    corpus, fetched, generated, cache = vars(parser.parse_args()).values()
    cache.mkdir(parents=True, exist_ok=True)
    pages = [*real_pages(LABELS, corpus, fetched, generated), *generated_pages(generated)]
    if missing := [str(page.path) for page in pages if not page.path.exists()]:
        parser.error(f"{len(missing)} labelled documents are missing, such as {missing[0]}.")
    torch.set_num_threads(1)
    with ProcessPoolExecutor() as pool:
        fitting = Fitting(pages, cache, pool)
        fitting.fit("lines", lines.fit, fitting.examples(lines.examples))
        fitting.fit("gaps", headings.fit_gaps, headers := fitting.examples(headings.examples))
        fitting.fit("spans", headings.fit_spans, headers)
        fitting.fit("grids", grids.fit, fitting.examples(grids.examples))
        fitting.fit("confidence", confidence.fit, choices := fitting.examples(confidence.examples))
    report(choices, fitting.members)


if __name__ == "__main__":
    main()
