"""From a seed to finished documents."""

import json
from collections.abc import Iterator, Sequence
from contextlib import closing
from dataclasses import dataclass
from pathlib import Path

from playwright.sync_api import Browser, Page

from benchmarks.generator.chance import Chance
from benchmarks.generator.draft import Draft
from benchmarks.generator.faults import plant_fault
from benchmarks.generator.kinds import DOCUMENTS, KINDS
from benchmarks.generator.markup import document_html
from benchmarks.generator.model import tables_in
from benchmarks.generator.printer import print_html
from benchmarks.generator.truth import Json, cell_lists, describe, expectation

ATTEMPTS = 20  # a draft that does not fit its page, even in the smallest type, is drawn again


@dataclass(frozen=True)
class Document:
    name: str
    pdf: bytes
    truth: Json

    def save(self, folder: Path) -> Path:
        """Writes the PDF and its three files of truth, and returns the PDF's path."""
        folder.mkdir(parents=True, exist_ok=True)
        forms = {"truth": self.truth, "expect": expectation(self.truth), "tables": cell_lists(self.truth)}
        for suffix, form in forms.items():
            (folder / f"{self.name}.{suffix}.json").write_text(json.dumps(form, ensure_ascii=False), "utf-8")
        path = folder / f"{self.name}.pdf"
        path.write_bytes(self.pdf)
        return path


def generate(
    browser: Browser, count: int, seed: int = 1, kinds: Sequence[str] = tuple(DOCUMENTS), faults: float = 0
) -> Iterator[Document]:
    """`count` documents, of each kind in turn. `faults` is the chance that one with arithmetic has a wrong figure.

    A document is named KIND_SEED_NUMBER, and depends on nothing else but its fault.
    """
    kinds = list(dict.fromkeys(kinds))
    if not kinds or not set(kinds) <= set(KINDS):
        raise ValueError(f"The kinds are {', '.join(KINDS)}.")
    with closing(browser.new_page()) as tab:
        for i in range(count):
            kind = kinds[i % len(kinds)]
            yield _document(tab, kind, f"{kind}_{seed}_{i // len(kinds):04}", faults)


def _document(tab: Page, kind: str, name: str, faults: float) -> Document:
    for attempt in range(ATTEMPTS):
        draft = Draft(f"{name}/{attempt}")
        content = KINDS[kind](draft)
        chance = Chance(f"{name}/fault")
        fault = plant_fault(chance, draft.sums) if chance.maybe(faults) else None
        size = (content.roll, None) if content.roll else draft.locale.paper
        if printed := print_html(tab, document_html(content, draft.theme, size), size):
            truth = describe(draft, list(tables_in(content.blocks)), printed, fault)
            return Document(name, printed.pdf, {"kind": kind, "variant": content.variant, **truth})
    raise RuntimeError(f"No draft of {name} fits its page.")
