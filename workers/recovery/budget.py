"""What a page may spend, over all its attempts."""

from dataclasses import dataclass

LEAST_TOKENS = 32  # too few to read a line with
MOST_TOKENS = 6144  # a request; this ends a loop that the detector misses


@dataclass
class Budget:
    tokens: int
    seconds: float

    @property
    def spent(self) -> bool:
        return self.tokens < LEAST_TOKENS or self.seconds <= 0

    @property
    def allowance(self) -> int:
        return min(self.tokens, MOST_TOKENS)

    def spend(self, tokens: int, seconds: float) -> None:
        self.tokens -= tokens
        self.seconds -= seconds
