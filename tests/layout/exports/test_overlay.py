"""The overlay's panels for the stages of finding tables."""

from itertools import combinations

import numpy as np
from PIL import Image

from layout.exports.overlay import CAPTION_HEIGHT, CHOSEN, REGION, RIVAL, _candidates, overlay
from layout.result import Proposal
from tests.support.results import page

PAPER = Image.new("RGB", (612, 792), "white")


def panels(**stages):
    drawn = np.asarray(overlay(PAPER, page().page.model_copy(update=stages), [], []))
    return [drawn[CAPTION_HEIGHT:, left : left + 612] for left in range(0, drawn.shape[1], 616)]


def test_a_page_with_no_tables_has_only_its_result():
    assert len(panels()) == 1


def test_regions_and_candidates_each_have_a_panel_before_the_result():
    best = Proposal(source="rules", bbox=(50, 100, 400, 300), score=0.9, chosen=True, columns=[200])
    rival = Proposal(source="whitespace", bbox=(80, 150, 500, 400), score=0.4, chosen=False)
    regions, candidates, result = panels(table_regions=[(40, 90, 510, 410)], proposals=[best, rival])
    assert tuple(regions[250, 40]) == REGION
    assert [tuple(candidates[250, x]) for x in (50, 200, 500)] == [CHOSEN, CHOSEN, RIVAL]
    assert (result == 255).all()


def test_the_labels_of_candidates_in_one_place_all_show():
    proposals = [Proposal(source="whitespace", bbox=(0, 0, 612, 792), score=0.5, chosen=not n) for n in range(12)]
    panel = _candidates(PAPER, page().page.model_copy(update={"proposals": proposals}))
    assert len(panel.labels) == 24
    assert not any(a.overlaps(b) for a, b in combinations(panel.labels, 2))
    assert all(
        box.x0 >= 0 and box.y0 >= CAPTION_HEIGHT and box.x1 <= 612 and box.y1 <= 792 + CAPTION_HEIGHT
        for box in panel.labels
    )
