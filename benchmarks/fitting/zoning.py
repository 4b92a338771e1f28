"""Fit our own layout model to the zones that PyMuPDF's finds, and write it to layout/zoning/models.

python -m benchmarks.fitting.zoning CORPUS FETCHED GENERATED CACHE
"""

from collections import Counter
from collections.abc import Iterator, Sequence
from pathlib import Path
from typing import NamedTuple

import numpy as np
import pymupdf
import torch
from torch.nn import functional

from benchmarks.corpus import FOLDS, fold, is_set_aside, issuer
from benchmarks.fitting.command import argument_parser
from benchmarks.fitting.network import Member, Weights, batches, cross_entropy, ensemble, save, train
from benchmarks.fitting.pages import Page, generated_pages, real_pages, segmented, without_type
from layout.boxes import box_array, containing_boxes
from layout.fitted import Network
from layout.page.rendered import RenderedPage
from layout.page.zones import Zone
from layout.zoning import models
from layout.zoning.features import MIN_PROSE_WORDS, Neighbourhood
from layout.zoning.phrases import Phrases
from layout.zoning.zones import KINDS, Networks, linked
from workers.render import jobs
from workers.render.source import identify

LABELS, MODELS = Path(__file__).with_name("labels.jsonl.xz"), Path(models.__file__).parent
WIDTH, DROPOUT, STEPS, PAGES_A_STEP, RATE, DECAY = 64, 0.1, 2000, 16, 8e-3, 0.15
MAX_PITCH = 2.4  # font sizes between two lines of a paragraph: the teacher also joins labels that are far apart
OTHER_WEIGHT = 0.3  # of a page that is not prose, on which the teacher's zones are erratic
TABLE_WEIGHT = 0.05  # of what the teacher has in a table or a picture, which is plentiful and easy
CORPORA, SUFFIXES = ("dpbench", "business", "reports", "papers"), (".pdf", ".png", ".jpg")
UNZONED = Zone("table", None)


class Taught(NamedTuple):
    page: Neighbourhood
    zones: list[Zone]  # the teacher's, for each phrase
    fold: int

    @property
    def is_prose(self) -> bool:
        counts = self.page.phrases.counts
        return counts[counts >= MIN_PROSE_WORDS].sum() > 0.6 * counts.sum()


class Example(NamedTuple):
    features: np.ndarray
    targets: np.ndarray
    weights: np.ndarray
    fold: int


def taught(rendered: RenderedPage, zones: Sequence[Zone], left_out_by: int) -> Iterator[Taught]:
    """Yields a page as it is, and as OCR would give it."""
    zones = sorted(zones, key=lambda zone: (zone.kind in ("table", "picture"), zone.box.area))
    for variant in (rendered, without_type(rendered)):
        if zones and len((phrases := Phrases(variant)).words) > 1:
            holding = containing_boxes([zone.box for zone in zones], phrases.boxes)
            yield Taught(
                Neighbourhood(phrases, variant), [zones[own[0]] if own else UNZONED for own in holding], left_out_by
            )


def link_example(one: Taught) -> Example:
    pairs = [(one.zones[a], one.zones[b]) for a, b in zip(one.page.a, one.page.b, strict=True)]
    is_inside = np.array([a is b and a.kind in ("table", "picture") for a, b in pairs], bool)
    phrases, upper, lower = one.page.phrases, one.page.a, one.page.b
    is_near = phrases.baselines[lower] - phrases.baselines[upper] < MAX_PITCH * phrases.sizes[lower]
    targets = np.array([a is b for a, b in pairs], bool) & ~is_inside & is_near
    weights = np.where(is_inside, TABLE_WEIGHT, 1 if one.is_prose else OTHER_WEIGHT)
    return Example(one.page.link_features(), targets.astype(np.float32), weights, one.fold)


def kind_example(one: Taught, links: Network) -> Example:
    groups, boxes = linked(one.page, links)
    kinds = [Counter(one.zones[n].kind for n in group).most_common(1)[0][0] for group in groups]
    weights = np.array([TABLE_WEIGHT if kind == "table" else 1 if one.is_prose else OTHER_WEIGHT for kind in kinds])
    features = one.page.group_features(groups, box_array(boxes))
    return Example(features, np.array([KINDS.index(kind) for kind in kinds]), weights, one.fold)


def fit(examples: Sequence[Example], outputs: int, seed: int) -> Weights:
    torch.manual_seed(seed)
    member, draw = (
        Member(np.concatenate([one.features for one in examples]), WIDTH, outputs, (), DROPOUT),
        np.random.default_rng(seed),
    )

    def loss(batch: Sequence[int]) -> torch.Tensor:
        features, targets, weights = (np.concatenate([examples[n][part] for n in batch]) for part in range(3))
        kept = draw.random(len(weights)) < weights
        log_odds, wanted = member(torch.from_numpy(features[kept])), torch.from_numpy(targets[kept])
        if outputs == 1:
            return cross_entropy(log_odds[:, 0], wanted) / max(1, len(wanted))
        return functional.cross_entropy(log_odds, wanted)

    return train(member, map(loss, batches([1] * len(examples), PAGES_A_STEP, seed)), STEPS, RATE, DECAY)


def fitted(name: str, examples: Sequence[Example], outputs: int) -> list[Network]:
    """Saves the ensemble, prints how often its members agree with the teacher on their own folds, and returns them."""
    weights = [fit([one for one in examples if one.fold != left], outputs, left) for left in range(FOLDS)]
    save(ensemble(weights), MODELS / f"{name}.npz")
    members, agreed, count = [Network(ensemble([own])) for own in weights], Counter(), Counter()
    for one in examples:
        log_odds = members[one.fold].log_odds(one.features)
        said = log_odds.argmax(axis=1) if outputs > 1 else log_odds[:, 0] > 0
        count.update(one.targets.tolist())
        agreed.update(one.targets[said == one.targets].tolist())
    labels = KINDS if outputs > 1 else ("apart", "linked")
    print(name, ", ".join(f"{labels[int(n)]} {agreed[n] / count[n]:.2f} of {count[n]}" for n in sorted(count)))
    return members


def fit_networks(pages: Sequence[Taught]) -> list[Networks]:
    links = fitted("links", list(map(link_example, pages)), 1)
    kinds = fitted("kinds", [kind_example(one, links[one.fold]) for one in pages], len(KINDS))
    return list(map(Networks, links, kinds))


def pages_to_fit_on(corpus: Path, fetched: Path) -> Iterator[Page]:
    """Yields the corpora's pages that are not set aside, and the first, middle and last of each fetched document."""
    paths = (path for name in CORPORA for path in sorted((corpus / name).iterdir()) if path.suffix in SUFFIXES)
    for path in (path for path in paths if not is_set_aside(path)):
        for number in range(1, len(jobs.page_sizes(identify(path))) + 1):
            yield Page(path.stem, path, number, fold(issuer(path)), True, False, [], [])
    labelled = {page.path: page for page in real_pages(LABELS, corpus, fetched, fetched) if "@" in str(page.path)}
    for path, page in labelled.items():
        with pymupdf.open(path) as document:
            numbers = sorted({1, len(document) // 2 + 1, len(document)})
            yield from (page._replace(number=n) for n in numbers if len(document[n - 1].get_text()) > 100)


def main() -> None:
    parser = argument_parser(__doc__)
    corpus, fetched, generated, cache = vars(parser.parse_args()).values()
    cache.mkdir(parents=True, exist_ok=True)
    torch.set_num_threads(1)
    pages = [*pages_to_fit_on(corpus, fetched), *(page for page in generated_pages(generated) if page.number == 1)]
    fit_networks([one for page in pages for one in taught(*segmented(page, cache), page.fold)])


if __name__ == "__main__":
    main()
