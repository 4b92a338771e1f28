import cv2
import numpy as np
import pytest

from layout.page.ink import morph
from layout.page.rules import _runs_across, _runs_down


@pytest.mark.parametrize("seed", range(20))
def test_searching_only_the_rows_with_enough_ink_misses_no_run(seed):
    rng, mask = np.random.default_rng(seed), np.zeros((150, 120), np.uint8)
    length = rng.uniform(10, 60)
    for x, y, size in rng.integers((-30, -30, 1), (120, 150, 70), (40, 3)).tolist():  # some are cut by an edge
        cv2.line(mask, (x, y), (x + size, y) if rng.random() < 0.5 else (x, y + size), 1)
    assert np.array_equal(_runs_across(mask, length), morph(mask, cv2.MORPH_OPEN, length, 1))
    assert np.array_equal(_runs_down(mask, length), morph(mask, cv2.MORPH_OPEN, 1, length))
