"""Ranks a page's candidates by score. Most lose by far, so each is measured only until it is known to lose."""

import json
import math
from collections.abc import Callable, Iterable, Iterator, Sequence
from functools import cache
from heapq import heapify, heappop, heappush
from importlib.resources import files
from operator import mul

from layout.structure.tables.candidate import Candidate
from layout.structure.tables.features.vector import measure_features

MODEL_TRUST = 3.0  # in log odds: the weights are fitted with no vision model


class Ranking:
    """A candidate's score and features are final once `best_first` yields it. Until then the score is a ceiling."""

    def __init__(self, tables: Sequence[Candidate]) -> None:
        self.tables = tables
        sources = {table.source for table in tables}
        from_others = {source: [table for table in tables if table.source != source] for source in sources}
        self._steps = {table: measure_features(table, from_others[table.source]) for table in tables}
        for table in tables:
            table.score = 1

    def best_first(
        self, tables: Iterable[Candidate], is_wanted: Callable[[Candidate], bool] = lambda _: True
    ) -> Iterator[Candidate]:
        """Yields the wanted tables by score, ties in order. One that is unwanted at a score must be so at any lower."""
        heap = [(-table.score, n, table) for n, table in enumerate(tables)]
        heapify(heap)
        while heap:
            rank, n, table = heappop(heap)
            if not is_wanted(table):
                continue
            if table.score < -rank or self._measure(table):  # another caller may have measured it meanwhile
                heappush(heap, (-table.score, n, table))
            else:
                yield table

    def _measure(self, table: Candidate) -> bool:
        """Takes the next step in measuring a table, and returns whether one was left."""
        if features := next(self._steps[table], None):
            table.features, table.score = features, score(features)
        return bool(features)


def score(features: dict[str, float]) -> float:
    weights = _weights()
    return 1 / (1 + math.exp(-weights["bias"] - sum(map(mul, map(weights.__getitem__, features), features.values()))))


@cache
def _weights() -> dict[str, float]:
    weights: dict[str, float] = json.loads(files(__package__).joinpath("weights.json").read_text("utf-8"))
    return weights | {"trusted_model": MODEL_TRUST}
