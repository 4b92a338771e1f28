"""The quick ways to find blobs and neighbours agree with the plain ones."""

import cv2
import numpy as np
import pytest

from layout.boxes import Box, containing_boxes, nearby_groups
from layout.page import ink, leftovers
from layout.page.blobs import Blobs
from layout.page.rendered import Rules
from layout.page.squeezing import Squeezed


@pytest.mark.parametrize("seed", range(20))
def test_blobs_are_those_of_the_whole_mask(seed):
    rng = np.random.default_rng(seed)
    mask = ((rng.random((40, 50)) < seed / 30) & (rng.random((40, 1)) < 0.7) & (rng.random(50) < 0.7)).astype(np.uint8)
    found, stats = Blobs(mask), cv2.connectedComponentsWithStats(mask, connectivity=8)[2][1:].tolist()
    assert sorted(zip(found.boxes, found.areas, strict=True)) == sorted(
        ((x, y, x + w, y + h), n) for x, y, w, h, n in stats
    )
    painted, (ys, xs) = np.zeros_like(mask), np.indices(mask.shape).reshape(2, -1)
    found.paint(painted, range(len(found.boxes)), 1)
    assert np.array_equal(painted, mask)
    assert np.array_equal(np.array(found.at(xs, ys)) >= 0, mask.ravel())


@pytest.mark.parametrize("seed", range(20))
def test_groups_and_holders_are_those_of_every_pair(seed):
    corners = np.random.default_rng(seed).integers(0, 100, (4 * seed, 4)).tolist()
    boxes = [Box(x, y, x + w // 6, y + h // 6) for x, y, w, h in corners]
    groups = []
    for n, box in enumerate(boxes):
        near = [g for g in groups if any(box.x_overlap(boxes[m]) >= -3 and box.y_overlap(boxes[m]) >= 0 for m in g)]
        groups = [g for g in groups if g not in near] + [sorted([n, *(m for g in near for m in g)])]
    assert nearby_groups(boxes, 3, 0) == sorted(groups)
    assert containing_boxes(boxes, boxes) == [
        [n for n, box in enumerate(boxes) if box.contains_centre(item)] for item in boxes
    ]


@pytest.mark.parametrize("seed", range(10))
def test_ink_is_the_same_without_the_repeated_rows_and_columns(seed, monkeypatch):
    rng, grey = np.random.default_rng(seed), np.full((400, 500), 255, np.uint8)
    for x, y, width, height in rng.integers(0, [500, 400, 300, 300], (5, 4)):
        grey[y : y + height // rng.choice([1, 60]), x : x + width // rng.choice([1, 60])] = rng.integers(255)
    assert Squeezed(grey, 32).image.size < 0.6 * grey.size
    quick = ink.find_ink(grey, 16)
    monkeypatch.setattr(ink, "Squeezed", lambda image, _: Squeezed(image, 1000))
    plain = ink.find_ink(grey, 16)
    assert all(np.array_equal(getattr(quick, name), getattr(plain, name)) for name in ("mask", "plain", "edges"))


def test_faint_writing_is_sought_only_where_there_is_more_than_rules(monkeypatch):
    bare, rules = np.full((300, 600), 255, np.uint8), Rules((Box(20, 100, 580, 102),), ())
    bare[rules.horizontal[0].pixels] = 0
    faint = bare.copy()
    cv2.putText(faint, "1,250.00", (200, 200), cv2.FONT_HERSHEY_SIMPLEX, 0.8, 230, 2)
    assert leftovers.find_leftovers(faint, [], rules, 16)
    monkeypatch.setattr(leftovers, "_shrunk", None)
    assert leftovers.find_leftovers(bare, [], rules, 16) == leftovers.find_large_type(bare, [], 16) == []
