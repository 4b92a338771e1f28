"""Fit the networks of the built-in schemas, write them to layout/extraction/builtin/models, and cross-validate them.

python -m benchmarks.fitting.values CORPUS FETCHED GENERATED CACHE OUT

Each member of an ensemble leaves out one fold of the issuers, and a later network is fitted on what the members choose
in the documents that they left out. OUT gets those choices for the real documents, as check_data.py reads them.
"""

import json
from collections.abc import Callable, Sequence
from concurrent.futures import ProcessPoolExecutor
from functools import cache, partial
from itertools import cycle
from os import cpu_count
from pathlib import Path

import torch

from benchmarks.corpus import FOLDS
from benchmarks.fitting.command import argument_parser
from benchmarks.fitting.network import ensemble, save
from benchmarks.fitting.values.boosting import boost
from benchmarks.fitting.values.documents import Document, documents_beside_truth, real_documents, result_of
from benchmarks.fitting.values.report import report
from benchmarks.fitting.values.stages import Recorder
from benchmarks.fitting.values.training import Recipe, fit, vocabulary
from layout.extraction.builtin import models
from layout.fitted import Forest, Network

MODELS = Path(models.__file__).parent
TOKENS, PARTS, JOINT = Recipe(48, 800, 12, 0.2, 0.2), Recipe(24, 500, 16, 0.1, 0.15), Recipe(4, 300, 48, 0, 0.3)
WITH_WORDS = ("names", "codes", "dates")  # the networks that gain from single words as features
STAGES: tuple[dict[str, Recipe | None], ...] = (  # trees have no recipe
    {"orders": JOINT},
    dict.fromkeys(("amounts", "movements", "names", "dates"), TOKENS),
    dict.fromkeys(("amounts_trees", "movements_trees", "names_trees", "dates_trees")),
    dict.fromkeys(("line_figures", "running_balances", "wordings", "bookings"), PARTS),
    dict.fromkeys(("line_figures_trees", "running_balances_trees", "wordings_trees", "bookings_trees")),
    dict.fromkeys(("totals", "accounts"), JOINT) | {"codes": TOKENS},
    dict.fromkeys(("line_sets", "currencies", "types"), JOINT) | {"codes_trees": None},
    {"confidence": JOINT},
)


class Fitting:
    """Fits one stage after another. Each process keeps its own documents, with their features."""

    def __init__(self, documents: Sequence[Document], cache: Path) -> None:
        self.documents, self._cache = documents, cache
        self._pools = [ProcessPoolExecutor(1) for _ in range(cpu_count() or 1)]
        self.members: list[dict[str, Network | Forest]] = [{} for _ in range(FOLDS)]

    def each(self, method: Callable, *arguments: object) -> list:
        """Calls a method of every document's recorder, and returns what each gives."""
        count = len(self._pools)
        shares = [
            pool.submit(_run, self.documents[n::count], self._cache, self.members, method, arguments)
            for n, pool in enumerate(self._pools)
        ]
        return [shares[n % count].result()[n // count] for n in range(len(self.documents))]

    def fit(self, stage: dict[str, Recipe | None]) -> None:
        found = list(zip(self.documents, self.each(Recorder.examples, list(stage)), strict=True))
        for name, recipe in stage.items():
            examples = [(document.fold, example) for document, own in found for of, example in own if of == name]
            names = vocabulary([example for _, example in examples], name.removesuffix("_trees") in WITH_WORDS)
            method = partial(fit, recipe=recipe) if recipe else boost
            fits = [
                pool.submit(method, [example for fold, example in examples if fold != left], *names, seed=left)
                for left, pool in zip(range(FOLDS), cycle(self._pools))
            ]
            save(ensemble([one.result() for one in fits]), MODELS / f"{name}.npz")
            for members, one in zip(self.members, fits, strict=True):
                members[name] = (Network if recipe else Forest)(ensemble([one.result()]))


def _run(documents: Sequence[Document], cache: Path, members: list, method: Callable, arguments: tuple) -> list:
    found = []
    for document in documents:
        if not (recorder := _recorders().get(document.source)):
            recorder = _recorders()[document.source] = Recorder(document, result_of(document.path, cache))
        recorder.networks = members[document.fold]
        found.append(method(recorder, *arguments))
    return found


@cache
def _recorders() -> dict[str, Recorder]:
    return {}


def main() -> None:
    parser = argument_parser(__doc__, "out")
    corpus, fetched, generated, cache, out = vars(parser.parse_args()).values()
    for folder in (cache, out):
        folder.mkdir(parents=True, exist_ok=True)
    torch.set_num_threads(1)
    fitting = Fitting([*real_documents(corpus, fetched), *documents_beside_truth(generated, False)], cache)
    for stage in STAGES:
        fitting.fit(stage)
    outcomes = [(one, *own) for one, own in zip(fitting.documents, fitting.each(Recorder.outcome), strict=True)]
    for document, extraction, _ in (outcome for outcome in outcomes if "@" not in outcome[0].source):
        (out / f"{document.path.stem}.json").write_text(json.dumps({"extraction": extraction.model_dump()}), "utf-8")
    report([(document, verdicts) for document, _, verdicts in outcomes if document.is_real])


if __name__ == "__main__":
    main()
