"""A grid is measured only until it is known to lose, which must change no outcome."""

import gc
import weakref

import pytest
from layout.structure.tables.ranking import Ranking, score

from layout.structure.tables import selection
from layout.structure.tables.features.vector import BEST_VALUES, NEGATIVE, POSITIVE, measure_features
from tests.layout.structure.tables.test_table_search import ROWS, page_of

TOTAL = ["Total", "945.70", "189.14"]
PAGES = [
    [*ROWS, TOTAL],
    [["Invoice", "4711"], ["Date", "2024-03-01"], [], *ROWS[:2], ["paid late"], *ROWS[2:], [], TOTAL],
    [
        *ROWS,
        [],
        [],
        ["Day", "Hours", "Rate", "Pay"],
        ["Monday", "8", "20.00", "160.00"],
        ["Friday", "2", "9.50", "19.00"],
    ],
]


def test_a_feature_that_is_not_yet_measured_can_only_lower_the_score():
    assert all(score(BEST_VALUES | {name: 0.5}) <= score(BEST_VALUES) for name in (*POSITIVE, *NEGATIVE))


@pytest.mark.parametrize("rows", PAGES)
def test_the_score_never_rises_as_a_grid_is_measured(rows):
    page = page_of(rows)
    tables = selection.search(page).candidates
    for table in tables:
        steps = list(measure_features(table, tables))
        assert all(0 <= value <= 1 for features in steps for value in features.values())
        assert list(map(score, steps)) == sorted(map(score, steps), reverse=True)


@pytest.mark.parametrize("rows", PAGES)
def test_the_order_is_that_of_the_final_scores(rows):
    page = page_of(rows)
    tables = selection.search(page).candidates
    expected = sorted(tables, key=lambda table: -table.score)
    ranking = Ranking(tables)
    first, second = ranking.best_first(tables), ranking.best_first(tables)
    assert [next(first), *second][1:] == expected
    assert list(first) == expected[1:]


@pytest.mark.parametrize("rows", PAGES)
def test_the_choice_is_the_same_if_no_grid_gives_way_to_those_within_it(rows, monkeypatch):
    page = page_of(rows)
    chosen = [(table.cells, table.score) for table in selection.search(page).chosen]
    monkeypatch.setattr(selection, "_worth_within", lambda words, worths: 0)
    assert chosen
    assert [(table.cells, table.score) for table in selection.search(page).chosen] == chosen


def test_neither_a_cache_nor_a_cycle_keeps_a_pages_image_or_words():
    page = page_of(PAGES[1])
    references = [*map(weakref.ref, (page.rendered, *page.words))]
    gc.disable()
    try:
        candidates = selection.search(page).candidates
        del page, candidates
        assert not any(reference() for reference in references)
    finally:
        gc.enable()
