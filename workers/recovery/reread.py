"""Reading a page that has been read before. A greedy model repeats itself, so something has to differ."""

from dataclasses import replace
from typing import get_args

from PIL import Image

from layout.result import PageResult, lacks_layout
from workers.engines.profiles import Strategy
from workers.recovery.reader import Reader

RETRY_STRATEGIES: tuple[Strategy, ...] = get_args(Strategy)[2:]  # from the widest to the narrowest
SHRINK, SIZES = 0.9, 4  # once every strategy has been tried, each reading sees its images at another size
RANK = {"failed": 0, "partial": 1, "recovered": 2, "clean": 2}


def differently(reader: Reader, earlier: PageResult | None) -> Reader:
    """With the strategies not yet tried, the model's own first, and always a narrow one to end with."""
    answered = [attempt for attempt in earlier.page.attempts if not attempt.error] if earlier else []
    tried, profile = {attempt.strategy for attempt in answered}, reader.profile
    for choice in (profile.strategies, RETRY_STRATEGIES):
        if untried := set(choice) - tried:
            ladder = tuple(name for name in RETRY_STRATEGIES if name in untried or name == profile.strategies[-1])
            return replace(reader, profile=replace(profile, strategies=ladder))
    scale = SHRINK ** (1 + sum(not attempt.round for attempt in answered) % SIZES)

    def fit(image: Image.Image) -> Image.Image:
        fitted = profile.fit(image)
        return profile.fit(fitted.resize((max(1, int(fitted.width * scale)), max(1, int(fitted.height * scale)))))

    return replace(reader, profile=replace(profile, fit=fit))


def better(new: PageResult, earlier: PageResult | None) -> PageResult:
    """The fuller reading, with the attempts of both."""
    if not earlier:
        return new
    best = max(new, earlier, key=_fullness)
    page = best.page.model_copy(update={"attempts": earlier.page.attempts + new.page.attempts})
    return best.model_copy(update={"page": page})


def _fullness(result: PageResult) -> tuple[int, float, bool, bool]:
    return RANK[result.page.status], result.page.coverage, not lacks_layout(result), not result.page.fallback
