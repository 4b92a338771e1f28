"""Fits the confidence in a chosen grid, on choices made by networks that were not fitted on that page."""

import random
from collections.abc import Sequence
from pathlib import Path
from typing import NamedTuple

import numpy as np
import torch

from benchmarks.fitting import grids
from benchmarks.fitting.corruptions import spoilt
from benchmarks.fitting.network import Member, Weights, cross_entropy, train
from benchmarks.fitting.pages import Page
from benchmarks.fitting.truth import MIN_AGREEMENT, Truth
from layout.structure.tables.candidate import Candidate
from layout.structure.tables.confidence import confidence_features
from layout.structure.tables.models import Models
from layout.structure.tables.scoring import set_scores
from layout.structure.tables.selection import choose

WIDTH = 2
SPOILT_WEIGHT = 0.08  # against a grid that was chosen
STEPS, RATE, RIDGE = 400, 3e-2, 1e-2
MERITS = (*grids.MERITS, "placed", "score", "is_table", "witness_agrees", "has_no_figures")
FAULTS = (
    *grids.FAULTS,
    "rival_is_close",
    "rival_is_placed",
    "witness_differs",
    "witness_moves_figures",
    "has_crowded_cell",
    "has_amount_in_header",
    "unsure_headings",
)


class Example(NamedTuple):
    features: dict[str, float]
    is_right: bool
    weight: float
    is_typical: bool  # it was chosen as in `native` mode


def examples(labels: Page, cache: Path, models: Models) -> list[Example]:
    """Returns the tables that are chosen on a real page. Generated ones are too easy to calibrate on."""
    found, draw = [], random.Random(f"{labels.name} again")
    for with_zones, weight in grids.variants(labels) if labels.is_real else ():
        tables, truth, whole_page = grids.proposed(labels, cache, models, with_zones)
        set_scores(tables, models.grids)
        search = choose([], tables)
        worse = [each for table in search.chosen for each in spoilt(table, tables, whole_page, draw)]
        set_scores(worse, models.grids)
        for table in (*search.chosen, *worse):
            features = confidence_features(table, [] if table in worse else search.rivals(table))
            share, is_typical = (SPOILT_WEIGHT, False) if table in worse else (1, with_zones)
            found.append(Example(features, is_right(table, search.chosen, truth), share * weight, is_typical))
    return found


def is_right(table: Candidate, chosen: Sequence[Candidate], truth: Truth) -> bool:
    """Returns whether a table has its figures in place. It may leave some, such as its totals, to another table."""
    target = truth.target(table)
    if target.is_placed or not target.score:
        return bool(target.is_placed)
    true, faults = truth.likest(table), truth.faults(table)
    elsewhere = (any(true.cells[slot][0] in other.words for other in chosen) for slot, _ in faults)
    is_parted = {change for _, change in faults} == {"missing"} and all(elsewhere)
    return is_parted and table.agreement(true) > MIN_AGREEMENT


def fit(found: Sequence[Example], seed: int) -> Weights:
    """Fits a network so narrow that it is little more than a logistic regression."""
    torch.manual_seed(seed)
    names = list(found[0].features)
    features = np.array([[each.features[name] for name in names] for each in found], np.float32)
    targets, weights = torch.tensor([[[float(each.is_right)], [each.weight]] for each in found]).unbind(1)
    member, signs = Member(features, WIDTH, 1), torch.tensor([(name in MERITS) - (name in FAULTS) for name in names])
    losses = (
        cross_entropy(member(torch.from_numpy(features)), targets, weights / weights.sum())
        + RIDGE * sum(layer.weight.square().sum() for layer in (member.direct, member.input, member.output))
        for _ in range(STEPS)
    )
    return train(member, losses, STEPS, RATE, 0, signs) | {"names": np.array(names)}
