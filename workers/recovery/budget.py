"""What a page may spend, over all its attempts. Requests that run side by side share its tokens and its clock."""

import time
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass, field

from layout.boxes import merge_intervals

LEAST_TOKENS = 32  # too few to read a line with


@dataclass(eq=False)
class Charge:
    """What one request has cost so far."""

    start: float = field(default_factory=time.monotonic)
    end: float | None = None
    tokens: int = 0

    def waive(self) -> None:
        self.end, self.tokens = self.start, 0


class Budget:
    def __init__(self, tokens: int, seconds: float) -> None:
        self._tokens, self._seconds = tokens, seconds
        self._charges: list[Charge] = []

    @property
    def tokens(self) -> int:
        return self._tokens - sum(charge.tokens for charge in self._charges)

    @property
    def seconds(self) -> float:
        now = time.monotonic()
        return self._seconds - sum(
            end - start for start, end in merge_intervals((c.start, c.end or now) for c in self._charges)
        )

    @property
    def spent(self) -> bool:
        return self.tokens < LEAST_TOKENS or self.seconds <= 0

    @contextmanager
    def charge(self) -> Iterator[Charge]:
        self._charges.append(charge := Charge())
        try:
            yield charge
        finally:
            charge.end = charge.end or time.monotonic()
