"""A page's candidates by their scores. Most lose by far, so each is measured only until it is known to lose."""

import json
import math
from collections.abc import Callable, Iterable, Iterator, Sequence
from functools import cache
from heapq import heapify, heappop, heappush
from importlib.resources import files
from operator import mul

from layout.structure.tables.candidate import Candidate
from layout.structure.tables.features.vector import signs_of

MODEL_TRUST = 3.0  # in log odds: the weights are fitted with no vision model


class Ranking:
    """A candidate's score and signs are final once `best_first` has given it. Till then the score is a ceiling."""

    def __init__(self, tables: Sequence[Candidate]) -> None:
        self.tables = tables
        sources = {table.source for table in tables}
        foreign = {source: [table for table in tables if table.source != source] for source in sources}
        self._steps = {table: signs_of(table, foreign[table.source]) for table in tables}
        for table in tables:
            table.score = 1

    def best_first(
        self, tables: Iterable[Candidate], is_wanted: Callable[[Candidate], bool] = lambda _: True
    ) -> Iterator[Candidate]:
        """Those that tie keep their order. One that is not wanted at some score must not be wanted at a lower."""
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
        """Take the next step towards its score, if one is left."""
        if signs := next(self._steps[table], None):
            table.signs, table.score = signs, score(signs)
        return bool(signs)


def score(signs: dict[str, float]) -> float:
    weights = _weights()
    return 1 / (1 + math.exp(-weights["bias"] - sum(map(mul, map(weights.__getitem__, signs), signs.values()))))


@cache
def _weights() -> dict[str, float]:
    weights: dict[str, float] = json.loads(files(__package__).joinpath("weights.json").read_text("utf-8"))
    return weights | {"model": MODEL_TRUST}
