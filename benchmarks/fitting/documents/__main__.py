"""Fit the networks that find the documents in a file, write them to layout/documents/models, and cross-validate them.

python -m benchmarks.fitting.documents CORPUS FETCHED GENERATED CACHE

Each member of an ensemble leaves out one fold of the issuers. The network of breaks is fitted on what the members of
the network of pages say of the pages that they left out.
"""

import random
from collections import defaultdict
from collections.abc import Iterator, Sequence
from itertools import pairwise
from pathlib import Path

import torch

from benchmarks.bundles import MEASURED, report, with_scans
from benchmarks.corpus import FOLDS
from benchmarks.fitting.command import argument_parser
from benchmarks.fitting.documents.samples import Sample, as_scanned, retitled, sample_of
from benchmarks.fitting.documents.sources import fetched_documents, generated_documents, in_corpus
from benchmarks.fitting.network import ensemble, save
from benchmarks.fitting.values.targets import Group
from benchmarks.fitting.values.training import Example, Recipe, fit, vocabulary
from layout.documents import models
from layout.documents.finding import KINDS, Networks, page_chances
from layout.documents.neighbours import pair_features
from layout.documents.profile import Profile
from layout.fitted import Network

MODELS = Path(models.__file__).parent
PAGES, BREAKS = Recipe(24, 700, 96, 0.6, 0.2), Recipe(24, 1200, 96, 0.08, 0.15)
RETITLED = 5  # invoices, of which one is also fitted on under another title
STRANGERS = 2  # that follow each document in the fit
Examples = list[tuple[int, Example]]  # each with its fold


def page_examples(samples: Sequence[Sample]) -> Iterator[tuple[int, Example]]:
    for source, pages, _ in samples:
        for n, page in enumerate(pages):
            truth = {kind: kind == source.kind for kind in KINDS} | {"first": n == 0, "last": n == len(pages) - 1}
            yield source.fold, _example(page.features, truth, source)


def break_examples(samples: Sequence[Sample], members: Sequence[Network]) -> Iterator[tuple[int, Example]]:
    """Yields each break inside a document, and some after it: to strangers, and to its sibling or copy."""
    peers, issuers = defaultdict(list), defaultdict(list)
    for sample in samples:
        peers[sample.source.fold, sample.source.is_real].append(sample)
        issuers[sample.source.issuer].append(sample)
    for source, pages, sibling in samples:
        strangers = random.sample(peers[source.fold, source.is_real], STRANGERS)
        following = [
            one.pages[0] for one in (*strangers, random.choice(issuers[source.issuer])) if one.source != source
        ]
        following += [random.choice([sibling, sibling, pages])[0]] if source.kind != "other" else []
        inner = [(a, b, False) for a, b in pairwise(pages)]
        for a, b, is_boundary in [*inner * 4, *((pages[-1], page, True) for page in following)]:
            a, b = map(as_scanned, (a, b)) if random.random() < 0.5 else (a, b)
            features = pair_features(a, b, *(_chances(members[source.fold], page) for page in (a, b)))
            yield source.fold, _example(features, {"boundary": is_boundary}, source)


def _chances(network: Network, page: Profile) -> dict[str, float]:
    return page_chances(network.named_log_odds([page.features]))


def _example(features: dict[str, float], truth: dict[str, bool], source) -> Example:
    groups = [Group(output, [0], [0] * holds) for output, holds in truth.items()]
    return Example({0: dict(sorted(features.items()))}, groups, source.issuer, source.is_real)


def fitted(name: str, examples: Examples, recipe: Recipe) -> list[Network]:
    """Saves the ensemble, and returns its members."""
    names = vocabulary([example for _, example in examples], with_words=True)
    members = [fit([one for fold, one in examples if fold != left], *names, recipe, left) for left in range(FOLDS)]
    save(ensemble(members), MODELS / f"{name}.npz")
    return [Network(ensemble([member])) for member in members]


def fit_networks(samples: Sequence[Sample], cache: Path) -> list[Networks]:
    """Returns, for each fold, the networks that left it out."""
    random.seed(0)
    invoices = [one.source for one in samples if one.source.kind == "invoice"]
    others = filter(None, (retitled(source, cache) for source in invoices[::RETITLED]))
    pages = fitted("pages", list(page_examples([*samples, *others])), PAGES)
    return list(map(Networks, pages, fitted("breaks", list(break_examples(samples, pages)), BREAKS)))


def main() -> None:
    parser = argument_parser(__doc__)
    corpus, fetched, generated, cache = vars(parser.parse_args()).values()
    torch.set_num_threads(1)
    measured = with_scans(list(in_corpus(corpus, MEASURED, set_aside=False)), cache)
    others = [*in_corpus(corpus, ("receipts", "reports"), False), *fetched_documents(fetched)]
    sources = dict.fromkeys([*measured["digital"], *measured["scanned"], *others, *generated_documents(generated)])
    samples = {source: sample for source in sources if (sample := sample_of(source, cache)).pages}
    members = fit_networks(list(samples.values()), cache)
    for name, own in measured.items():
        report(name, [([samples[one] for one in own if one.fold == n], members[n]) for n in range(FOLDS)])


if __name__ == "__main__":
    main()
