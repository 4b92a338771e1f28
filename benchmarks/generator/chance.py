"""The seeded source of every choice."""

import random
from collections.abc import Mapping, Sequence
from decimal import ROUND_HALF_UP, Decimal
from typing import TypeVar

T = TypeVar("T")


def rounded(value: Decimal | int, places: int = 2) -> Decimal:
    return Decimal(value).quantize(Decimal(1).scaleb(-places), ROUND_HALF_UP)


class Chance(random.Random):
    def maybe(self, probability: float) -> bool:
        return self.random() < probability

    def weighted(self, weights: Mapping[T, float]) -> T:
        return self.choices(list(weights), list(weights.values()))[0]

    def some(self, items: Sequence[T], least: int, most: int) -> list[T]:
        """A few of the items, in their own order."""
        count = min(len(items), self.randint(least, most))
        return [items[i] for i in sorted(self.sample(range(len(items)), count))]

    def amount(self, low: float, high: float, places: int = 2) -> Decimal:
        """A figure between two bounds, spread evenly over the orders of magnitude as real amounts are."""
        return rounded(Decimal(low * (high / low) ** self.random()), places)
