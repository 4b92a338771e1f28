"""Scores results against the amounts that their pages are known to have."""

import re
import statistics
from collections import Counter, defaultdict
from collections.abc import Iterator, Sequence
from typing import NamedTuple

from pydantic import BaseModel

from layout.result import Page, Result

_AMOUNT = re.compile(r"\d[\d,]*\.\d\d\b")


class ExpectedAmount(NamedTuple):
    text: str
    label: str  # of its row
    heading: str | None  # of its column, if that has one


class StrategyScore(BaseModel):
    requests: int = 0
    loops: int = 0
    tokens: int = 0
    pages_read: float = 0  # the sum of what each request added to its page's coverage


class Score(BaseModel):
    pages: int
    pages_a_second: float
    statuses: dict[str, int]
    looped: int  # pages, in their first pass
    strategies: dict[str, StrategyScore]
    amounts: int
    found: int
    in_place: int  # in its label's row, and under its heading
    invented: int
    duplicated: int
    lost_on_whole_pages: int
    tokens: int
    wasted_tokens: int
    wasted_median: float | None
    wasted_worst: int | None


def score(forms: Sequence[tuple[Result, list[ExpectedAmount]]], seconds: float) -> Score:
    pages = [page for result, _ in forms for page in result.pages]
    strategies = _by_strategy(pages)
    wasted = [attempt.loop.wasted_tokens for page in pages for attempt in page.attempts if attempt.loop]
    counts = Counter(name for result, amounts in forms for name in _findings(result, amounts))
    return Score(
        pages=len(pages),
        pages_a_second=round(len(pages) / seconds, 4),
        statuses=Counter(page.status for page in pages),
        looped=sum(any(attempt.loop and not attempt.round for attempt in page.attempts) for page in pages),
        strategies=strategies,
        amounts=sum(len(amounts) for _, amounts in forms),
        **{name: counts[name] for name in ("found", "in_place", "invented", "duplicated", "lost_on_whole_pages")},
        tokens=sum(strategy.tokens for strategy in strategies.values()),
        wasted_tokens=sum(wasted),
        wasted_median=statistics.median(wasted) if wasted else None,
        wasted_worst=max(wasted, default=None),
    )


def _by_strategy(pages: Sequence[Page]) -> dict[str, StrategyScore]:
    strategies: dict[str, StrategyScore] = defaultdict(StrategyScore)
    for page in pages:
        before = 0.0
        for attempt in page.attempts:
            strategy, after = strategies[attempt.strategy], attempt.coverage or before
            strategy.requests += 1
            strategy.loops += bool(attempt.loop)
            strategy.tokens += attempt.output_tokens
            strategy.pages_read = round(strategy.pages_read + after - before, 4)
            before = after
    return strategies


def _findings(result: Result, amounts: list[ExpectedAmount]) -> Iterator[str]:
    """Yields the name of a count in `Score` each time that an amount adds to it."""
    texts = [element.text or "" for page in result.pages for element in page.elements]
    texts += [cell.text for table in result.tables for cell in table.cells]
    said = Counter(found for text in texts for found in _AMOUNT.findall(text))
    for amount in amounts:
        if count := said.pop(amount.text, 0):
            yield from ["found", *["duplicated"] * (count - 1), *["in_place"] * _is_in_place(result, amount)]
        elif not result.review.needed:
            yield "lost_on_whole_pages"
    yield from ["invented"] * said.total()


def _is_in_place(result: Result, amount: ExpectedAmount) -> bool:
    return any(
        amount.label.casefold() in " ".join(row).casefold()
        and amount.heading in (None, table.rows[0][row.index(amount.text)])
        for table in result.tables
        for row in table.rows
        if amount.text in row
    )
