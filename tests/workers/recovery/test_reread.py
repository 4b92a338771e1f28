import pytest
from PIL import Image

from layout.result import Attempt, Problem
from layout.structure.report.page import failed_page
from workers.engines.profiles import PROFILES
from workers.recovery.reader import Reader
from workers.recovery.reread import better, differently


def reading(*strategies, status="partial", coverage=0.5):
    result = failed_page(1, (10, 10), "pt", Problem(code="any", detail=""))
    shared = {"outcome": "complete", "output_tokens": 1, "seconds": 1, "region": (0, 0, 9, 9), "masked": []}
    result.page.attempts = [Attempt(round=name != "page", strategy=name, **shared) for name in strategies]
    result.page.status, result.page.coverage = status, coverage
    return result


@pytest.mark.parametrize(
    ("dialect", "tried", "ladder"),
    [
        ("qwen", ["page"], ("mask", "crop", "strips")),
        ("qwen", ["page", "mask", "strips"], ("crop", "strips")),
        ("qwen", ["page", "mask", "crop", "strips"], ("strips", "lines")),
        ("doctags", ["page", "strips", "lines"], ("mask", "crop", "lines")),
    ],
)
def test_a_retry_uses_the_strategies_not_yet_tried(dialect, tried, ladder):
    assert differently(Reader(None, PROFILES[dialect]), reading(*tried)).profile.strategies == ladder


def test_once_all_are_tried_each_retry_shows_the_model_another_image():
    reader, page, all_tried = (
        Reader(None, PROFILES["qwen"]),
        Image.new("RGB", (1700, 2200)),
        ["mask", "crop", "strips", "lines"],
    )
    readers = [reader, *(differently(reader, reading(*all_tried, *["page"] * count)) for count in (2, 3, 4))]
    assert len({reader.profile.fit(page).size for reader in readers}) == 4


def test_a_retry_never_makes_a_page_worse():
    earlier = reading("page", coverage=0.8)
    kept = better(reading("page", "mask", coverage=0.6), earlier).page
    assert (kept.coverage, [attempt.strategy for attempt in kept.attempts]) == (0.8, ["page", "page", "mask"])
    assert better(reading("page", status="clean", coverage=1), earlier).page.status == "clean"
