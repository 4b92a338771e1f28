"""Fit the weights of the table score on generated documents, and write them to layout/structure/tables/weights.json.

python -m benchmarks.fit_tables DOCUMENTS

DOCUMENTS is the generator's output. Every fourth document is read as a scan, and each page is seen both with the layout
model's zones and without them, as it is with a vision model. A candidate's target is its agreement with the true table.
"""

import argparse
import json
import pickle
import tempfile
from collections.abc import Iterator
from concurrent.futures import ProcessPoolExecutor
from dataclasses import replace
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np
import pymupdf

from layout.boxes import Box, containing_boxes
from layout.page.grids import Slot, find_grids
from layout.page.rendered import RenderedPage, Word
from layout.page.zones import Zone
from layout.structure.tables.candidate import Candidate, Cells, PageIndex
from layout.structure.tables.features.vector import NEGATIVE, POSITIVE
from layout.structure.tables.selection import search
from tests.support.documents import scan
from workers.render import jobs
from workers.render.source import identify

WEIGHTS = Path(__file__).parents[1] / "layout/structure/tables/weights.json"
SHARPNESS = 6  # the power of the agreement: a grid that is nearly right is still wrong
WRONG_HEADER = 0.9  # times the agreement
PRIOR, RIDGE = 1.0, 4e-4  # each weight is drawn towards this size, so that a rare feature still counts
MIN_GOOD_TARGET = 0.5  # for a candidate to be paired with its rivals
MIN_LEAD = 0.1  # of its target over a rival's
MIN_RIVAL_OVERLAP = 0.6  # the share of words in common
PAIR_WEIGHT = 1.0  # the weight of a pair of rivals
STEPS = 3000
NAMES = (*POSITIVE, *NEGATIVE)


class Example(NamedTuple):
    """A candidate, or else the difference between a good one and a worse rival, which has no constant term."""

    features: np.ndarray
    target: float
    weight: float


def segmented(path: Path) -> tuple[RenderedPage, list[Zone]]:
    """Returns a document's first page and its zones, cached beside it since segmenting is far slower than fitting."""
    if not (kept := path.with_suffix(".page")).exists():
        with tempfile.TemporaryDirectory() as folder:
            if int(path.stem.rsplit("_", 1)[1]) % 4 == 3:
                scan(pymupdf.open(path), 0).save(path := Path(folder, "scan.pdf"))
            rendered = jobs.render(source := identify(path), 1)
            light = replace(rendered, image=rendered.image[:, :, :0], writing=rendered.writing[:0])
            kept.write_bytes(pickle.dumps((light, jobs.find_zones(source, 1, rendered))))
    found: tuple[RenderedPage, list[Zone]] = pickle.loads(kept.read_bytes())
    return found


def true_table(truth: dict[str, Any], page: PageIndex) -> Candidate:
    cells, found = [cell for cell in truth["cells"] if cell["page"] == 1], Cells()
    places = [page.rendered.frame.place(word.box) for word in page.words]
    for word, over in zip(page.words, containing_boxes([Box(*cell["bbox"]) for cell in cells], places), strict=True):
        if over:
            found.setdefault(Slot(*(cells[over[0]][name] for name in Slot._fields)), []).append(word)
    return Candidate(page, "truth", found, header_rows=truth["header_rows"])


def target(table: Candidate, truths: list[Candidate], blocks: list[Candidate]) -> float | None:
    """Returns the score that a candidate should have, or None if either answer would do.

    Labels with amounts are a table, and with other values a table or not. Totals may be part of the table above.
    """
    loose: set[Word] = {word for block in blocks for word in block.places}
    if 2 * len(loose & table.places.keys()) > len(table.places):
        best = max(table.agreement(block) for block in blocks)
        is_arguable = best >= 0.9 and table.number_count <= 0.4 * len(table.cells)
        return None if is_arguable else best**SHARPNESS * (not table.header_rows)
    under = {word for word in loose if any(t.box.y1 < word.box.cy and t.box.x_overlap(word.box) > 0 for t in truths)}
    cells = {slot: words for slot, words in table.cells.items() if not under.issuperset(words)}
    own = _unspanned(replace(table, cells=cells))

    def header_words(candidate: Candidate) -> set[Word]:
        return {word for word, slot in candidate.places.items() if slot.row < candidate.header_rows}

    fits = (
        own.agreement(_unspanned(true)) * (1 if header_words(own) == header_words(true) else WRONG_HEADER)
        for true in truths
    )
    return max(fits, default=0) ** SHARPNESS


def _unspanned(table: Candidate) -> Candidate:
    """Drops the body's column spans. How far a label reaches over blank cells cannot be seen, and does not matter."""
    cells = {slot._replace(col_span=1) if slot.row >= table.header_rows else slot: w for slot, w in table.cells.items()}
    return replace(table, cells=cells)


def examples(path: Path) -> list[Example]:
    """Returns a document's examples, weighted so that each page counts about the same however many it has."""
    (rendered, zones), truth = segmented(path), json.loads(path.with_suffix(".truth.json").read_text("utf-8"))

    def page_examples(page: PageIndex) -> Iterator[Example]:
        truths, blocks = (
            [table for entry in truth[kind] if (table := true_table(entry, page)).cells]
            for kind in ("tables", "field_blocks")
        )
        found = search(page).candidates
        wanted = {table: goal for table in found if (goal := target(table, truths, blocks)) is not None}
        features = {table: np.array([*(table.features[name] for name in NAMES), 1]) for table in wanted}
        for table, goal in wanted.items():
            yield Example(features[table], goal, (1 + 2 * goal) / len(found) ** 0.5)
            worse = [other for other in wanted if wanted[other] < goal - MIN_LEAD] if goal > MIN_GOOD_TARGET else []
            rivals = [other for other in worse if table.overlap(other) > MIN_RIVAL_OVERLAP]
            for rival in rivals:
                weight = PAIR_WEIGHT * (goal - wanted[rival]) / len(rivals) ** 0.5
                yield Example(features[table] - features[rival], 1, weight)

    grids = find_grids(rendered.rules, rendered.glyph)
    return [example for seen in (zones, []) for example in page_examples(PageIndex(rendered, grids, seen))]


def fit(features: np.ndarray, targets: np.ndarray, counts: np.ndarray) -> dict[str, float]:
    """Fits a logistic regression by accelerated projected gradient, keeping each weight to the sign listed for it."""
    mean, counts = features[features[:, -1] > 0, :-1].mean(axis=0), counts / counts.sum()
    table = features - features[:, -1:] * np.r_[mean, 0]
    directions = np.array([1] * len(POSITIVE) + [-1] * len(NEGATIVE) + [0])
    rate = 4 / np.linalg.eigvalsh((table.T * counts) @ table)[-1]
    weights = ahead = np.zeros(len(directions))
    for step in range(STEPS):
        errors = 1 / (1 + np.exp(-table @ ahead)) - targets
        new = ahead - rate * (table.T @ (counts * errors) + RIDGE * (ahead - PRIOR * directions) * (directions != 0))
        new = np.where(new * directions < 0, 0, new)
        weights, ahead = new, new + step / (step + 3) * (new - weights)
    found = dict(zip(NAMES, weights, strict=False)) | {"bias": weights[-1] - mean @ weights[:-1]}
    return {name: round(float(weight), 2) for name, weight in found.items()}


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("documents", type=Path)
    paths = sorted(parser.parse_args().documents.glob("*.pdf"))
    with ProcessPoolExecutor() as pool:
        found = [example for page in pool.map(examples, paths) for example in page]
    weights = fit(*map(np.array, zip(*found, strict=True)))
    WEIGHTS.write_text(json.dumps(weights, indent=1) + "\n")
    print(f"{len(found)} candidates: {weights}")


if __name__ == "__main__":
    main()
