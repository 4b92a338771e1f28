"""Runs the small fitted networks, whose weights are NumPy files beside the code that uses them."""

from collections.abc import Mapping, Sequence
from functools import cache
from importlib.resources import files
from typing import Any

import numpy as np
from numpy.typing import NDArray

Array = NDArray[Any]


class Network:
    """An ensemble of networks with one hidden layer, and then any number of residual convolutions along the rows."""

    def __init__(self, weights: Mapping[str, Array]) -> None:
        """The first axis of each layer's arrays is the member of the ensemble."""
        self._weights = weights

    def log_odds(self, features: Array) -> Array:
        """Returns a row of predictions for each row of `features`: the mean of the members' predictions."""
        state = np.tanh(self._linear("input", features))
        for n, step in enumerate(self._weights["dilations"]):
            before, after = np.zeros_like(state), np.zeros_like(state)
            before[:, step:], after[:, :-step] = state[:, :-step], state[:, step:]
            state += np.maximum(self._linear(f"layer{n}", np.concatenate([before, state, after], axis=2)), 0)
        mean: Array = (self._linear("output", state) + self._linear("direct", features)).mean(axis=0)
        return mean

    def log_odds_by_name(self, rows: Sequence[Mapping[str, float]]) -> Array:
        """Returns a row of predictions for each set of named features."""
        names = self._weights["names"].tolist()
        table = np.array([[row[name] for name in names] for row in rows], np.float32)
        return self.log_odds(table.reshape(len(rows), len(names)))

    def _linear(self, name: str, values: Array) -> Array:
        result: Array = values @ self._weights[f"{name}.weight"] + self._weights[f"{name}.bias"][:, None]
        return result


@cache
def load_network(package: str, name: str) -> Network:
    """Returns the network whose weights a package has in `name`.npz."""
    with files(package).joinpath(f"{name}.npz").open("rb") as file, np.load(file) as arrays:
        return Network({key: a.astype(np.float32) if a.dtype == np.float16 else a for key, a in arrays.items()})


def chance(log_odds: Array) -> Array:
    """Returns the probabilities that have these log odds."""
    result: Array = (1 + np.tanh(log_odds / 2)) / 2
    return result
