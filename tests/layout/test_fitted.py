"""The networks' arithmetic, against the same sums written out one row at a time."""

import numpy as np
import pytest

from layout.fitted import Network, chance

SHAPES = {"input": (5, 4), "layer0": (12, 4), "layer1": (12, 4), "output": (4, 2), "direct": (5, 2)}


def written_out(weights, member, features):
    def layer(name, values):
        return values @ weights[f"{name}.weight"][member] + weights[f"{name}.bias"][member]

    states = {n: np.tanh(layer("input", row)) for n, row in enumerate(features)}
    for depth, step in enumerate(weights["dilations"]):
        seen = {n: np.concatenate([states.get(m, np.zeros(4)) for m in (n - step, n, n + step)]) for n in states}
        states = {n: states[n] + layer(f"layer{depth}", seen[n]).clip(0) for n in states}
    return [layer("output", states[n]) + layer("direct", features[n]) for n in states]


@pytest.mark.parametrize("rows", [1, 2, 3, 9])
def test_a_row_is_predicted_from_its_neighbours_by_the_mean_of_the_members(rows):
    random = np.random.default_rng(rows)
    weights = {"dilations": np.array([1, 3]), "names": np.array(list("abcde"))}
    for name, shape in SHAPES.items():
        weights |= {
            f"{name}.weight": random.normal(size=(3, *shape)),
            f"{name}.bias": random.normal(size=(3, shape[1])),
        }
    features = random.normal(size=(rows, 5))
    expected = np.mean([written_out(weights, member, features) for member in range(3)], axis=0)
    named = [dict(zip("edcba", row[::-1], strict=True)) for row in features]
    assert Network(weights).log_odds_by_name(named) == pytest.approx(expected, abs=1e-4)


def test_a_chance_stays_between_0_and_1_at_any_odds():
    assert chance(np.array([-1e6, 0, np.log(3), 1e6])) == pytest.approx([0, 0.5, 0.75, 1])
