"""Fit the three networks of the table search, write them to layout/structure/tables/models, and cross-validate the flag.

python -m benchmarks.fitting CORPUS FETCHED GENERATED CACHE

Each member of an ensemble leaves out one fold of the issuers. The next network is fitted on what the members predict for
the pages that they left out, so it learns how far to trust them on new documents.
"""

import argparse
from collections.abc import Callable, Sequence
from concurrent.futures import Executor, ProcessPoolExecutor
from itertools import repeat
from pathlib import Path

import numpy as np
import torch

from benchmarks.corpus import FOLDS
from benchmarks.fitting import confidence, grids, lines
from benchmarks.fitting.network import ensemble, save
from benchmarks.fitting.pages import Page, generated_pages, real_pages
from layout.fitted import Network, chance
from layout.structure.tables import models
from layout.structure.tables.doubts import MIN_CONFIDENCE

LABELS, MODELS = Path(__file__).with_name("labels.jsonl"), Path(models.__file__).parent


def by_fold(pool: Executor, examples: Callable, pages: Sequence[Page], cache: Path, *members: list[Network]) -> list:
    """Returns the examples of each fold, made with the members that left it out."""
    networks = ([own[page.fold] for page in pages] for own in members)
    folds = [[] for _ in range(FOLDS)]
    for page, found in zip(pages, pool.map(examples, pages, repeat(cache), *networks, chunksize=8), strict=True):
        folds[page.fold] += found
    return folds


def leaving_out(folds: list) -> list:
    return [[each for n, own in enumerate(folds) if n != left for each in own] for left in range(FOLDS)]


def saved(name: str, members: list, **facts: Sequence) -> list[Network]:
    save(ensemble(members, **facts), MODELS / f"{name}.npz")
    return [Network(ensemble([member], **facts)) for member in members]


def report(folds: list, members: list[Network]) -> None:
    """Prints how often the real pages' tables are right at each confidence, and which of them are flagged."""
    real = [[each for each in own if each.weight == 1] for own in folds]
    predicted = (
        member.log_odds_by_name([each.features for each in own]) for member, own in zip(members, real, strict=True)
    )
    chances = chance(np.concatenate(list(predicted))[:, 0])
    is_right = np.array([each.is_right for own in real for each in own])
    for low, high in ((0, 0.5), (0.5, 0.7), (0.7, 0.9), (0.9, 1)):
        own = is_right[(low < chances) & (chances <= high)]
        print(f"confidence {low} to {high}: {own.sum()} of {len(own)} tables are right")
    is_flagged = chances < MIN_CONFIDENCE
    print(f"flagged: {is_flagged[~is_right].mean():.2f} of the wrong, {is_flagged[is_right].mean():.2f} of the right")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    for name in ("corpus", "fetched", "generated", "cache"):
        parser.add_argument(name, type=Path)
    corpus, fetched, generated, cache = vars(parser.parse_args()).values()
    cache.mkdir(parents=True, exist_ok=True)
    pages = [*real_pages(LABELS, corpus, fetched), *generated_pages(generated)]
    if missing := [str(page.path) for page in pages if not page.path.exists()]:
        parser.error(f"{len(missing)} labelled documents are missing, such as {missing[0]}.")
    torch.set_num_threads(1)
    with ProcessPoolExecutor() as pool:
        folds = by_fold(pool, lines.examples, pages, cache)
        line_members = saved(
            "lines", list(pool.map(lines.fit, leaving_out(folds), range(FOLDS))), dilations=lines.DILATIONS
        )
        folds = by_fold(pool, grids.examples, pages, cache, line_members)
        names = list(folds[0][0].features[0])
        grid_members = saved(
            "grids", list(pool.map(grids.fit, leaving_out(folds), repeat(names), range(FOLDS))), names=names
        )
        folds = by_fold(pool, confidence.examples, pages, cache, line_members, grid_members)
        names = list(folds[0][0].features)
        report(folds, saved("confidence", [confidence.fit(own, names) for own in leaving_out(folds)], names=names))


if __name__ == "__main__":
    main()
