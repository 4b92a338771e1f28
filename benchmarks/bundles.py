"""Measure how well the documents in a file are found, on the issuers that are set aside.

python -m benchmarks.bundles CORPUS CACHE

Bundles of four documents are drawn from `keyed` and `business`. In a scanned bundle every page is a picture, on paper
of one size.
"""

import argparse
from collections import Counter
from collections.abc import Sequence
from itertools import count
from pathlib import Path

import pymupdf

from benchmarks.fitting.documents.samples import Sample, as_scanned, bundles, sample_of
from benchmarks.fitting.documents.sources import Source, in_corpus
from benchmarks.scans import scan_of
from layout.documents.finding import Networks, documents_among, shipped_networks

MEASURED, BUNDLES = ("keyed", "business"), 400


def with_scans(sources: Sequence[Source], cache: Path) -> dict[str, list[Source]]:
    """Returns the documents as they are, and with a scan in place of each that has text of its own."""

    def scanned(source: Source) -> Source:
        has_text = source.path.suffix == ".pdf" and len(pymupdf.open(source.path)[0].get_text()) > 100
        return source._replace(path=scan_of(source.path, cache)) if has_text else source

    return {"digital": list(sources), "scanned": list(map(scanned, sources))}


def tally(bundle: Sequence[Sample], networks: Networks, is_scanned: bool) -> Counter[str]:
    numbers = count(1)
    wanted = [[(next(numbers), as_scanned(page) if is_scanned else page) for page in one.pages] for one in bundle]
    found = documents_among((page for pages in wanted for page in pages), "auto", networks)
    counts: Counter[str] = Counter()
    for sample, pages in zip(bundle, wanted, strict=True):
        own = [number for number, _ in pages]
        touched = [document for document in found if set(document.pages) & set(own)]
        is_right, is_flagged = (touched[0].pages, touched[0].kind) == (own, sample.source.kind), bool(touched[0].flags)
        counts.update({
            "all": 1, "right": is_right, "pages right": touched[0].pages == own, "cut": len(touched) > 1,
            "kind right": touched[0].kind == sample.source.kind, "right and flagged": is_right and is_flagged,
            "wrong and not flagged": not is_right and not any(document.flags for document in touched),
        })  # fmt: skip
    return counts


def report(name: str, groups: Sequence[tuple[Sequence[Sample], Networks]]) -> None:
    """Prints the shares of the documents in bundles, and of single ones. Each group has the networks to judge it."""
    together, alone = Counter[str](), Counter[str]()
    for samples, networks in groups:
        for bundle in bundles(samples, BUNDLES * len(samples) // sum(len(own) for own, _ in groups), seed=1):
            together += tally(bundle, networks, name == "scanned")
        alone = sum((tally([sample], networks, name == "scanned") for sample in samples), alone)
    shares = ", ".join(f"{key} {own / together['all']:.3f}" for key, own in sorted(together.items()) if key != "all")
    long = sum(len(sample.pages) > 1 for samples, _ in groups for sample in samples)
    print(f"{name} bundles: {shares}")
    print(f"{name} single documents: {alone['cut']:d} of {alone['all']} are cut; {long} have several pages")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("corpus", type=Path)
    parser.add_argument("cache", type=Path)
    corpus, cache = vars(parser.parse_args()).values()
    for name, sources in with_scans(list(in_corpus(corpus, MEASURED, set_aside=True)), cache).items():
        report(name, [([sample_of(source, cache) for source in sources], shipped_networks())])


if __name__ == "__main__":
    main()
