"""Finds the documents in a file with two fitted networks: one of pages alone, and one of the breaks between them."""

from collections.abc import Iterable, Iterator, Mapping
from dataclasses import dataclass, field
from math import prod
from typing import NamedTuple, get_args

import numpy as np

from layout.documents import models
from layout.documents.neighbours import pair_features
from layout.documents.profile import Profile, page_lines, profile_of
from layout.extraction.builtin.names import KIND_IN_WORDS, shares_schema
from layout.fitted import Array, Network, chance, load_network
from layout.page.declared import continues_table
from layout.result import Document, DocumentKind, Flag, PageResult

KINDS: tuple[DocumentKind, ...] = get_args(DocumentKind)
SURE = 0.8  # the chance of a boundary, of none, or of a kind's schema, under which the document is flagged
ASKED_ODDS = 8  # by which the kinds of a schema that the user has named are likelier
LATER_WEIGHT = 0.3  # of a document's later pages together, in its kind


class Networks(NamedTuple):
    pages: Network
    breaks: Network


@dataclass
class _Run:
    """The pages of one document, as far as they have been seen."""

    pages: list[int] = field(default_factory=list)
    kinds: list[Array] = field(default_factory=list)  # the log odds of each page that has text
    breaks: dict[int, float] = field(default_factory=dict)  # by the page after it, the chance of a boundary


def find_documents(parts: Iterable[PageResult], schema: str) -> list[Document]:
    """Returns the documents of these pages. `schema` is a built-in one's name, or `auto`."""
    profiles = ((part.page, None if continues_table(part.page) else page_lines(part)) for part in parts)
    pages = ((page.number, profile_of(page, lines) if lines else None) for page, lines in profiles)
    return documents_among(pages, schema, shipped_networks())


def shipped_networks() -> Networks:
    return Networks(*(load_network(models.__name__, name) for name in Networks._fields))


def documents_among(pages: Iterable[tuple[int, Profile | None]], schema: str, networks: Networks) -> list[Document]:
    """A page with no profile is blank, unread or more of a declared table. It stays with the page before it."""
    runs, before = [_Run()], None
    for number, profile in pages:
        if profile:
            log_odds = networks.pages.named_log_odds([profile.features])
            chances = page_chances(log_odds)
            if before:
                features = pair_features(before[0], profile, before[1], chances)
                runs[-1].breaks[number] = own = float(chance(networks.breaks.named_log_odds([features])["boundary"])[0])
                runs += [_Run(breaks={number: own})] * (own > 0.5)
            runs[-1].kinds.append(np.concatenate([log_odds[kind] for kind in KINDS]))
            before = profile, chances
        runs[-1].pages.append(number)
    documents = [_document(run, schema) for run in runs]
    for index, (document, run) in enumerate(zip(documents, runs, strict=True)):
        document.flags[:0] = _unsure_breaks(run, documents[max(0, index - 1) : index + 2], document)
    return documents


def page_chances(log_odds: Mapping[str, Array]) -> dict[str, float]:
    """Returns the chance that a page is a first one, a last one, and of each kind."""
    return {name: float(chance(own)[0]) for name, own in log_odds.items()}


def _document(run: _Run, schema: str) -> Document:
    if not run.kinds:
        return Document(kind="other", pages=run.pages, confidence=1 / len(KINDS))
    first, *later = run.kinds
    log_odds = (1 - LATER_WEIGHT) * first + LATER_WEIGHT * np.mean(later or [first], axis=0)
    weights = (chance(log_odds) + 1e-9) * [ASKED_ODDS if shares_schema(kind, schema) else 1 for kind in KINDS]
    chances = dict(zip(KINDS, (weights / weights.sum()).tolist(), strict=True))
    of_schema = {kind: sum(chances[other] for other in KINDS if shares_schema(kind, other)) for kind in KINDS}
    kind = max(KINDS, key=lambda own: (of_schema[own], chances[own]))
    confidence = chances[kind] * prod(max(own, 1 - own) for own in run.breaks.values())
    document = Document(kind=kind, pages=run.pages, confidence=round(confidence, 3))
    if of_schema[kind] < SURE:
        rival = max((other for other in KINDS if not shares_schema(kind, other)), key=chances.__getitem__)
        detail = f"It was taken for {KIND_IN_WORDS[kind]}, and could be {KIND_IN_WORDS[rival]}."
        document.flags.append(Flag(pointer="", code="unsure_kind", detail=detail))
    return document


def _unsure_breaks(run: _Run, near: list[Document], document: Document) -> Iterator[Flag]:
    """Yields a flag for a document's unsure breaks, unless no data can depend on them."""
    doubted = [
        page
        for page, own in run.breaks.items()
        if max(own, 1 - own) < SURE
        and any(one.kind != "other" for one in near if one is document or page in (one.pages[0], one.pages[-1] + 1))
    ]
    if doubted:
        pages = f"page{'s' * (len(doubted) > 1)} {', '.join(map(str, doubted))}"
        yield Flag(pointer="", code="unsure_pages", detail=f"Check whether a new document starts on {pages}.")
